// A whole program with reverse offload, for the sweep. A wrong result aborts.

#pragma omp requires reverse_offload

#include "Expect.h"

#include <omp.h>

enum { Large = 64 << 10 };

int main(void) {
  static char Array[Large];
  int Sum = 0;
#pragma omp target map(tofrom : Sum) map(to : Array)
  for (int I = 1; I <= 2; ++I) {
    int Local = I;
#pragma omp target device(ancestor : 1) map(tofrom : Local)                    \
    map(always, tofrom : Array)
    Local *= ++Array[Large - 1];
    Sum += Local + Array[Large - 1];
  }
  EXPECT_EQ(Sum, 8);
  omp_pause_resource_all(omp_pause_soft);
  puts("right");
}
