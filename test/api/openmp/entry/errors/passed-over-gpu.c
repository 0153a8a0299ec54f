// The CPU device never stands in silently for a GPU that is there, however many
// libraries are registered.
//
// REQUIRES: toolchain, cpu, nvcc
// RUN: %cc -fPIC -shared %S/../../libraries/Inputs/counter.c -o %t.so
// RUN: %cc %s -o %t
// RUN: cp %t.so %t.sm_80.so
// RUN: %build/test/cuda-double/backhaul-fake-cubin --sm=80 %t.sm_80.so
// RUN: export LD_LIBRARY_PATH=%build/test/cuda-double CUDA_VISIBLE_DEVICES=0
// RUN: %t %t.sm_80.so 2>&1 | FileCheck %s --implicit-check-not=omptarget
// RUN: env OMP_TARGET_OFFLOAD=default %t %t.sm_80.so 2>&1 | FileCheck %s --implicit-check-not=omptarget
//
// CHECK: omptarget warning: {{.*}} has code for sm_80, but the device {{.*}} is sm_90

#include "Offload.h"

#include <dlfcn.h>

int main(int Argc, char **Argv) {
  EXPECT_EQ(Argc, 2);
  EXPECT(dlopen(Argv[1], RTLD_NOW));
  EXPECT(runsOnDevice());
}
