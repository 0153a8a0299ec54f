// What a region prints is out when the region is complete, in order with what
// the host prints. A pipe makes standard output fully buffered.
//
// RUN: %cc %s -o %t
// RUN: %t | FileCheck %s --match-full-lines

#include <stdio.h>

int main(void) {
  // CHECK:      host 0
  // CHECK-NEXT: device 0 text 0.50 1099511627776
  // CHECK-NEXT: host 1
  // CHECK-NEXT: device 1 text 1.50 2199023255552
  for (int I = 0; I < 2; ++I) {
    printf("host %d\n", I);
#pragma omp target
    printf("device %d %s %.2f %ld\n", I, "text", I + 0.5, 1L << (40 + I));
  }

  // CHECK-NEXT: deferred
  // CHECK-NEXT: after taskwait
#pragma omp target nowait
  printf("deferred\n");
#pragma omp taskwait
  printf("after taskwait\n");

  // CHECK-COUNT-100: iteration {{[0-9]+}}
  // CHECK-NEXT: after the loop
#pragma omp target teams distribute parallel for
  for (int I = 0; I < 100; ++I)
    printf("iteration %d\n", I);
  printf("after the loop\n");

  // CHECK-NEXT: last
#pragma omp target
  printf("last\n");
}
