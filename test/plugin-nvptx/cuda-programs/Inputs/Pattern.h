// Test data that differs from whatever reused memory held before.

#ifndef BACKHAUL_TEST_PLUGIN_NVPTX_CUDA_PROGRAMS_PATTERN_H
#define BACKHAUL_TEST_PLUGIN_NVPTX_CUDA_PROGRAMS_PATTERN_H

#include "Expect.h"

/// Counts up from a number that no earlier call has used, and returns that.
static inline int fillAfresh(int *Data, int Length) {
  static int Last;
  int First = __atomic_add_fetch(&Last, 1000, __ATOMIC_RELAXED);
  for (int I = 0; I < Length; ++I)
    Data[I] = First + I;
  return First;
}

static inline void expectCountsUp(const int *Data, int Length, int First) {
  for (int I = 0; I < Length; ++I)
    EXPECT_EQ(Data[I], First + I);
}

static inline int *allocateInts(int Length) {
  int *Data = calloc(Length, sizeof *Data);
  EXPECT(Data);
  return Data;
}

#endif // BACKHAUL_TEST_PLUGIN_NVPTX_CUDA_PROGRAMS_PATTERN_H
