// Part of an object is as well aligned on the device as it is on the host.
//
// RUN: %cc %s -o %t
// RUN: %t

#include "Offload.h"

#include <stdint.h>

struct Padded {
  char Tag;
  short Counts[3];
  _Alignas(64) double Vector[8];
  int Tail;
};

#define EXPECT_ALIGNED(Pointer, Offset)                                        \
  EXPECT_EQ((uintptr_t)deviceAddressOf(Pointer) % 64, Offset)

int main(void) {
  struct Padded S, *P = &S;
#pragma omp target data map(S.Counts)
  EXPECT_ALIGNED(S.Counts, 2);
#pragma omp target data map(P->Counts[1 : 2])
  EXPECT_ALIGNED(&S.Counts[1], 4);
#pragma omp target data map(S.Counts, S.Vector)
  EXPECT_ALIGNED(S.Vector, 0);
  double *Vector = S.Vector;
#pragma omp target data map(Vector[3 : 4])
  EXPECT_ALIGNED(&Vector[3], 24);
}
