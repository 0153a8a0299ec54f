// exit() keeps the program's status and buffered output, and adds none,
// whatever the devices and the other threads are doing.
//
// RUN: %cc %s -o %t
// DEFINE: %{check} = 2>&1 || echo "status $?") | FileCheck %s --match-full-lines --implicit-check-not={{.}}
// RUN: (%t withDataMapped %{check}
// RUN: (%t withTasksPending %{check}
// RUN: (%t withTasksNotStarted %{check}
// RUN: (%t withThreadsOffloading %{check}
// RUN: (%t whileTheDeviceStarts %{check}
// RUN: (%t fromAnotherThread %{check}
//
// CHECK:      buffered
// CHECK-NEXT: status 7

#include "Gate.h"

#include <pthread.h>
#include <stdatomic.h>

enum { Status = 7 };
static int Results[64];
static atomic_int Launches;

/// Keeps the process alive for a while after the exit handlers.
__attribute__((destructor)) static void slowCleanUp(void) { usleep(20000); }

static void withDataMapped(void) {
#pragma omp target enter data map(to : Results)
  EXPECT(omp_target_alloc(1 << 20, 0));
}

static void withTasksNotStarted(void) {
  for (int I = 0; I < COUNT_OF(Results); ++I) {
#pragma omp target nowait map(from : Results[I : 1])                           \
    depend(inout : Results[I % 16])
    for (Results[I] = 0; Results[I] < 20; ++Results[I])
      nap();
  }
}

static void withTasksPending(void) {
  EXPECT(runsOnDevice());
  withTasksNotStarted();
  usleep(5000);
}

static void *launchForEver(void *Unused) {
  for (;; ++Launches)
    EXPECT(runsOnDevice());
  return Unused;
}

static void startThread(void *(*Function)(void *)) {
  pthread_t Thread;
  EXPECT_EQ(pthread_create(&Thread, NULL, Function, NULL), 0);
  pthread_detach(Thread);
}

static void whileTheDeviceStarts(void) {
  for (int I = 0; I < 3; ++I)
    startThread(launchForEver);
}

static void awaitLaunches(void) {
  while (Launches < 200)
    nap();
}

static void withThreadsOffloading(void) {
  whileTheDeviceStarts();
  awaitLaunches();
}

static void *exitLater(void *Unused) {
  awaitLaunches();
  exit(Status);
  return Unused;
}

static void fromAnotherThread(void) {
  startThread(exitLater);
  launchForEver(NULL);
}

int main(int Argc, char **Argv) {
  puts("buffered");
  RUN_SCENARIO(Argv[1], SCENARIO(withDataMapped), SCENARIO(withTasksPending),
               SCENARIO(withTasksNotStarted), SCENARIO(withThreadsOffloading),
               SCENARIO(whileTheDeviceStarts), SCENARIO(fromAnotherThread));
  exit(Status);
}
