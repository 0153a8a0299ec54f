//===- Arrays.h - The kernels' inputs and outputs ---------------*- C++ -*-===//
//
// The device fills and sums the arrays itself, as copying them would take
// longer than the benchmark. Inputs have so few bits that nearly all sums are
// exact, in whichever order they are added.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_UTILS_BENCH_KERNELS_ARRAYS_H
#define BACKHAUL_UTILS_BENCH_KERNELS_ARRAYS_H

#include "Kernels.h"

#include <stddef.h>

constexpr int MostSparseRows = 1 << 20, NumPartialSums = 1 << 16;

struct ArraysTy {
  double *A, *B;
  float *X;
  int *Keys, *Starts, *Columns;
  // The outputs.
  double *C;
  float *Y;
  int *Counts;

  ON_BOTH_SIDES static int noise(long I) {
    return (I * 2654435761u >> 7) % 1024;
  }

  /// Sets the inputs at index \p I, and clears the outputs.
  ON_BOTH_SIDES void fill(long I) const {
    A[I] = noise(I) / 1024.0;
    B[I] = noise(I + 5) / 1024.0;
    X[I] = noise(I + 9) % 64;
    Keys[I] = noise(I) * noise(I / 3);
    Columns[I] = I / 32 + noise(I);
    C[I] = Y[I] = Counts[I] = 0;
    if (I > MostSparseRows)
      return;
    // Every 64 rows have each length from 1 to 64 once.
    Starts[I] = I / 64 * (64 * 65 / 2);
    for (int Row = 0; Row < I % 64; ++Row)
      Starts[I] += 1 + Row * 37 % 64;
  }

  /// Returns one part of the outputs' checksum.
  ON_BOTH_SIDES double partialSum(long Part, long Length) const {
    double Sum = 0;
    for (long I = Part; I < Length; I += NumPartialSums)
      Sum += (C[I] + Y[I] + Counts[I]) * (I % 7 + 1);
    return Sum;
  }
};

// The OpenMP and the CUDA program each define the functions below.

void startDevice();

/// Allocates memory that stays on the device, and returns the address by which
/// the kernels' functions take it.
void *allocateResident(size_t Bytes);

/// Calls fill for each index below \p Length.
void fillArrays(const ArraysTy &Arrays, long Length);

/// Sets each of the NumPartialSums elements of \p Sums by partialSum.
void computePartialSums(const ArraysTy &Arrays, long Length, double *Sums);

#endif // BACKHAUL_UTILS_BENCH_KERNELS_ARRAYS_H
