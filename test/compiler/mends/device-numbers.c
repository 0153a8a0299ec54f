// `target data` ends on the device where it began, and omp_initial_device in a
// construct is the host.
//
// RUN: %cc %s -Wall -Wextra -Wpedantic -Werror -o %t
// RUN: %t defaultChanges
// RUN: %t initialDevice
// RUN: not %t invalidDevice 2>&1 | FileCheck %s
// RUN: %cxx -x c++ %s -O0 -g -fopenmp-version=52 -o %t.cxx
// RUN: %t.cxx defaultChanges
// RUN: %t.cxx initialDevice

#include "Offload.h"

// clang-tidy reads this file without the wrappers' <omp.h>.
#ifndef _OPENMP
#define omp_initial_device (-1)
#endif

static void setToTwo(int *Pointer) {
#pragma omp target map(Pointer[0 : 1])
  *Pointer = 2;
}

static void changeInside(int Outer, int Inner, bool IsEnabled) {
  int Value = 1, *Address = &Value, *Pointer = &Value;
  omp_set_default_device(Outer);
#pragma omp target data map(Value) use_device_ptr(Pointer) if (IsEnabled)
  {
    EXPECT_EQ(Pointer != Address, IsEnabled);
    setToTwo(Address);
    omp_set_default_device(Inner);
    int Other = 3;
#pragma omp target data map(Other)
    omp_set_default_device(omp_get_initial_device());
    EXPECT_EQ(omp_target_is_present(&Other, 0), 0);
  }
  EXPECT_EQ(Value, 2);
  EXPECT_EQ(omp_target_is_present(&Value, Outer), 0);
}

static void beginOnHost(int Host) {
  int Value = 1;
#pragma omp target enter data map(to : Value) device(0)
  omp_set_default_device(Host);
#pragma omp target data map(Value)
  omp_set_default_device(0);
  EXPECT(isPresent(&Value));
#pragma omp target exit data map(delete : Value)
}

static void defaultChanges(void) {
  int Last = omp_get_num_devices() - 1;
  changeInside(0, Last, true);
  changeInside(Last, 0, true);
  changeInside(0, 0, false);
  beginOnHost(omp_get_initial_device());
}

static int runsOnHost(int Number) {
  int OnHost = -1;
#pragma omp target device(device_num : Number) map(from : OnHost) nowait
  OnHost = omp_is_initial_device();
#pragma omp taskwait
  return OnHost;
}

static void initialDevice(void) {
  static const int Named = omp_initial_device;
  int OnHost[3] = {0, 0, 0}, Value = 1;
#pragma omp target device(omp_initial_device)
  OnHost[0] = omp_is_initial_device();
#pragma omp target teams num_teams(1) device(Named)
  OnHost[1] = omp_is_initial_device();
#pragma omp metadirective when(user = {condition(1)} : target device(-1))
  OnHost[2] = omp_is_initial_device();
  EXPECT(OnHost[0] && OnHost[1] && OnHost[2]);
  EXPECT(runsOnHost(omp_initial_device) && !runsOnHost(0));

#pragma omp target enter data map(to : Value) device(omp_initial_device)
#pragma omp target data map(Value) device(omp_initial_device)
  EXPECT(!isPresent(&Value));
#pragma omp target enter data map(to : Value)
  Value = 2;
#pragma omp target update from(Value) device(omp_initial_device)
#pragma omp target exit data map(from : Value) device(omp_initial_device)
  EXPECT(Value == 2 && deviceCopyOf(&Value) == 1);
}

static void invalidDevice(void) {
  // CHECK: omptarget {{.*}}device -2
#pragma omp target device(omp_invalid_device)
  {
  }
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(defaultChanges),
               SCENARIO(initialDevice), SCENARIO(invalidDevice));
}
