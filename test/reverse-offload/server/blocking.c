// A host function that blocks holds up its own warp and nothing else, and the
// settings decide which threads run host functions.
//
// RUN: %cc %s -o %t
// RUN: %t otherThreadsGoOn
// RUN: %t otherWarpsGoOn
// RUN: %t workersGrow
// RUN: env BACKHAUL_REVERSE_WORKERS=1 %t workersStopAtLimit
// RUN: env BACKHAUL_REVERSE_WORKERS=3 %t workersStopAtLimit
// RUN: env BACKHAUL_REVERSE_THREAD=server %t serverRunsCalls
// RUN: env BACKHAUL_REVERSE_THREAD=launcher %t launcherRunsCalls
//
// RUN: env BACKHAUL_REVERSE_TRANSPORT=copy %t otherThreadsGoOn
// RUN: env BACKHAUL_REVERSE_TRANSPORT=copy %t otherWarpsGoOn
// RUN: env BACKHAUL_REVERSE_TRANSPORT=copy %t workersGrow
// RUN: env BACKHAUL_REVERSE_TRANSPORT=copy BACKHAUL_REVERSE_THREAD=launcher \
// RUN:   %t launcherRunsCalls

#pragma omp requires reverse_offload

#include "Inputs/Calls.h"

enum { NumWarps = 8 };

static void mapLaunchAndFree(int Device) {
  // Large enough that no pool of small blocks would hide a real free.
  const size_t Size = 48 << 20;
  char *Data = calloc(Size, 1);
#pragma omp target device(Device) map(tofrom : Data[0 : Size])
  Data[Size - 1] = (char)!omp_is_initial_device();
  EXPECT_EQ(Data[Size - 1], 1);
  free(Data);

  void *Block = omp_target_alloc(8 * Size, Device);
  EXPECT(Block);
  omp_target_free(Block, Device);
}

static void useEveryDevice(void) {
  mapLaunchAndFree(omp_get_default_device());
  for (int Device = 0; Device < omp_get_num_devices(); ++Device)
    makeCalls(Device, 20);
}

static void otherThreadsGoOn(void) { whileKernelWaits(useEveryDevice); }

/// Called with the number of the warp.
static void (*HostFunction)(int);

static void dispatch(int Warp) { HostFunction(Warp); }

/// One lane of each warp calls HostFunction: warp 0 once, the others
/// \p Repeats times.
static void callFromWarps(int Repeats) {
  int Lanes = warpSize(), Threads = NumWarps * Lanes, Started = 0;
#pragma omp target parallel num_threads(Threads) map(from : Started)
  {
    int Thread = omp_get_thread_num(), Warp = Thread / Lanes;
    if (Thread == 0)
      Started = omp_get_num_threads();
    for (int I = 0; Thread % Lanes == 0 && I < (Warp ? Repeats : 1); ++I) {
#pragma omp target device(ancestor : 1) firstprivate(Warp)
      dispatch(Warp);
    }
  }
  EXPECT_EQ(Started, Threads);
}

enum { CallsPerWarp = 20 };
static atomic_int Finished;

static void firstWaitsForOthers(int Warp) {
  if (Warp == 0) {
    ++CallsAtGate;
    AWAIT(Finished == (NumWarps - 1) * CallsPerWarp);
  } else {
    AWAIT(CallsAtGate == 1);
  }
  ++Finished;
}

static void otherWarpsGoOn(void) {
  HostFunction = firstWaitsForOthers;
  callFromWarps(CallsPerWarp);
  EXPECT_EQ(Finished, (NumWarps - 1) * CallsPerWarp + 1);
}

static int Quorum;
static atomic_int Running;

/// Waits until Quorum calls have run at once, and checks that no more do.
static void meet(int Warp) {
  (void)Warp;
  EXPECT(++Running <= Quorum);
  ++CallsAtGate;
  AWAIT(CallsAtGate >= Quorum);
  // Time for a worker too many to show up.
  napMilliseconds(20);
  --Running;
  ++Finished;
}

static void runWithQuorum(int Count) {
  Quorum = Count;
  HostFunction = meet;
  callFromWarps(1);
  EXPECT_EQ(Finished, NumWarps);
}

static void workersGrow(void) { runWithQuorum(NumWarps); }

static void workersStopAtLimit(void) {
  runWithQuorum(toInt(getenv("BACKHAUL_REVERSE_WORKERS")));
}

static _Thread_local int CallsOnThisThread;

static void countOnThread(int Warp) {
  (void)Warp;
  ++CallsOnThisThread;
  ++Finished;
}

static void serverRunsCalls(void) {
  HostFunction = countOnThread;
  callFromWarps(1);
  EXPECT_EQ(Finished, NumWarps);
  EXPECT_EQ(CallsOnThisThread, 0);
}

static void *launchAndCount(void *Repeats) {
  callFromWarps(*(int *)Repeats);
  EXPECT_EQ(CallsOnThisThread, (NumWarps - 1) * *(int *)Repeats + 1);
  return NULL;
}

/// Two launchers, each of which must get its own kernel's calls and no others.
static void launcherRunsCalls(void) {
  HostFunction = countOnThread;
  int Own = 30, Others = 47;
  pthread_t Other = startThread(launchAndCount, &Others);
  launchAndCount(&Own);
  joinThread(Other);
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(otherThreadsGoOn),
               SCENARIO(otherWarpsGoOn), SCENARIO(workersGrow),
               SCENARIO(workersStopAtLimit), SCENARIO(serverRunsCalls),
               SCENARIO(launcherRunsCalls));
  return 0;
}
