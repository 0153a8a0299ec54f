// Ways for a test to look at the default device without a map clause.

#ifndef BACKHAUL_TEST_OFFLOAD_H
#define BACKHAUL_TEST_OFFLOAD_H

#include "Expect.h"

#include <omp.h>
#include <stddef.h>

static inline bool isPresent(const void *Host) {
  return omp_target_is_present(Host, omp_get_default_device());
}

static inline void *deviceAddressOf(const void *Host) {
  return omp_get_mapped_ptr(Host, omp_get_default_device());
}

static inline void copyToDevice(void *Device, const void *Host, size_t Size) {
  EXPECT_EQ(omp_target_memcpy(Device, Host, Size, 0, 0,
                              omp_get_default_device(),
                              omp_get_initial_device()),
            0);
}

static inline void copyFromDevice(void *Host, const void *Device, size_t Size) {
  EXPECT_EQ(omp_target_memcpy(Host, Device, Size, 0, 0,
                              omp_get_initial_device(),
                              omp_get_default_device()),
            0);
}

/// Reads the device's copy of a mapped variable.
static inline int deviceCopyOf(const int *Host) {
  EXPECT(isPresent(Host));
  int Value = 0;
  copyFromDevice(&Value, deviceAddressOf(Host), sizeof Value);
  return Value;
}

static inline void setDeviceCopy(const int *Host, int Value) {
  EXPECT(isPresent(Host));
  copyToDevice(deviceAddressOf(Host), &Value, sizeof Value);
}

/// In a region: whether a GPU runs it. The other devices run x86-64 code.
static inline bool inGPUCode(void) {
#ifdef __NVPTX__
  return true;
#else
  return false;
#endif
}

/// Runs one small region. A wrong result aborts; host fallback returns false.
static inline bool runsOnDevice(void) {
  int Value = 20;
  int OnHost = -1;
#pragma omp target map(tofrom : Value) map(from : OnHost)
  {
    Value = 2 * Value + 1;
    OnHost = omp_is_initial_device();
  }
  EXPECT_EQ(Value, 41);
  return OnHost == 0;
}

#endif // BACKHAUL_TEST_OFFLOAD_H
