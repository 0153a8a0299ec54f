// The host does not take over once a kernel has run, since the kernel may have
// left state that the runtime cannot see.
//
// RUN: %cc %s -o %t
// RUN: not env OMP_TARGET_OFFLOAD=default %t 2>&1 | FileCheck %s
// CHECK: omptarget fatal error 1: {{.*}}out of device memory{{.*}}the host cannot take over

#include "Offload.h"

#pragma omp begin declare target
static int next(void) {
  static int Count;
  return ++Count;
}
#pragma omp end declare target

int main(void) {
  int Value = 0;
#pragma omp target map(from : Value)
  Value = next();
  char *Huge = (char *)4096;
#pragma omp target map(from : Value) map(alloc : Huge[0 : 1L << 44])
  Value = next() + !Huge;
  EXPECT_EQ(Value, 2);
}
