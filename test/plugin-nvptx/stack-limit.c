// The stack limit is raised for a kernel with recursion, and for no other. The
// cubins are real, so the double refuses to load them, but the limit is set
// before that.
//
// REQUIRES: double, nvcc, toolchain
// DEFINE: %{gpu-cc} = %wrapper-cc -fopenmp --offload-arch=sm_90 -O2
// DEFINE: %{load} = not env LIBOMPTARGET_DEBUG=1 OMP_TARGET_OFFLOAD=mandatory
// DEFINE: %{kept} = FileCheck %s --check-prefix=KEPT --implicit-check-not=Raised
//
// RUN: %{gpu-cc} %s -o %t
// RUN: %{load} %t 2>&1 | FileCheck %s
// RUN: %{load} LIBOMPTARGET_STACK_SIZE=2K %t 2>&1 | %{kept}
// RUN: %{gpu-cc} -fno-offload-lto %s -o %t
// RUN: %{load} %t 2>&1 | FileCheck %s
//
// RUN: %{gpu-cc} -DCALLEE=Pointer %s -o %t
// RUN: %{load} %t 2>&1 | %{kept}
//
// Fifty levels of sumDown() take about 14000 bytes.
// CHECK: Raised the stack limit to {{[0-9]+}} bytes, for kernels that may need {{(1[4-9]|2[0-9])[0-9][0-9][0-9]$}}
// KEPT: the driver refuses the sm_90 image

#ifndef CALLEE
#define CALLEE sumDown
#endif

#pragma omp begin declare target
int sumDown(int Depth) {
  volatile int Frame[60];
  Frame[Depth] = Depth;
  return Depth == 0 ? 0 : sumDown(Depth - 1) + Frame[Depth];
}

static int keep(int Value) {
  volatile int Frame[60];
  Frame[Value] = Value;
  return Frame[Value];
}

int (*volatile Pointer)(int) = keep;
#pragma omp end declare target

int main(void) {
  int Value = 50;
#pragma omp target map(Value)
  Value = CALLEE(Value);
}
