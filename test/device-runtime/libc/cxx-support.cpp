// What C++ needs of its runtime: operator new, static variables in functions,
// and libstdc++'s errors.
//
// REQUIRES: gpu
// RUN: %cxx -std=c++17 %s -o %t
// RUN: %cxx -std=c++17 -O0 %s -o %t.O0
// RUN: %t allocate && %t.O0 allocate
// RUN: %t statics | FileCheck %s --check-prefix=STATICS
// RUN: %t.O0 statics | FileCheck %s --check-prefix=STATICS
// RUN: not %t outOfRange 2>&1 | FileCheck %s --check-prefix=RANGE
//
// STATICS:     destroyed 7
// STATICS-NOT: destroyed
// RANGE: the kernel throws no std::out_of_range

#include "Expect.h"

#include <array>
#include <cstdint>
#include <new>

struct ShapeTy {
  virtual ~ShapeTy() = default;
  virtual int countSides() const = 0;
};

struct alignas(256) SquareTy final : ShapeTy {
  int countSides() const override { return 4; }
};

static void allocate() {
  int NumRight = 0;
#pragma omp target teams distribute parallel for reduction(+ : NumRight)
  for (int I = 0; I < 100; ++I) {
    ShapeTy *One = new SquareTy;
    auto *Many = new (std::nothrow) SquareTy[I + 1];
    NumRight += One->countSides() + Many[I].countSides() == 8 &&
                reinterpret_cast<uintptr_t>(One) % alignof(SquareTy) == 0;
    delete One;
    delete[] Many;
  }
  EXPECT_EQ(NumRight, 100);
}

struct NoisyTy {
  ~NoisyTy() { printf("destroyed %d\n", Value); }
  int Value;
};

static int getFirst(int Value) {
  static NoisyTy First{Value};
  return First.Value;
}

static void statics() {
  for (int Value : {7, 8}) {
    int Result = 0;
#pragma omp target map(from : Result)
    Result = getFirst(Value);
    EXPECT_EQ(Result, 7);
  }
}

static void outOfRange() {
  std::array<int, 2> Pair = {2, 2};
#pragma omp target map(Pair)
  Pair[1] = Pair.at(Pair[0]);
}

int main(int, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(allocate), SCENARIO(statics),
               SCENARIO(outOfRange));
}
