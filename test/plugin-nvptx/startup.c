// In a program that may fork or change its environment, the driver starts when
// the program first needs a device, and each device when it is first used.
//
// REQUIRES: double
// RUN: %cc %s -o %t
// An OMPT tool would ask for the number of devices.
// RUN: env CUDA_DOUBLE_LOG=1 OMP_TOOL=disabled %t needsNoDevice 2>&1 \
// RUN:   | FileCheck %s --check-prefix=UNUSED --implicit-check-not=CUDA_
// RUN: env CUDA_DOUBLE_DEVICES=3 %t startsEachOnFirstUse
// RUN: env CUDA_DOUBLE_DEVICES=3 %t choosesDevicesLate | FileCheck %s --check-prefix=LATE
// RUN: %t threadsRaceToStart
// RUN: %t forksFirst
//
// UNUSED: cuDeviceGetCount: CUDA_ERROR_NOT_INITIALIZED
// LATE: Device 0: Driver double 2, sm_90
//
// RUN: not env LIBOMPTARGET_STACK_SIZE=1G %t threadsRaceToStart 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LIMIT --implicit-check-not=omptarget
// LIMIT: omptarget fatal error 1: {{.*}}LIBOMPTARGET_STACK_SIZE{{.*}}CUDA_ERROR_INVALID_VALUE

#include "Inputs/Double.h"

#include <sys/wait.h>
#include <unistd.h>

int __tgt_print_device_info(int64_t Device);

/// The driver is loaded, as it is in a program that links it.
static void needsNoDevice(void) {
  findInDriver("cuInit");
  int Value = 0;
#pragma omp parallel num_threads(2)
#pragma omp atomic
  ++Value;
#pragma omp target if (0) map(tofrom : Value)
  ++Value;
  EXPECT_EQ(Value, 3);
}

static void startsEachOnFirstUse(void) {
  EXPECT_EQ(omp_get_num_devices(), 3);
  EXPECT_EQ(tally("live-contexts"), 0);
  runOn(2);
  int64_t ModulesPerDevice = tally("live-modules");
  runOn(2);
  EXPECT_EQ(tally("live-contexts"), 1);
  runOn(0);
  runOn(2);
  EXPECT_EQ(tally("live-contexts"), 2);
  EXPECT_EQ(tally("cuModuleLoadData"), 2 * ModulesPerDevice);
}

static void choosesDevicesLate(void) {
  setenv("CUDA_VISIBLE_DEVICES", "2", 1);
  EXPECT_EQ(omp_get_num_devices(), 1);
  runOn(0);
  __tgt_print_device_info(0);
}

static void threadsRaceToStart(void) {
#pragma omp parallel num_threads(6)
  runOn(omp_get_thread_num() % 2);
  EXPECT_EQ(tally("cuDevicePrimaryCtxRetain"), 2);
}

static void forksFirst(void) {
  pid_t Child = fork();
  runOn(Child == 0);
  if (Child == 0)
    return;
  int Status = -1;
  EXPECT_EQ(waitpid(Child, &Status, 0), Child);
  EXPECT_EQ(Status, 0);
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(needsNoDevice),
               SCENARIO(startsEachOnFirstUse), SCENARIO(choosesDevicesLate),
               SCENARIO(threadsRaceToStart), SCENARIO(forksFirst));
}
