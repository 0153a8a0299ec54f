// Clang 22 launches CUDA kernels through libomptarget with -foffload-via-llvm.
//
// REQUIRES: clang22, nvcc
// UNSUPPORTED: double
//
// Clang asks for OpenMP's device runtime, of which these kernels need nothing.
// RUN: printf '!<arch>\n' > libompdevice.a
// RUN: %via-llvm %s -Xoffload-linker -L. -o %t
// RUN: %if gpu %{ %t %} %else %{ not %backhaul info %t | grep "sm_90 image" %}
// RUN: %if gpu %{ not %t tooMany 2>&1 | FileCheck %s %}
// CHECK: omptarget fatal error 1: {{.*}}allows 256 threads in a block, not 512

#include "Expect.h"

extern "C" void *llvm_omp_target_alloc_shared(size_t Size, int Device);

/// The parameters have padding between them and at the end.
__global__ void __attribute__((launch_bounds(256)))
number(char Scale, int *Values, short Offset) {
#ifdef __CUDA_ARCH__
  int Index = __nvvm_read_ptx_sreg_ctaid_x() * __nvvm_read_ptx_sreg_ntid_x() +
              __nvvm_read_ptx_sreg_tid_x();
  Values[Index] = Scale * Index + Offset;
#endif
}

/// A launch may be among another's arguments.
static short launchAndReturn(short Value, int *Scratch) {
  number<<<1, 2>>>(1, Scratch, 0);
  return Value;
}

int main(int Argc, char **) {
  constexpr int Blocks = 3, Threads = 40;
  constexpr int Count = Blocks * Threads;
  auto *Values =
      static_cast<int *>(llvm_omp_target_alloc_shared(Count * sizeof(int), 0));
  number<<<Blocks, Threads>>>(2, Values, launchAndReturn(5, Values));
  number<<<0, Threads>>>(0, Values, 0);
  if (Argc > 1)
    number<<<2, 512>>>(0, Values, 0);
  for (int I = 0; I < Count; ++I)
    EXPECT_EQ(Values[I], 2 * I + 5);
}
