// What the driver double has seen. cuda-double/Tallies.h lists the names.

#ifndef BACKHAUL_TEST_NVPTX_DOUBLE_H
#define BACKHAUL_TEST_NVPTX_DOUBLE_H

#include "Driver.h"
#include "Offload.h"

#include <stdint.h>

enum { KiB = 1 << 10, MiB = 1 << 20 };

static inline int64_t tally(const char *Name) {
  return ((int64_t (*)(const char *))findInDriver("cudaDoubleCount"))(Name);
}

static inline void runOn(int Device) {
  int Answer = -1;
#pragma omp target device(Device) map(from : Answer)
  Answer = omp_is_initial_device() ? -2 : omp_get_device_num();
  EXPECT_EQ(Answer, Device);
}

#endif // BACKHAUL_TEST_NVPTX_DOUBLE_H
