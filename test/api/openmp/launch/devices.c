// Each device knows its number, and has mappings and globals of its own.
//
// RUN: %cc %s -o %t
// RUN: %t
// RUN: %if !gpu %{ env OMP_DEFAULT_DEVICE=1 %t %}

#include "Offload.h"

int Global = 100;
#pragma omp declare target to(Global)

static int numberSeenBy(int Device) {
  int Number = -7;
#pragma omp target device(Device) map(from : Number)
  Number = omp_get_device_num();
  return Number;
}

static void defaultDevice(void) {
  int Number = -7;
#pragma omp target map(from : Number)
  Number = omp_get_device_num();
  EXPECT_EQ(Number, omp_get_default_device());
}

static void hostIsADeviceToo(int Host) {
  int OnHost = 0;
#pragma omp target enter data device(Host) map(to : OnHost)
#pragma omp target device(Host) map(to : OnHost)
  OnHost = omp_is_initial_device();
#pragma omp target exit data device(Host) map(from : OnHost)
  EXPECT_EQ(OnHost, 1);
  EXPECT_EQ(numberSeenBy(Host), Host);
  omp_set_default_device(Host);
  EXPECT(!runsOnDevice());
}

static void separateState(int Count) {
  int X = 0;
  for (int D = 0; D < Count; ++D) {
    EXPECT(!omp_target_is_present(&X, D));
    X = 10 * D;
#pragma omp target enter data device(D) map(to : X)
  }
#pragma omp parallel for num_threads(Count)
  for (int D = 0; D < Count; ++D) {
#pragma omp target device(D) map(tofrom : X)
    X += Global += D;
  }
  for (int D = 0; D < Count; ++D) {
#pragma omp target exit data device(D) map(from : X)
    EXPECT_EQ(X, 100 + 11 * D);
  }
  EXPECT_EQ(Global, 100);
}

int main(void) {
  int Count = omp_get_num_devices();
  EXPECT(Count >= 1);
  EXPECT_EQ(omp_get_initial_device(), Count);
  EXPECT_EQ(omp_get_device_num(), Count);
  separateState(Count);
  defaultDevice();
  for (int D = Count - 1; D >= 0; --D) {
    EXPECT_EQ(numberSeenBy(D), D);
    omp_set_default_device(D);
    defaultDevice();
  }
  hostIsADeviceToo(Count);
}
