// A program built only for a GPU, on a machine with no driver or no GPU.
//
// REQUIRES: cpu, toolchain, nvcc
// RUN: %build/bin/backhaul-cc -fopenmp --offload-arch=sm_90 -I %source/test/include %s -o %t
// RUN: not %t 2>&1 | FileCheck %s -DKIND='fatal error 1' --implicit-check-not=omptarget
// RUN: env OMP_TARGET_OFFLOAD=default %t 2>&1 | FileCheck %s -DKIND=warning --implicit-check-not=omptarget
//
// CHECK: omptarget [[KIND]]: {{.*}}NVIDIA driver{{.*(install|nvidia-smi)}}

#include "Offload.h"

int main(void) {
  EXPECT(!runsOnDevice());
  EXPECT(!runsOnDevice());
  EXPECT_EQ(omp_get_num_devices(), 0);
}
