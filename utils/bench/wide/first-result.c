//===- first-result.c - A program that only starts ------------------------===//
//
// Loads the libraries that its arguments name, runs one region and prints a
// line. Built as a shared object, it is such a library too.
//
//===----------------------------------------------------------------------===//

#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int runsOnDevice(void) {
  int OnDevice = 0;
#pragma omp target map(from : OnDevice)
  OnDevice = !omp_is_initial_device();
  return OnDevice;
}

int main(int Argc, char **Argv) {
  // The harness's watchdog does not reach a child process.
  alarm(10);
  int (*Region)(void) = runsOnDevice;
  for (int I = 1; I < Argc; ++I) {
    void *Library = dlopen(Argv[I], RTLD_NOW);
    Region = Library ? (int (*)(void))dlsym(Library, "runsOnDevice") : NULL;
    if (!Region) {
      fprintf(stderr, "error: %s\n", dlerror());
      return 1;
    }
  }
  puts(Region() ? "device" : "host");
  fflush(stdout);
  // Teardown is not timed, so it need not be waited for.
  _Exit(0);
}
