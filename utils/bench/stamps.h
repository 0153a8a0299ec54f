//===- stamps.h - Checks that a large block has arrived -----------*- C -*-===//

#ifndef BACKHAUL_UTILS_BENCH_STAMPS_H
#define BACKHAUL_UTILS_BENCH_STAMPS_H

#include "harness.h"

// The sender stamps, and the receiver checks, only words spread over the block:
// one thread would take longer to visit all of it than the transfer does.
enum {
  BulkBytes = 64 * MiB,
  BulkWords = BulkBytes / sizeof(long),
  NumStamps = 33
};

typedef struct {
  /// A device address.
  long *Block;
  long Calls;
} BulkTy;

static inline long stampPosition(long Stamp) {
  return Stamp * (BulkWords - 1) / (NumStamps - 1);
}

static inline void stamp(long *Block, long Call) {
  for (long I = 0; I < NumStamps; ++I)
    Block[stampPosition(I)] = Call * NumStamps + I;
}

static inline long countStamps(const long *Block, long Call) {
  long Found = 0;
  // Unrolled, this would take most of a kernel's registers.
#ifdef __NVPTX__
#pragma nounroll
#endif
  for (long I = 0; I < NumStamps; ++I)
    Found += Block[stampPosition(I)] == Call * NumStamps + I;
  return Found;
}

enum { ToHost, ToDevice };

#endif // BACKHAUL_UTILS_BENCH_STAMPS_H
