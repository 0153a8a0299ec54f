// Uses library.c.

#ifndef BACKHAUL_TEST_PLUGIN_NVPTX_LIBRARY_H
#define BACKHAUL_TEST_PLUGIN_NVPTX_LIBRARY_H

#include "Expect.h"

#include <dlfcn.h>

static inline void *openAndUse(const char *Path) {
  void *Library = dlopen(Path, RTLD_NOW);
  EXPECT(Library);
  EXPECT_EQ(((int (*)(void))dlsym(Library, "count"))(), 41);
  return Library;
}

#endif // BACKHAUL_TEST_PLUGIN_NVPTX_LIBRARY_H
