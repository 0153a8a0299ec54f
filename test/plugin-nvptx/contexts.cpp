// Backhaul shares the driver with the application's own CUDA code.
//
// REQUIRES: double
// RUN: %cxx %s -o %t
// RUN: %t keepsUsersContext
// RUN: %t keepsContextThatBothChose
//
// DEFINE: %{check} = FileCheck %s --implicit-check-not=omptarget \
// DEFINE:   --implicit-check-not=destroyed --check-prefix
// RUN: %t backhaulStartsDriver 2>&1 | %{check}=HELD
// RUN: %t mainStartsDriver 2>&1 | %{check}=HELD
// HELD: exit handler offloaded
// HELD: destroyed on the device
//
// RUN: %t libraryStartsDriver 2>&1 | %{check}=EARLY
// EARLY: exit handler offloaded
// EARLY: destroyed on the device
// EARLY: the driver has gone
//
// RUN: not %t resetsAndRetains 2>&1 | %{check}=RESET
// RESET: the other device works
// RESET: omptarget fatal error 1: device 0: the CUDA context was reset

#include "Inputs/Double.h"

#include <initializer_list>

#pragma omp declare target
static struct WitnessTy {
  ~WitnessTy() {
    if (!omp_is_initial_device())
      puts("destroyed on the device");
  }
} Witness;
#pragma omp end declare target

static void *getCurrent() {
  void *Context = nullptr;
  CALL_DRIVER("cuCtxGetCurrent", (void **), &Context);
  return Context;
}

static void useEachDevice(void *Users) {
  for (int Device : {1, 0, 1}) {
    runOn(Device);
    EXPECT(getCurrent() == Users);
    omp_target_free(omp_target_alloc(512 * MiB, Device), Device);
    EXPECT(getCurrent() == Users);
  }
}

static void keepsUsersContext() { useEachDevice(startDriver()); }

/// As cudaSetDevice(0) after a first target region does.
static void keepsContextThatBothChose() {
  runOn(0);
  useEachDevice(startDriver());
}

static void offloadAtExit() {
  runOn(0);
  puts("exit handler offloaded");
}

static void backhaulStartsDriver() {
  atexit(offloadAtExit);
  runOn(0);
}

static void expectDriverGone() {
  constexpr int Deinitialized = 4;
  EXPECT_EQ(reinterpret_cast<int (*)(unsigned)>(findInDriver("cuInit"))(0),
            Deinitialized);
  puts("the driver has gone");
}

static void mainStartsDriver() {
  atexit(offloadAtExit);
  startDriver();
  runOn(0);
}

BEFORE_REGISTRATION(startDriverEarly) {
  if (strcmp(Argv[Argc - 1], "libraryStartsDriver") == 0) {
    atexit(expectDriverGone);
    startDriver();
  }
}

static void libraryStartsDriver() {
  runOn(0);
  atexit(offloadAtExit);
}

/// The new context has the old one's handle, but none of its memory or streams.
static void resetsAndRetains() {
  runOn(0);
  void *Before = startDriver();
  resetDriver();
  EXPECT(startDriver() == Before);
  runOn(1);
  puts("the other device works");
  runOn(0);
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(keepsUsersContext),
               SCENARIO(keepsContextThatBothChose),
               SCENARIO(backhaulStartsDriver), SCENARIO(mainStartsDriver),
               SCENARIO(libraryStartsDriver), SCENARIO(resetsAndRetains));
}
