// Where the plugin has nothing to run, libomptarget's own policy applies.
//
// REQUIRES: double
// RUN: %cc16 %s -o %t
// RUN: %on-plugin %t device
// DEFINE: %{default} = %on-plugin OMP_TARGET_OFFLOAD=default
// RUN: %{default} CUDA_VISIBLE_DEVICES= %t host
// RUN: %{default} CUDA_DOUBLE_CAPABILITY=80 %t host
//
// RUN: %on-plugin BACKHAUL_COPY_THREADS=many %t device 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SETTING
// SETTING: warning: {{.*}}BACKHAUL_COPY_THREADS{{.*}}using its default
//
// RUN: %jit-cc16 %s -o %t.jit
// RUN: %{default} %t.jit host 2>&1 | FileCheck %s --check-prefix=JIT
// JIT: warning: Backhaul's plugin for libomptarget 16 does not run JIT images

#include "Offload.h"

int main(int Argc, char **Argv) {
  EXPECT_EQ(runsOnDevice(), strcmp(Argv[1], "device") == 0);
}
