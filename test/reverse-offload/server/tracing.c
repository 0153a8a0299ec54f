// LIBOMPTARGET_DEBUG shows each reverse call, and nothing shows without it.
//
// RUN: %cc %s -o %t
// RUN: env LIBOMPTARGET_DEBUG=1 %t 2>&1 | FileCheck %s
// RUN: %t 2>&1 | FileCheck %s --check-prefix=QUIET --implicit-check-not={{.}}

#include <stdio.h>

#pragma omp requires reverse_offload

int main(void) {
  int Original[25] = {0};
#pragma omp target map(to : Original)
  for (short Local = 0; Local < 2; ++Local) {
#pragma omp target device(ancestor : 1) map(always, to : Original, Local)
    fprintf(stderr, "call %d\n", Original[0] + Local);
  }
  return 0;
}

// CHECK: omptarget --> Registering {{.*}} 1 reverse region
// CHECK: omptarget --> Reverse call of {{.*}} tracing.c:[[@LINE-7]]:1 in main with 2 items
// CHECK: call 0
// CHECK: omptarget --> Reverse call of {{.*}} tracing.c:[[@LINE-9]]:1 in main with 2 items
// CHECK: call 1

// QUIET:      call 0
// QUIET-NEXT: call 1
