// Clang maps a constant `tofrom`, although it lies in read-only memory. The
// runtime does not copy it back, but does copy back everything writable.
//
// RUN: %stock-cxx %s -o %t
// RUN: %backhaul run -- %t

#include "Offload.h"

#include <new>

static const double Weights[4] = {1, 2, 3, 4};
/// This is too large for the runtime to download it together with the launch.
static const char Sparse[1 << 20] = {7};

static int Unrelated;
/// The loader makes this one read-only after it has relocated the pointer.
static const struct {
  int *Pointer;
  int Values[2];
} Relocated = {&Unrelated, {5, 6}};

struct CounterTy {
  int Step;
  mutable int Total;
};

static const CounterTy Counter = {3, 0};
static int Writable[2] = {1, 1};

static double readThroughReference(const double (&Table)[4], int Index) {
  double Result = 0;
#pragma omp target map(from : Result)
  Result = Table[Index];
  return Result;
}

int main(int Argc, char **) {
  const int One = Argc;
  int Sum = 0;
#pragma omp target map(Sum) map(std::nothrow)
  {
    Sum = static_cast<int>(Weights[One]) + Sparse[One - 1] +
          Relocated.Values[One];
    Counter.Total += Counter.Step;
    Writable[One] = 9;
  }
  EXPECT_EQ(Sum, 2 + 7 + 6);
  EXPECT_EQ(Counter.Total, 3);
  EXPECT_EQ(Writable[1], 9);

  EXPECT(readThroughReference(Weights, One) == 2);

#pragma omp target data map(Weights)
  {
#pragma omp target update from(Weights)
  }
}
