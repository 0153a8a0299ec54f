// A copy that the driver refuses costs no stream, and leaves nothing behind in
// it for the next copy.
//
// REQUIRES: cuda
// RUN: %cc %s -o %t
// RUN: %t 2>&1 | FileCheck %s
// RUN: %if double %{ env CUDA_DOUBLE_DELAY_US=300 %t 2>&1 | FileCheck %s %}
//
// CHECK-COUNT-5: omptarget error: omp_target_memcpy: {{.*}}CUDA_ERROR_INVALID_VALUE

#include "Offload.h"

enum { MiB = 1 << 20, DeviceSize = 20 * MiB };
static char Host[64 * MiB];

/// The stream that was given back last is the next to be lent.
static void *getNextStream(void) {
  omp_interop_t Object = omp_interop_none;
#pragma omp interop init(targetsync : Object)
  void *Stream = omp_get_interop_ptr(Object, omp_ipr_targetsync, NULL);
#pragma omp interop destroy(Object)
  EXPECT(Stream);
  return Stream;
}

static void refuse(void *To, int ToDevice, void *From, int FromDevice,
                   size_t Size) {
  void *Stream = getNextStream();
  EXPECT(omp_target_memcpy(To, From, Size, 0, 0, ToDevice, FromDevice));
  EXPECT(getNextStream() == Stream);
}

static void roundTrip(void *Device, size_t Size) {
  static char Value;
  memset(Host, ++Value, Size);
  copyToDevice(Device, Host, Size);
  memset(Host, 0, Size);
  copyFromDevice(Host, Device, Size);
  for (size_t I = 0; I < Size; ++I)
    EXPECT_EQ(Host[I], Value);
}

int main(void) {
  const int Initial = omp_get_initial_device();
  void *Device = omp_target_alloc(DeviceSize, 0), *Wrong = (void *)4096;
  // A small copy is held back at first, and a large one is staged.
  const size_t Sizes[] = {8, MiB};
  for (int I = 0; I < COUNT_OF(Sizes); ++I) {
    refuse(Wrong, 0, Host, Initial, Sizes[I]);
    refuse(Host, Initial, Wrong, 0, Sizes[I]);
    roundTrip(Device, Sizes[I]);
  }
  // Earlier pieces are on their way when one is refused.
  refuse(Host, Initial, Device, 0, sizeof Host);
  roundTrip(Device, DeviceSize);
}
