// What OMP_TARGET_OFFLOAD makes of a missing device or a wrong device number.
//
// RUN: %cc %s -o %t
// DEFINE: %{check} = 2>&1 | FileCheck %s --implicit-check-not=omptarget --check-prefixes
// DEFINE: %{default} = env OMP_TARGET_OFFLOAD=default
// DEVICE: ran on the device
//
// RUN: %t region %{check}=DEVICE
// RUN: %{default} %t region %{check}=DEVICE
// RUN: env -u OMP_TARGET_OFFLOAD %t region %{check}=DEVICE
// RUN: env OMP_TARGET_OFFLOAD=MANDATORY %t region %{check}=DEVICE
// RUN: env OMP_TARGET_OFFLOAD=disabled %t withoutDevices %{check}=HOST
// RUN: env OMP_TARGET_OFFLOAD=Disabled %t withoutDevices %{check}=HOST
//
// DEFINE: %{hide} = BACKHAUL_HOST_DEVICES=0 CUDA_VISIBLE_DEVICES=
// RUN: not env %{hide} %t region %{check}=NONE
// RUN: not env %{hide} %t dataConstruct %{check}=NONE
// NONE: omptarget fatal error 1: {{.*(BACKHAUL_HOST_DEVICES|CUDA_VISIBLE_DEVICES)}}
// RUN: %{default} %{hide} %t withoutDevices %{check}=HIDDEN,HOST
// HIDDEN: omptarget warning: {{.*(BACKHAUL_HOST_DEVICES|CUDA_VISIBLE_DEVICES)}}
//
// RUN: not env OMP_DEFAULT_DEVICE=99 %t region %{check}=WRONG
// RUN: not env OMP_DEFAULT_DEVICE=99 %t dataConstruct %{check}=WRONG
// RUN: not %t wrongClause %{check}=WRONG
// WRONG: omptarget fatal error 1: {{.*}}device 99
// RUN: %{default} OMP_DEFAULT_DEVICE=99 %t region %{check}=WARNED,HOST
// WARNED: omptarget warning: {{.*}}device 99
//
// HOST: ran on the host

#include "Offload.h"

static void region(void) {
  bool OnDevice = runsOnDevice();
  EXPECT_EQ(runsOnDevice(), OnDevice);
  printf("ran on the %s\n", OnDevice ? "device" : "host");
}

static void dataConstruct(void) {
  int X = 1;
#pragma omp target enter data map(to : X)
  X = 2;
#pragma omp target update from(X)
#pragma omp target exit data map(from : X)
  EXPECT_EQ(X, 2);
}

/// The host is then device 0, and everything works on it.
static void withoutDevices(void) {
  EXPECT_EQ(omp_get_num_devices(), 0);
  EXPECT_EQ(omp_get_initial_device(), 0);
  dataConstruct();
  int *Cell = omp_target_alloc(sizeof *Cell, 0);
#pragma omp target nowait is_device_ptr(Cell)
  *Cell = 5;
#pragma omp taskwait
  EXPECT_EQ(*Cell, 5);
  omp_target_free(Cell, 0);
  region();
}

static void wrongClause(void) {
  int X = 0;
#pragma omp target device(99) map(tofrom : X)
  ++X;
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(region), SCENARIO(dataConstruct),
               SCENARIO(withoutDevices), SCENARIO(wrongClause));
}
