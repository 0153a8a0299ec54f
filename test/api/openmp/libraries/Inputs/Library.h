// Opens, calls and closes the libraries in this folder.

#ifndef BACKHAUL_TEST_API_OPENMP_LIBRARIES_LIBRARY_H
#define BACKHAUL_TEST_API_OPENMP_LIBRARIES_LIBRARY_H

#include "Expect.h"

#include <dlfcn.h>

static inline void *openLibrary(const char *Path) {
  void *Library = dlopen(Path, RTLD_NOW | RTLD_LOCAL);
  if (!Library)
    puts(dlerror());
  EXPECT(Library);
  return Library;
}

/// Also checks that the library is gone, which the runtime must not prevent.
static inline void unloadLibrary(void *Library, const char *Path) {
  EXPECT_EQ(dlclose(Library), 0);
  EXPECT(!dlopen(Path, RTLD_NOW | RTLD_NOLOAD));
}

static inline void *findInLibrary(void *Library, const char *Name) {
  void *Function = dlsym(Library, Name);
  EXPECT(Function);
  return Function;
}

static inline int callLibrary(void *Library, const char *Name) {
  return ((int (*)(void))findInLibrary(Library, Name))();
}

#endif // BACKHAUL_TEST_API_OPENMP_LIBRARIES_LIBRARY_H
