// One source, compiled three ways into a program and a shared library.
//
// RUN: %cxx %s -DUNIT=1 -c -o %t.1.o
// RUN: %cxx %s -DUNIT=2 -fPIC -shared -fopenmp-offload-mandatory -o %t.2.so
// RUN: %cxx %s -O0 %t.1.o %t.2.so -o %t
// RUN: %t
//
// RUN: %cxx %s -DUNIT=1 -foffload-lto -c -o %t.1.lto.o
// RUN: %cxx %s -foffload-lto -Wl,--gc-sections %t.1.lto.o %t.2.so -o %t.lto
// RUN: %t.lto

#include "Inputs/Units.h"

#ifndef UNIT
#define UNIT 0
#endif

/// The same name and line in each unit, but not the same region.
static int addUnit(int Value) {
  ON_HOST(map(Value)) Value += UNIT;
  return Value;
}

template <int Unit> int compute();

template <> int compute<UNIT>() {
  int Result = 0;
#pragma omp target map(from : Result)
  {
    int Value = addUnit(scale<10>(increment(scale<UNIT + 2>(1))));
    ON_HOST(map(Value)) Value = -Value;
    Result = Value;
  }
  return Result;
}

#if UNIT == 1
#pragma omp declare target
int callAcrossUnits(int Value) { return addUnit(Value); }
#pragma omp end declare target
#elif UNIT == 0
int callAcrossUnits(int Value);

int main() {
  EXPECT_EQ(compute<0>(), -30);
  EXPECT_EQ(compute<1>(), -41);
  EXPECT_EQ(compute<2>(), -52);
  EXPECT_EQ(increment(1), 2);
#pragma omp target
  ENSURE(callAcrossUnits(5) == 6);
}
#endif
