// Every call arrives exactly once when there are more callers than slots, or
// more teams than the device can hold at a time.
//
// RUN: %cc %s -o %t
// RUN: %t moreCallersThanSlots
// RUN: %t moreTeamsThanFit
// RUN: env BACKHAUL_REVERSE_WORKERS=2 %t moreCallersThanSlots
// RUN: env BACKHAUL_REVERSE_THREAD=launcher %t moreCallersThanSlots
// RUN: env BACKHAUL_REVERSE_TRANSPORT=copy %t moreCallersThanSlots
// RUN: env BACKHAUL_REVERSE_TRANSPORT=copy %t moreTeamsThanFit

#pragma omp requires reverse_offload

#include "Inputs/Calls.h"

enum { NumSlots = 256 };

static atomic_int *Arrivals;

static long answer(long Caller) {
  waitAtGate();
  ++Arrivals[Caller];
  return Caller * 3 + 1;
}

static bool getsRightAnswer(long Caller) {
  long Value = Caller;
#pragma omp target device(ancestor : 1) map(tofrom : Value)
  Value = answer(Value);
  return Value == Caller * 3 + 1;
}

/// Keeps the first calls in their slots while the other callers pile up.
static void *openGateLater(void *Unused) {
  AWAIT(CallsAtGate > 0);
  napMilliseconds(100);
  GateIsOpen = true;
  return Unused;
}

static void callFromGrid(int Teams, int Threads) {
  long Callers = (long)Teams * Threads, Right = 0;
  Arrivals = calloc(Callers, sizeof *Arrivals);
  pthread_t Gatekeeper = startThread(openGateLater, NULL);
  if (Teams == 1) {
    // The CPU device would cap the threads of a team at the number of cores.
#pragma omp target parallel num_threads(Threads) reduction(+ : Right)
    Right += getsRightAnswer(omp_get_thread_num());
  } else {
#pragma omp target teams distribute parallel for num_teams(Teams)              \
    thread_limit(Threads) reduction(+ : Right)
    for (long Caller = 0; Caller < Callers; ++Caller)
      Right += getsRightAnswer(Caller);
  }
  joinThread(Gatekeeper);

  EXPECT_EQ(Right, Callers);
  for (long Caller = 0; Caller < Callers; ++Caller)
    EXPECT_EQ(Arrivals[Caller], 1);
  free(Arrivals);
}

static void moreCallersThanSlots(void) {
  if (isGpu())
    callFromGrid(NumSlots, 4 * warpSize());
  else
    callFromGrid(1, NumSlots + 44);
}

static void moreTeamsThanFit(void) {
  if (isGpu())
    callFromGrid(20000, warpSize());
  else
    callFromGrid(2, 500);
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(moreCallersThanSlots),
               SCENARIO(moreTeamsThanFit));
  return 0;
}
