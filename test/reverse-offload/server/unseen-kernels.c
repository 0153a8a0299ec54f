// While a function is registered, a CUDA kernel may be waiting for the host. So
// frees are put off, until they would keep too much from the program.
//
// REQUIRES: double
// RUN: %cc %s -o %t
// RUN: %t untilUnregistered
// RUN: %t upToAnEighthOfTheDevice
// RUN: env CUDA_DOUBLE_FAIL_FUNCTION=cuStreamQuery CUDA_DOUBLE_FAIL_ERROR=702 \
// RUN:   not %t endedByWatchdog 2>&1 | FileCheck %s
// CHECK: omptarget {{.*}}the display's watchdog ended a kernel

#include "Driver.h"
#include "Inputs/HostFunctions.h"

#include <omp.h>

enum { MiB = 1 << 20 };

static void allocateAndFree(size_t Size) {
  void *Block = omp_target_alloc(Size, 0);
  EXPECT(Block);
  omp_target_free(Block, 0);
}

static void untilUnregistered(void) {
  backhaul_function_t Function = registerOn(0, addToBytes, NULL);
  int64_t Before = tally("live-device-bytes");
  allocateAndFree(512 * MiB);
  EXPECT_EQ(tally("cuMemFree"), 0);
  EXPECT_EQ(backhaul_unregister(Function), 0);
  EXPECT((tally("live-device-bytes") - Before) / MiB == 0);
}

static void upToAnEighthOfTheDevice(void) {
  backhaul_function_t Function = registerOn(0, addToBytes, NULL);
  int64_t Before = tally("live-device-bytes");
  for (int Round = 0; Round < 20; ++Round) {
    allocateAndFree((size_t)(300 + 20 * Round) * MiB);
    EXPECT((tally("live-device-bytes") - Before) / MiB <= 8192 / 8);
  }
  EXPECT_EQ(backhaul_unregister(Function), 0);
}

static void endedByWatchdog(void) {
#pragma omp target
  {
  }
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(untilUnregistered),
               SCENARIO(upToAnEighthOfTheDevice), SCENARIO(endedByWatchdog));
  return 0;
}
