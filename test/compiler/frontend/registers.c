// A call costs a light kernel neither occupancy nor shared memory, and a kernel
// that has one links with the largest teams.
//
// REQUIRES: toolchain, nvcc, double
// DEFINE: %{link} = %wrapper-cc -fopenmp --offload-arch=sm_90 %s -v -o %t
// RUN: %{link} -O2 -foffload-lto 2>&1 | FileCheck %s
// RUN: %{link} -O2 -DLARGE_TEAMS
// RUN: %{link} -O0 -DLARGE_TEAMS
// RUN: %{link} -O1 -g -DLARGE_TEAMS
// RUN: %{link} -O2 -foffload-lto -DLARGE_TEAMS
//
// The bulk-copy instructions stay out of code that cannot have them.
// RUN: %wrapper-cc -fopenmp --offload-arch=sm_80 %s -O0 -o %t
// RUN: %wrapper-cc -fopenmp --offload-arch=sm_80 %s -O2 -foffload-lto -o %t

#pragma omp requires reverse_offload

#include <stdio.h>

#ifndef LARGE_TEAMS

// CHECK:      nvlink info {{.*}}_accumulate_l
// CHECK-NEXT: used {{[12][0-9]|3[0-2]}} registers, {{.*}} stack, 0 bytes smem
void accumulate(float *Data, int Length) {
#pragma omp target teams distribute parallel for is_device_ptr(Data)
  for (int I = 0; I < Length; ++I) {
    float Sum = 0;
#pragma clang loop unroll(disable)
    for (int Step = 0; Step < 100; ++Step) {
      Sum = Sum * Sum + 0.1f;
      if (Sum > Data[I]) {
#pragma omp target device(ancestor : 1) map(tofrom : Sum)
        Sum = (float)printf("%d: %f\n", I, Sum);
      }
    }
    Data[I] = Sum;
  }
}

#else

void sideEffect(void) { __asm__ volatile("" ::: "memory"); }
#pragma omp declare target(sideEffect)

// The parallel region is called by its address, so ptxas compiles all that it
// reaches without regard to the kernel's limit.
void callFromGenericKernel(float *Data, int Length) {
#pragma omp target teams thread_limit(992) is_device_ptr(Data)
  {
    sideEffect();
#pragma omp parallel
    {
#pragma omp target device(ancestor : 1) map(tofrom : Data[0 : Length])
      Data[0] = 1;
    }
  }
}

#endif

int main(void) { return 0; }
