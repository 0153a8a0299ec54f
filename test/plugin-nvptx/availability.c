// Which cubins run on which GPU, and what users are told when the driver or the
// GPU is missing or does not fit.
//
// REQUIRES: double
// RUN: %cc %s -o %t
// DEFINE: %{fake} = %build/test/cuda-double/backhaul-fake-cubin %t
// DEFINE: %{check} = FileCheck %s --implicit-check-not=omptarget --check-prefix
// DEFINE: %{runs} = %t 2>&1 | %{check}=DEVICE
// DEFINE: %{refused} = not %t 2>&1 | %{check}
// DEVICE: ran on the device
// HOST: ran on the host
//
// CUDA 13's header, then CUDA 12's.
// RUN: %{runs}
// RUN: %{fake} --abi-version=7 && %{runs}
// RUN: %{fake} --abi-version=9 && %{refused}=VERSION
// VERSION: omptarget fatal error 1: {{.*}}unknown ABI version 9
//
// A cubin fits later GPUs of its major version, and no others.
// RUN: %{fake} --sm=80 && env CUDA_DOUBLE_CAPABILITY=86 %{runs}
// RUN: %{fake} --sm=120 && env CUDA_DOUBLE_CAPABILITY=121 %{runs}
// RUN: %{fake} --sm=80 --abi-version=7 && %{refused}=OTHER -DHAS=80 -DNEEDS=90
// RUN: %{fake} --sm=89 && env CUDA_DOUBLE_CAPABILITY=86 %{refused}=OTHER -DHAS=89 -DNEEDS=86
// OTHER: omptarget fatal error 1: {{.*}}sm_[[HAS]]{{.*}}--offload-arch=sm_[[NEEDS]]
// RUN: %{fake}
//
// RUN: env CUDA_DOUBLE_DEVICES=0 %{refused}=NO-GPU
// RUN: env CUDA_DOUBLE_DEVICES=0 OMP_TARGET_OFFLOAD=default %t | %{check}=HOST
// NO-GPU: omptarget fatal error 1: {{.*}}CUDA_ERROR_NO_DEVICE{{.*}}CUDA_VISIBLE_DEVICES
//
// RUN: env CUDA_DOUBLE_FAIL_FUNCTION=cuInit %{refused}=BROKEN
// BROKEN: omptarget fatal error 1: {{.*}}cuInit failed{{.*}}CUDA_ERROR_UNKNOWN{{.*}}nvidia-smi
//
// RUN: env CUDA_DOUBLE_FAIL_FUNCTION=cuModuleLoadData CUDA_DOUBLE_FAIL_AT=2 \
// RUN:   CUDA_DOUBLE_FAIL_ERROR=200 %{refused}=IMAGE
// IMAGE: omptarget fatal error 1: {{.*}}refuses the sm_90 image{{.*}}CUDA_ERROR_INVALID_IMAGE
//
// A file that cannot be loaded hides any driver that the machine has.
// DEFINE: %{own-driver} = env LD_LIBRARY_PATH=%T:"$LD_LIBRARY_PATH"
// RUN: touch libcuda.so.1
// RUN: %{own-driver} %{refused}=NO-DRIVER
// RUN: %{own-driver} OMP_TARGET_OFFLOAD=default %t | %{check}=HOST
// NO-DRIVER: omptarget fatal error 1: {{.*}}no NVIDIA driver{{.*}}libcuda.so.1{{.*}}LD_LIBRARY_PATH
//
// RUN: %host-cc -shared -fPIC %S/Inputs/old-driver.c -o %t.old.so
// RUN: cp %t.old.so libcuda.so.1 && %{own-driver} %{refused}=OLD
// OLD: omptarget fatal error 1: {{.*}}driver is too old, as it lacks cu{{.*}}CUDA 12

#include "Offload.h"

int main(void) {
  printf("ran on the %s\n", runsOnDevice() ? "device" : "host");
}
