// An image with one device destructor and no constructor runs it once, at exit,
// on the data that the last region left.
//
// RUN: %cc %s -o %t
// RUN: %t | FileCheck %s --match-full-lines --implicit-check-not=destructor
//
// CHECK:      main returns
// CHECK-NEXT: destructor after 5 regions

#include <stdio.h>

int Regions;
#pragma omp declare target to(Regions)

#pragma omp begin declare target device_type(nohost)
__attribute__((destructor)) void report(void) {
  printf("destructor after %d regions\n", Regions);
}
#pragma omp end declare target

int main(void) {
  for (int I = 0; I < 5; ++I) {
#pragma omp target
    ++Regions;
  }
  puts("main returns");
}
