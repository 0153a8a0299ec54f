// A crash in a kernel on the CPU device is a device fault, whichever thread
// runs it. A crash in host code is left to the program.
//
// REQUIRES: cpu
// The sanitizers have signal handlers and stacks of their own.
// UNSUPPORTED: asan, tsan
// RUN: %cc %s -o %t
// RUN: ulimit -s 8192
// RUN: not %t badAddress 2>&1 | FileCheck %s -DSIGNAL=SIGSEGV
// RUN: not %t failedAssertion 2>&1 | FileCheck %s -DSIGNAL=SIGABRT
// RUN: not %t stackOverflow 2>&1 | FileCheck %s -DSIGNAL=SIGSEGV
// RUN: not %t inTeamMember 2>&1 | FileCheck %s -DSIGNAL=SIGSEGV
// RUN: not %t inExitHandler 2>&1 | FileCheck %s -DSIGNAL=SIGSEGV
// RUN: %t inHostCode 2>&1 | count 0
//
// libomp has ended by then, so this image must do without it.
// RUN: %cc -DSERIAL %s -o %t.serial
// RUN: not %t.serial afterShutdown 2>&1 | FileCheck %s -DSIGNAL=SIGSEGV
//
// CHECK: omptarget fatal error 1: device 0: a kernel faulted: {{.*}}([[SIGNAL]]); {{.*}}run under gdb{{.*}}; in flight: {{.*}}misbehave
// CHECK-NOT: omptarget

#include "Offload.h"

#include <assert.h>
#include <signal.h>
#include <unistd.h>

enum Fault { Address, Assertion, Stack, Member };

static void crash(void) { *(volatile int *)0x10 = 1; }

__attribute__((noinline)) static int descend(int Depth) {
  volatile int Frame[256];
  Frame[Depth % 256] = Depth;
  return Depth == 0 ? 0 : descend(Depth - 1) ^ Frame[Depth % 256];
}

static void misbehave(enum Fault Kind) {
  int Result;
#pragma omp target map(from : Result)
  {
    assert(Kind != Assertion);
    if (Kind == Address)
      crash();
    Result = descend(Kind == Stack ? 1 << 20 : 0);
#ifndef SERIAL
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1)
      crash();
#endif
  }
}

static void badAddress(void) { misbehave(Address); }
static void failedAssertion(void) { misbehave(Assertion); }
static void stackOverflow(void) { misbehave(Stack); }
static void inTeamMember(void) { misbehave(Member); }
static void inExitHandler(void) { atexit(badAddress); }

int __cxa_atexit(void (*)(void *), void *Argument, void *Owner); // NOLINT

static bool FaultsAfterShutdown;
static void faultLate(void *Unused) { badAddress(); }

/// This handler is older than the one that shuts the runtime down.
__attribute__((destructor)) static void arrangeLateFault(void) {
  if (FaultsAfterShutdown)
    __cxa_atexit(faultLate, NULL, NULL);
}

static void afterShutdown(void) {
  EXPECT(runsOnDevice());
  FaultsAfterShutdown = true;
}

static void succeed(int Signal) { _exit(0); }

static void inHostCode(void) {
  signal(SIGSEGV, succeed);
  EXPECT(runsOnDevice());
  crash();
  abort();
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(badAddress), SCENARIO(failedAssertion),
               SCENARIO(stackOverflow), SCENARIO(inTeamMember),
               SCENARIO(inExitHandler), SCENARIO(afterShutdown),
               SCENARIO(inHostCode));
}
