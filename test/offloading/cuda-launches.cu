// Clang 22's -foffload-via-llvm launches CUDA kernels through libomptarget.
//
// REQUIRES: gpu, clang22
// RUN: %cuda-via-llvm %s -o %t
// RUN: %t | FileCheck %s
// CHECK: 507 507 507, 9

extern "C" int printf(const char *, ...);
extern "C" void *llvm_omp_target_alloc_shared(unsigned long Size, int Device);

// The parameters end in padding.
__global__ void addUp(int *Sums, char Small, short Larger) {
  #ifdef __NVPTX__
  __nvvm_atom_add_gen_i(&Sums[__nvvm_read_ptx_sreg_ctaid_x()], Small + Larger);
#endif
}

static char launchInArgument(int *Sum) {
  addUp<<<1, 3>>>(Sum, 1, 2);
  return 9;
}

int main() {
  auto *Sums = static_cast<int *>(llvm_omp_target_alloc_shared(16, 0));
  for (int I = 0; I < 4; ++I)
    Sums[I] = 0;
  addUp<<<3, 39>>>(Sums, launchInArgument(Sums + 3), 4);
  printf("%d %d %d, %d\n", Sums[0], Sums[1], Sums[2], Sums[3]);
}
