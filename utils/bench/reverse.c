//===- reverse.c - What a call from a kernel to the host costs ------------===//
//
// Everything here goes through `target device(ancestor: 1)`. Every result
// depends on the region having run on the host.
//
//===----------------------------------------------------------------------===//

#pragma omp requires reverse_offload

#include "device.h"
#include "stamps.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

//===--- Round trips ------------------------------------------------------===//

static void callEmptyRegion(void *State, long Count) {
  (void)State;
#pragma omp target
  for (long I = 0; I < Count; ++I) {
#pragma omp target device(ancestor : 1)
    noteArrival();
  }
  require(takeArrivals() == Count, "the host saw a wrong number of calls");
}

static double measureRoundTrip(size_t Unused) {
  (void)Unused;
  return microsecondsPer(callEmptyRegion, NULL);
}

static double measureTail(size_t Unused) {
  (void)Unused;
  return tailMicroseconds(callEmptyRegion, NULL);
}

enum { LineWords = 64 / sizeof(long) };

typedef struct {
  long Words[LineWords];
} LineTy;

static void incrementOnHost(LineTy *Line) {
  for (int I = 0; I < LineWords; ++I)
    Line->Words[I] += omp_is_initial_device();
}

static void callWithLocalLine(void *State, long Count) {
  (void)State;
  LineTy Result;
#pragma omp target map(from : Result)
  {
    LineTy Line = {{0}};
    for (long I = 0; I < Count; ++I) {
#pragma omp target device(ancestor : 1) map(tofrom : Line)
      incrementOnHost(&Line);
    }
    Result = Line;
  }
  for (int I = 0; I < LineWords; ++I)
    require(Result.Words[I] == Count, "the payload missed an increment");
}

static double measureLocalLine(size_t Unused) {
  (void)Unused;
  return microsecondsPer(callWithLocalLine, NULL);
}

typedef struct {
  /// The device address of each line. The table is mapped too.
  LineTy **Addresses;
  size_t NumLines;
  long Calls;
} MappedLinesTy;

static void callWithMappedLines(void *State, long Count) {
  MappedLinesTy *Lines = State;
  LineTy **Addresses = Lines->Addresses;
  size_t NumLines = Lines->NumLines;
  long First = Lines->Calls;
#pragma omp target
  for (long I = First; I < First + Count; ++I) {
    // A large prime stride keeps one look-up from warming the next.
    LineTy *Line = Addresses[I * 7919 % NumLines];
#pragma omp target device(ancestor : 1) map(always, tofrom : Line[0 : 1])
    incrementOnHost(Line);
  }
  Lines->Calls += Count;
}

static double measureMappedLines(size_t NumLines) {
  LineTy *Lines = allocate(NumLines * sizeof(LineTy));
  LineTy **Addresses = allocate(NumLines * sizeof(LineTy *));
  for (size_t I = 0; I < NumLines; ++I) {
#pragma omp target enter data map(alloc : Lines[I : 1])
    Addresses[I] = omp_get_mapped_ptr(&Lines[I], omp_get_default_device());
  }

  MappedLinesTy State = {Addresses, NumLines, 0};
  double Time;
#pragma omp target data map(to : Addresses[0 : NumLines])
  {
    // One kernel is much quicker than a copy for each line.
#pragma omp target teams distribute parallel for
    for (size_t I = 0; I < NumLines; ++I)
      *Addresses[I] = (LineTy){{0}};
    Time = microsecondsPer(callWithMappedLines, &State);
  }

  long Increments = 0;
  for (size_t I = 0; I < NumLines; ++I) {
    Increments += Lines[I].Words[LineWords - 1];
#pragma omp target exit data map(release : Lines[I : 1])
  }
  require(Increments == State.Calls, "a call missed the original host object");
  free(Addresses);
  free(Lines);
  return Time;
}

//===--- Throughput -------------------------------------------------------===//

/// Enough threads for a team on each SM of the largest GPUs.
enum { CrowdSize = 32768 };

static void callFromCrowd(void *State, long Count) {
  (void)State;
  long Right = 0;
#pragma omp target teams distribute parallel for reduction(+ : Right)
  for (long Caller = 0; Caller < CrowdSize; ++Caller) {
    long Value = Caller;
    for (long I = 0; I < Count; ++I) {
#pragma omp target device(ancestor : 1) map(tofrom : Value)
      Value += omp_is_initial_device();
    }
    Right += Value == Caller + Count;
  }
  require(Right == CrowdSize, "a caller got a wrong reply");
}

static double measureCrowd(size_t Unused) {
  (void)Unused;
  return CrowdSize / microsecondsPer(callFromCrowd, NULL);
}

static void sendToHost(void *State, long Count) {
  BulkTy *Bulk = State;
  long *Block = Bulk->Block, First = Bulk->Calls;
#pragma omp target is_device_ptr(Block)
  for (long Call = First; Call < First + Count; ++Call) {
    stamp(Block, Call);
#pragma omp target device(ancestor : 1) map(always, to : Block[0 : BulkWords])
    if (countStamps(Block, Call) == NumStamps)
      noteArrival();
  }
  require(takeArrivals() == Count, "the data did not reach the host");
  Bulk->Calls += Count;
}

static void fetchFromHost(void *State, long Count) {
  BulkTy *Bulk = State;
  long *Block = Bulk->Block, First = Bulk->Calls, Found = 0;
#pragma omp target is_device_ptr(Block) map(tofrom : Found)
  for (long Call = First; Call < First + Count; ++Call) {
#pragma omp target device(ancestor : 1) map(always, from : Block[0 : BulkWords])
    {
      stamp(Block, Call);
      noteArrival();
    }
    Found += countStamps(Block, Call);
  }
  require(takeArrivals() == Count && Found == Count * NumStamps,
          "the data did not reach the device");
  Bulk->Calls += Count;
}

static double measureBulk(long *Block, size_t Direction) {
  BulkTy Bulk = {Block, 0};
  return gigabytesPerSecond(Direction == ToHost ? sendToHost : fetchFromHost,
                            &Bulk, BulkBytes);
}

static double measureMappedBulk(size_t Direction) {
  long *Block = allocate(BulkBytes);
  // Untouched pages would all be the kernel's one zero page, always in cache.
  for (long I = 0; I < BulkWords; ++I)
    Block[I] = -1;
  double Rate;
#pragma omp target data map(alloc : Block[0 : BulkWords]) use_device_ptr(Block)
  Rate = measureBulk(Block, Direction);
  require(Block[BulkWords - 1] > 0, "the calls missed the original object");
  free(Block);
  return Rate;
}

static double measureUnmappedBulk(size_t Direction) {
  long *Block = allocateOnDevice(BulkBytes);
  double Rate = measureBulk(Block, Direction);
  freeOnDevice(Block);
  return Rate;
}

//===--- The cost of being ready ------------------------------------------===//

/// Runs a kernel that is silent for \p Seconds and then, if \p ThenCall, makes
/// one call. Returns how long the call took.
static double runQuietKernel(double Seconds, bool ThenCall) {
  double CallSeconds = 0;
#pragma omp target map(from : CallSeconds)
  {
    double End = omp_get_wtime() + Seconds, Start;
    do
      Start = omp_get_wtime();
    while (Start < End);
    if (ThenCall) {
#pragma omp target device(ancestor : 1)
      noteArrival();
    }
    CallSeconds = omp_get_wtime() - Start;
  }
  require(takeArrivals() == ThenCall, "the host saw a wrong number of calls");
  return CallSeconds;
}

static void launchWithoutCalling(void *State, long Count) {
  for (long I = 0; I < Count; ++I)
    callEmptyRegion(State, 0);
}

static double measureReadyLaunch(size_t Unused) {
  (void)Unused;
  return microsecondsPer(launchWithoutCalling, NULL);
}

static double timeCallAfterQuiet(void *State) {
  (void)State;
  return runQuietKernel(1, true) * 1e6;
}

static double measureFirstCall(size_t Unused) {
  (void)Unused;
  callEmptyRegion(NULL, 1);
  return medianOfRounds(timeCallAfterQuiet, NULL);
}

enum { WhileIdle, DuringKernel };

static double sampleProcessLoad(void *State) {
  const double Seconds = 0.5;
  double Start = omp_get_wtime();
  clock_t Ticks = clock();
  if (*(size_t *)State == DuringKernel)
    runQuietKernel(Seconds, false);
  else
    usleep((useconds_t)(Seconds * 1e6));
  double Busy = (double)(clock() - Ticks) / CLOCKS_PER_SEC;
  return 100 * Busy / (omp_get_wtime() - Start);
}

static double measureLoad(size_t When) {
  callEmptyRegion(NULL, 1);
  return medianOfRounds(sampleProcessLoad, &When);
}

static const WorkloadTy Workloads[] = {
    {"call", "Empty round trip", "us", measureRoundTrip, 0},
    {"call-p99", "Empty round trip, p99", "us", measureTail, 0},
    {"call-64", "Round trip with 64 B `tofrom`", "us", measureLocalLine, 0},
    {"crowd", "All SMs calling, 8 B each way", "million calls/s", measureCrowd,
     0},
    {"bulk-to-host", "64 MiB to the host, mapped, `always`", "GB/s",
     measureMappedBulk, ToHost},
    {"bulk-to-device", "64 MiB to the device, mapped, `always`", "GB/s",
     measureMappedBulk, ToDevice},
    {"bulk-unmapped-to-host", "64 MiB to the host, unmapped", "GB/s",
     measureUnmappedBulk, ToHost},
    {"bulk-unmapped-to-device", "64 MiB to the device, unmapped", "GB/s",
     measureUnmappedBulk, ToDevice},
    {"launch", "Empty target region in an image with reverse offload", "us",
     measureEmptyRegion, 0},
    {"launch-ready", "Target region that could call, but does not", "us",
     measureReadyLaunch, 0},
    {"first-call", "First call after a quiet second", "us", measureFirstCall,
     0},
    {"load-kernel", "Process CPU time during a kernel that makes no calls",
     "% of a core", measureLoad, DuringKernel},
    {"load-idle", "Process CPU time with no kernel running", "% of a core",
     measureLoad, WhileIdle},
    {"mappings-1", "Round trip with 64 mapped bytes, 1 such mapping", "us",
     measureMappedLines, 1},
    {"mappings-100k", "Round trip with 64 mapped bytes, 100,000 such mappings",
     "us", measureMappedLines, 100000},
};

static void start(void) {
  // libomp applies OMP_PROC_BIND only when asked about places or threads. Ask
  // first, so that any thread the runtime starts inherits the narrow mask.
  omp_get_place_num();
  requireDevice();
}

int main(int Argc, char **Argv) {
  return runWorkloads(Argc, Argv, start, Workloads,
                      sizeof Workloads / sizeof *Workloads);
}
