// Without memory, an allocation returns null and the program goes on; a map
// fails with one message.
//
// RUN: %cc -g %s -o %t
// RUN: %t allocation
//
// This fills the device, so run it by hand on a GPU that nothing else is using.
// RUN: %if double %{ %t poolsGiveBack %}
//
// DEFINE: %{fatal} = 2>&1 | FileCheck %s --implicit-check-not=omptarget
// RUN: not %t region %{fatal}
// RUN: not env OMP_TARGET_OFFLOAD=default %t dataConstruct %{fatal}
// RUN: not env OMP_TARGET_OFFLOAD=default %t regionBesideData %{fatal}
// CHECK: omptarget fatal error 1:
// CHECK-DAG: Huge[0:
// CHECK-DAG: out of {{(device )?}}memory
//
// RUN: env OMP_TARGET_OFFLOAD=default %t region 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FALLBACK --implicit-check-not=omptarget
// FALLBACK: omptarget warning: {{.*}}out of {{(device )?}}memory
// FALLBACK: ran on the host

#include "Driver.h"
#include "Offload.h"

#include <stdint.h>

/// More than any device has. The section is never read, and lies above all
/// other addresses so that it overlaps nothing.
static const size_t TooMuch = 1UL << 50;
static char *const Huge = (char *)(1UL << 58);

static void allocation(void) {
  int X = 7;
#pragma omp target data map(to : X)
  {
    EXPECT(!omp_target_alloc(TooMuch, 0));
    // Rounding these up must not wrap around.
    EXPECT(!omp_target_alloc(SIZE_MAX, 0));
    EXPECT(!omp_target_alloc(SIZE_MAX / 2 + 2, 0));
    EXPECT_EQ(deviceCopyOf(&X), 7);
    EXPECT(runsOnDevice());
  }
}

/// Fills the device with blocks of one size, frees them, and returns their sum.
static size_t fillAndFree(size_t Size) {
  static void *Blocks[1 << 16];
  int Count = 0;
  while ((Blocks[Count] = omp_target_alloc(Size, 0)))
    EXPECT(++Count < COUNT_OF(Blocks));
  for (int I = 0; I < Count; ++I)
    omp_target_free(Blocks[I], 0);
  return Count * Size;
}

static void poolsGiveBack(void) {
  EXPECT(runsOnDevice());
  // Leave little enough that a pool could keep all of it.
  const size_t MiB = 1 << 20, Left = 256 * MiB;
  size_t Free = freeDeviceBytes();
  void *Ballast = Free > Left ? omp_target_alloc(Free - Left, 0) : NULL;
  size_t Cached = fillAndFree(2 * MiB);
  EXPECT(Cached > 0);
  EXPECT(fillAndFree(8 * MiB) >= Cached / 2);
  omp_target_free(Ballast, 0);
  EXPECT(runsOnDevice());
}

static void region(void) {
  int Before = 1, After = 2, OnHost = 0;
#pragma omp target map(tofrom : Before) map(alloc : Huge[0 : TooMuch])         \
    map(tofrom : After, OnHost)
  {
    After += Before++ + !Huge;
    OnHost = omp_is_initial_device();
  }
  EXPECT(OnHost && Before == 2 && After == 3);
  EXPECT(!isPresent(&Before) && !isPresent(&After) && !isPresent(&OnHost));
  puts("ran on the host");
}

static void regionBesideData(void) {
  int X = 0;
#pragma omp target data map(tofrom : X)
  region();
}

static void dataConstruct(void) {
#pragma omp target enter data map(alloc : Huge[0 : TooMuch])
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(allocation), SCENARIO(poolsGiveBack),
               SCENARIO(region), SCENARIO(regionBesideData),
               SCENARIO(dataConstruct));
}
