// The driver can go away under the runtime: the application resets the context,
// or it started CUDA before the runtime was there to hold CUDA's exit handlers.
// Releases succeed quietly. What needs a result gets one clear error.
//
// REQUIRES: cuda
// RUN: %cc %s -o %t
// DEFINE: %{quiet} = 2>&1 | FileCheck %s --check-prefix=QUIET --implicit-check-not=omptarget
// DEFINE: %{fatal} = 2>&1 | FileCheck %s --check-prefix=FATAL --implicit-check-not=omptarget
// DEFINE: %{error} = 2>&1 | FileCheck %s --check-prefix=ERROR --implicit-check-not=omptarget
// RUN: %t afterReset leave %{quiet}
// RUN: %t afterReset release %{quiet}
// RUN: %t afterReset copy %{error}
// RUN: not %t afterReset update %{fatal}
// RUN: not %t afterReset launch %{fatal}
// RUN: %t afterShutdown leave %{quiet}
// RUN: %t afterShutdown release %{quiet}
// RUN: %t afterShutdown copy %{error}
// RUN: not %t afterShutdown update %{fatal}
// RUN: not env OMP_TARGET_OFFLOAD=default %t afterShutdown launch %{fatal}
//
// QUIET: done
// ERROR: omptarget error: {{.*(reset|shut down)}}
// FATAL: omptarget fatal error 1: {{.*(reset|shut down)}}

#include "Driver.h"
#include "Offload.h"

static const char *Action;
static int Mapped = 1;
static int *Allocated;

static void leave(void) {}

static void release(void) {
#pragma omp target exit data map(release : Mapped)
  omp_target_free(Allocated, 0);
}

static void copy(void) {
  int Value;
  EXPECT(omp_target_memcpy(&Value, Allocated, sizeof Value, 0, 0,
                           omp_get_initial_device(), 0) != 0);
}

static void update(void) {
#pragma omp target update from(Mapped)
}

static void launch(void) {
#pragma omp target map(tofrom : Mapped)
  ++Mapped;
}

static void act(void) {
  RUN_SCENARIO(Action, SCENARIO(leave), SCENARIO(release), SCENARIO(copy),
               SCENARIO(update), SCENARIO(launch));
  puts("done");
}

static void useDevice(void) {
#pragma omp target enter data map(to : Mapped)
  Allocated = omp_target_alloc(sizeof *Allocated, 0);
  launch();
  EXPECT_EQ(deviceCopyOf(&Mapped), 2);
}

static void afterReset(void) {
  useDevice();
  resetDriver();
  act();
}

BEFORE_REGISTRATION(startDriverEarly) {
  if (Argc > 1 && strcmp(Argv[1], "afterShutdown") == 0) {
    atexit(act);
    startDriver();
  }
}

static void afterShutdown(void) { useDevice(); }

int main(int Argc, char **Argv) {
  EXPECT_EQ(Argc, 3);
  Action = Argv[2];
  RUN_SCENARIO(Argv[1], SCENARIO(afterReset), SCENARIO(afterShutdown));
}
