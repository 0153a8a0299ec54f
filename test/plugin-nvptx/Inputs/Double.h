// What the tests on the driver double share.

#ifndef BACKHAUL_TEST_PLUGIN_NVPTX_DOUBLE_H
#define BACKHAUL_TEST_PLUGIN_NVPTX_DOUBLE_H

#include "Driver.h"
#include "Offload.h"

enum { KiB = 1 << 10, MiB = 1 << 20 };

static inline void runOn(int Device) {
  int Answer = -1;
#pragma omp target device(Device) map(from : Answer)
  Answer = omp_is_initial_device() ? -2 : omp_get_device_num();
  EXPECT_EQ(Answer, Device);
}

#endif // BACKHAUL_TEST_PLUGIN_NVPTX_DOUBLE_H
