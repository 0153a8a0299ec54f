// A constructor in dlopen may wait for another thread that offloads, and
// dlclose waits for the library's target tasks. Both hold whether or not the
// program had started libomp, and has host tasks of its own.
//
// RUN: %cxx -fPIC -shared %S/Inputs/eager.cpp -o %t.so
// RUN: %host-cc %s -o %t
// RUN: %host-cc -fopenmp %s -o %t.openmp
// RUN: for Offloader in task thread taskOfThread threadAfterLoad team; do \
// RUN:   export OFFLOADER=$Offloader; %t %t.so 100 && %t.openmp %t.so 100 || exit 1; \
// RUN: done
//
// This chain is long enough to overflow the stack, were it followed there.
// RUN: env OFFLOADER=task %t %t.so 40000
// RUN: env OFFLOADER=thread %t.openmp %t.so 40000

#include "Inputs/Library.h"

#include <unistd.h>

int main(int Argc, char **Argv) {
  EXPECT_EQ(Argc, 3);
  int Count = 0;
#pragma omp parallel num_threads(2) shared(Count)
#pragma omp masked
  {
#pragma omp task depend(out : Count) shared(Count)
    {
      usleep(100000);
      Count = 100;
    }
    void *Library = openLibrary(Argv[1]);
    EXPECT(callLibrary(Library, "hasOffloaded"));
    void (*StartCounting)(int *, int) = findInLibrary(Library, "startCounting");
    StartCounting(&Count, toInt(Argv[2]));
    EXPECT_EQ(dlclose(Library), 0);
    EXPECT_EQ(Count, 120);
  }
}
