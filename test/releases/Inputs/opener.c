// Runs a library's main, as an interpreter would run an extension module.

#include <dlfcn.h>
#include <stdio.h>

int main(int Argc, char **Argv) {
  void *Library = dlopen(Argv[Argc - 1], RTLD_NOW | RTLD_LOCAL);
  if (!Library) {
    fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  return ((int (*)(void))dlsym(Library, "main"))();
}
