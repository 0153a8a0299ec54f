// A child of fork() can always exit or exec. It can offload if its parent has
// not used a device yet; otherwise it gets a clear error.
//
// RUN: %cc %s -o %t
//
// A forked child's leak check would miss the parent's threads.
// RUN: export LSAN_OPTIONS=detect_leaks=0
// RUN: %t beforeFirstUse 2>&1 | not grep .
// RUN: %t whileLaunching 2>&1 | not grep .
// RUN: %t afterUse 2>&1 | FileCheck %s --implicit-check-not=omptarget
//
// CHECK: omptarget fatal error 1: {{.*}}fork

#include "Offload.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static char *Program;
static atomic_bool Started, Stop;

static int statusOfChild(void (*Body)(void)) {
  pid_t Child = fork();
  EXPECT(Child >= 0);
  if (Child == 0) {
    alarm(30);
    Body();
    exit(0);
  }
  int Status;
  EXPECT_EQ(waitpid(Child, &Status, 0), Child);
  EXPECT(WIFEXITED(Status));
  return WEXITSTATUS(Status);
}

static void offload(void) { EXPECT(runsOnDevice()); }
static void justExit(void) { exit(7); }

static void execAndOffload(void) {
  execl(Program, Program, "offload", NULL);
  abort();
}

static void beforeFirstUse(void) {
  EXPECT_EQ(statusOfChild(offload), 0);
  offload();
}

static void *launch(void *Unused) {
  for (; !Stop; Started = true)
    offload();
  return Unused;
}

static void whileLaunching(void) {
  pthread_t Launcher;
  EXPECT_EQ(pthread_create(&Launcher, NULL, launch, NULL), 0);
  while (!Started)
    usleep(1000);
  for (int I = 0; I < 20; ++I)
    EXPECT_EQ(statusOfChild(justExit), 7);
  EXPECT_EQ(statusOfChild(execAndOffload), 0);
  Stop = true;
  pthread_join(Launcher, NULL);
}

static void afterUse(void) {
  // libomp's destructor would wait for the helper threads that this starts.
#pragma omp target nowait
  {
  }
#pragma omp taskwait
  int X = 7;
#pragma omp target data map(to : X)
  {
    offload();
    EXPECT_EQ(statusOfChild(offload), 1);
    EXPECT_EQ(statusOfChild(justExit), 7);
    EXPECT_EQ(deviceCopyOf(&X), 7);
    offload();
  }
}

int main(int Argc, char **Argv) {
  Program = Argv[0];
  RUN_SCENARIO(Argv[1], SCENARIO(offload), SCENARIO(beforeFirstUse),
               SCENARIO(whileLaunching), SCENARIO(afterUse));
}
