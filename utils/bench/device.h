//===- device.h - What the OpenMP benchmark programs share --------*- C -*-===//
//
// This code is in a header because a `requires` directive must cover every
// target construct of a program, and only some of the programs have one.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_UTILS_BENCH_DEVICE_H
#define BACKHAUL_UTILS_BENCH_DEVICE_H

#include "harness.h"

#include <omp.h>

// Without `simd`, GCC uses one lane of each warp. Clang uses them all anyway,
// and with `simd` warns that it did not vectorize.
#ifdef __clang__
#define ALL_LANES
#else
#define ALL_LANES simd
#endif

/// Starts the default device, and refuses to time a fallback to the host.
static inline void requireDevice(void) {
  int OnHost = 1;
#pragma omp target map(from : OnHost)
  OnHost = omp_is_initial_device();
  require(!OnHost, "target regions run on the host, not on a device");
}

/// Allocates memory on the default device, and never returns null.
static inline void *allocateOnDevice(size_t Bytes) {
  void *Memory = omp_target_alloc(Bytes, omp_get_default_device());
  require(Memory, "out of device memory");
  return Memory;
}

static inline void freeOnDevice(void *Memory) {
  omp_target_free(Memory, omp_get_default_device());
}

static inline void launchEmptyRegions(void *State, long Count) {
  (void)State;
  for (long I = 0; I < Count; ++I) {
#pragma omp target
    {
    }
  }
}

static inline double measureEmptyRegion(size_t Unused) {
  (void)Unused;
  double Time = microsecondsPer(launchEmptyRegions, NULL);
  // An empty region leaves nothing to check but that the device still answers.
  requireDevice();
  return Time;
}

#endif // BACKHAUL_UTILS_BENCH_DEVICE_H
