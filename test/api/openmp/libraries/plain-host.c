// A program without offloading of its own, such as Python, opens an offloading
// library with RTLD_LOCAL. The runtime then comes and goes with the library.
//
// A sanitizer's library has to be loaded with the program.
// UNSUPPORTED: asan, tsan
//
// RUN: %cc -fPIC -shared %S/Inputs/counter.c -o %t.so
// RUN: %host-cc %s -o %t
// RUN: %t reopens %t.so
// RUN: %t callsAtExit %t.so | FileCheck %s
// RUN: %t opensAtExit %t.so | FileCheck %s
//
// Here libomp has started, and found no devices, before the library arrives.
// RUN: %host-cc -fopenmp %s -o %t.openmp
// RUN: %t.openmp reopens %t.so
// RUN: %t.openmp callsAtExit %t.so | FileCheck %s
//
// CHECK: the exit handler is done

#include "Inputs/Library.h"

static const char *Path;
static void *Library;

static void openAndUse(void) {
  Library = openLibrary(Path);
  EXPECT(callLibrary(Library, "countDevices") >= 1);
  EXPECT_EQ(callLibrary(Library, "bump"), 101);
}

static void reopens(void) {
  for (int Round = 0; Round < 3; ++Round) {
    openAndUse();
    EXPECT_EQ(callLibrary(Library, "bumpInATask"), 102);
    unloadLibrary(Library, Path);
  }
}

static void lastCall(void) {
  if (!Library)
    openAndUse();
  EXPECT_EQ(callLibrary(Library, "bump"), 102);
  puts("the exit handler is done");
}

static void opensAtExit(void) { atexit(lastCall); }

static void callsAtExit(void) {
  atexit(lastCall);
  openAndUse();
}

int main(int Argc, char **Argv) {
  EXPECT_EQ(Argc, 3);
  Path = Argv[2];
#ifdef _OPENMP
  int Threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : Threads)
  ++Threads;
  EXPECT_EQ(Threads, 2);
#endif
  RUN_SCENARIO(Argv[1], SCENARIO(reopens), SCENARIO(callsAtExit),
               SCENARIO(opensAtExit));
}
