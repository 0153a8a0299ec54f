// Nsight Compute sees each kernel inside a range that names its region.
//
// REQUIRES: gpu, ncu
// RUN: %cc -gline-tables-only %s -o %t
// RUN: ncu --nvtx --clock-control none --metrics launch__grid_size \
// RUN:   --kernel-name regex:omp_offloading %t | FileCheck %s

#include "Expect.h"

int main(void) {
  int Value = 0;
  // The later launches go as graphs.
  for (int Round = 0; Round < 3; ++Round) {
    // CHECK-COUNT-3: target nvtx.c:[[#@LINE+1]]:
#pragma omp target map(tofrom : Value)
    ++Value;
  }
  EXPECT_EQ(Value, 3);
}
