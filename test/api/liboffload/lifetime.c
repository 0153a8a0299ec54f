// liboffload at the start and the end of a process, and in a forked child.
//
// RUN: %host-cc %s %liboffload -o %t
// RUN: %t useAtExit | FileCheck %s
// CHECK:      constructor works
// CHECK-NEXT: exit handler works
// CHECK-NEXT: destructor works
//
// RUN: %t leaveEverything
// RUN: %t shutDownUnderThreads
// RUN: %t forkAfterUse
// RUN: %t forkBeforeUse
// RUN: %if cuda %{ %t outliveDriver | grep 'released quietly' %}
// RUN: %if cuda %{ %t outliveContext | grep 'released quietly' %}
// RUN: %if double %{ %t releaseAtShutDown %}

#include "Driver.h"
#include "Inputs/Fixture.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static long *OnDevice;

static void startWithMemory(void) {
  start();
  OnDevice = allocate(OL_ALLOC_TYPE_DEVICE, 8);
}

static void work(const char *Where) {
  startWithMemory();
  long Answer = 42;
  OK(olMemFill(Queue, OnDevice, 8, &Answer, 8));
  OK(olSyncQueue(Queue));
  EXPECT_EQ(readWord(OnDevice), 42);
  OK(olShutDown());
  printf("%s works\n", Where);
}

static bool WorksAtExit;
static void workInHandler(void) { work("exit handler"); }

// The handler is older than the driver, as a static object's destructor is.
__attribute__((constructor)) static void construct(int Argc, char **Argv) {
  WorksAtExit = strcmp(Argv[1], "useAtExit") == 0;
  if (!WorksAtExit)
    return;
  atexit(workInHandler);
  work("constructor");
}

__attribute__((destructor)) static void destroy(void) {
  if (WorksAtExit)
    work("destructor");
}

static void useAtExit(void) {}

static void leaveEverything(void) {
  startWithMemory();
  OK(olMemFill(Queue, OnDevice, 1, "x", 8));
  createEvent(Queue);
}

static void *fillUntilShutDown(void *HasBegun) {
  ol_result_t Result;
  while (!(Result = olMemFill(Queue, OnDevice, 1, "x", 8)) &&
         !(Result = olSyncQueue(Queue)))
    raiseFlag(HasBegun);
  FAILS(UNINITIALIZED, Result);
  return NULL;
}

static void shutDownUnderThreads(void) {
  for (int Round = 0; Round < 20; ++Round) {
    startWithMemory();
    long HasBegun = 0;
    pthread_t Thread;
    EXPECT_EQ(pthread_create(&Thread, NULL, fillUntilShutDown, &HasBegun), 0);
    awaitFlag(&HasBegun);
    OK(olShutDown());
    EXPECT_EQ(pthread_join(Thread, NULL), 0);
  }
}

static void inChild(void (*Body)(void)) {
  pid_t Child = fork();
  if (Child == 0) {
    Body();
    exit(0);
  }
  int Status = -1;
  EXPECT_EQ(waitpid(Child, &Status, 0), Child);
  EXPECT_EQ(Status, 0);
}

static void expectRefusals(void) {
  EXPECT(says(olSyncQueue(Queue), "forked after its parent used a device"));
  FAILS(BACKEND_FAILURE, olInit());
  FAILS(BACKEND_FAILURE, olShutDown());
}

static void forkAfterUse(void) {
  startWithMemory();
  inChild(expectRefusals);
  work("parent");
}

static void workInChild(void) { work("child"); }

static void forkBeforeUse(void) {
  OK(olInit());
  EXPECT(!isDriverLoaded());
  inChild(workInChild);
}

static ol_event_handle_t Event;
static long Registered[512];
static const char *Cause;

static void holdEverything(void) {
  startWithMemory();
  void *Pinned;
  OK(olMemRegister(Device, Registered, sizeof Registered, 0, &Pinned));
  OK(olMemFill(Queue, OnDevice, 1, "x", 8));
  Event = createEvent(Queue);
}

static void releaseWithoutDevice(void) {
  OK(olMemUnregister(Device, Registered));
  long Value;
  void *More;
  EXPECT(says(olSyncEvent(Event), Cause));
  EXPECT(says(olSyncQueue(Queue), Cause));
  EXPECT(says(olMemcpy(NULL, &Value, Host, OnDevice, Device, 8), Cause));
  EXPECT(says(olMemAlloc(Device, OL_ALLOC_TYPE_DEVICE, 8, &More), Cause));
  OK(olDestroyEvent(Event));
  OK(olMemFree(OnDevice));
  OK(olDestroyQueue(Queue));
  OK(olShutDown());
  OK(olInit());
  EXPECT(says(olCreateQueue(Device, &Queue), Cause));
  OK(olShutDown());
  puts("released quietly");
}

static void outliveDriver(void) {
  Cause = "the CUDA driver has shut down";
  atexit(releaseWithoutDevice);
  startDriver();
  holdEverything();
}

static void outliveContext(void) {
  Cause = "the CUDA context was reset";
  holdEverything();
  resetDriver();
  releaseWithoutDevice();
}

/// Pools keep what a round gives back, so a leak shows as growth in each round.
static void releaseAtShutDown(void) {
  enum { NumRounds = 10 };
  int64_t FirstEvents = 0;
  for (int Round = 0; Round < NumRounds; ++Round) {
    holdEverything();
    allocate(OL_ALLOC_TYPE_DEVICE, 100UL * MiB);
    EXPECT(olMemcpy(NULL, Registered, Host, (void *)4096, Device, 8));
    OK(olShutDown());
    EXPECT_EQ(tally("live-registered-bytes"), 0);
    if (Round == 0)
      FirstEvents = tally("live-events");
  }
  EXPECT(tally("live-device-bytes") < 200L * MiB);
  EXPECT_EQ(tally("live-streams"), 2);
  EXPECT_EQ(tally("live-events"), FirstEvents);
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(useAtExit), SCENARIO(leaveEverything),
               SCENARIO(shutDownUnderThreads), SCENARIO(forkAfterUse),
               SCENARIO(forkBeforeUse), SCENARIO(outliveDriver),
               SCENARIO(outliveContext), SCENARIO(releaseAtShutDown));
}
