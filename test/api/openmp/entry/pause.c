// A pause keeps a device's data, even a hard one, and leaves the device usable.
//
// RUN: %cc %s -o %t
// RUN: %t

#include "Offload.h"

int Counter = 100;
#pragma omp declare target to(Counter)

static int bump(int Device) {
  int Value = 0;
#pragma omp target device(Device) map(from : Value)
  Value = ++Counter;
  return Value;
}

int main(void) {
  int Last = omp_get_num_devices() - 1, X = 7;
  EXPECT_EQ(omp_pause_resource(omp_pause_hard, 0), 0);
  EXPECT_EQ(bump(0), 101);
  if (Last != 0)
    EXPECT_EQ(bump(Last), 101);

#pragma omp target enter data map(to : X)
  EXPECT_EQ(omp_pause_resource(omp_pause_soft, 0), 0);
  EXPECT_EQ(deviceCopyOf(&X), 7);
  EXPECT_EQ(bump(0), 102);
  EXPECT_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  EXPECT_EQ(deviceCopyOf(&X), 7);
  EXPECT_EQ(bump(0), 103);

  EXPECT(omp_pause_resource(omp_pause_soft, 99) != 0);

  EXPECT_EQ(omp_pause_resource(omp_pause_hard, 0), 0);
  EXPECT_EQ(deviceCopyOf(&X), 7);
  EXPECT_EQ(bump(0), 104);
  if (Last != 0)
    EXPECT_EQ(bump(Last), 102);
}
