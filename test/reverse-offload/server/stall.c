// A host function that does not return gets one message, which names its
// region. The call may still finish afterwards.
//
// RUN: %cc %s -o %t
// RUN: env BACKHAUL_REVERSE_STALL_SECONDS=1 %t 2> %t.server
// RUN: FileCheck %s --implicit-check-not=omptarget < %t.server
// RUN: env BACKHAUL_REVERSE_STALL_SECONDS=1 BACKHAUL_REVERSE_THREAD=launcher \
// RUN:   %t 2> %t.launcher
// RUN: FileCheck %s --implicit-check-not=omptarget < %t.launcher

#pragma omp requires reverse_offload

#include "Inputs/Stderr.h"

static void blockUntilReported(void) {
  awaitMessage();
  // Time for a repeated message to show.
  napMilliseconds(100);
}

int main(void) {
  makeCalls(omp_get_default_device(), 3);
#pragma omp target
  {
// CHECK: omptarget warning: {{.*}}stall.c:[[@LINE+1]]
#pragma omp target device(ancestor : 1)
    blockUntilReported();
  }
  makeCalls(omp_get_default_device(), 3);
  return 0;
}
