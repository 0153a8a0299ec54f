// A library from clang 19 and a program from clang 22 ask for two
// libomptargets, and get one runtime with one table of mappings.
//
// REQUIRES: clang22, wrappers
// UNSUPPORTED: gpu, cpu22
// RUN: %cc -DLIBRARY -fPIC -shared %s -o %t.so
// RUN: %cc-22 %s %t.so -o %t
// RUN: %t

#pragma omp requires reverse_offload

#include "Offload.h"

void doubleOnDevice(int *Value, int *Reported);

#ifdef LIBRARY

void doubleOnDevice(int *Value, int *Reported) {
#pragma omp target map(present, alloc : Value[0 : 1]) firstprivate(Reported)
  {
    int Doubled = *Value *= 2;
#pragma omp target device(ancestor : 1) firstprivate(Reported)
    *Reported = Doubled;
  }
}

#else

int main(void) {
  int Value = 20, Reported = 0;
#pragma omp target data map(tofrom : Value)
  {
    doubleOnDevice(&Value, &Reported);
    EXPECT_EQ(Value, 20);
    EXPECT_EQ(Reported, 40);
#pragma omp target map(present, alloc : Value)
    {
      ++Value;
#pragma omp target device(ancestor : 1) map(always, to : Value)
      EXPECT_EQ(Value, 41);
      ++Value;
    }
  }
  EXPECT_EQ(Value, 42);
}

#endif
