//===- regions.c - Regions with large arguments or long runs --------------===//

#include "../device.h"

#include <stdlib.h>
#include <time.h>

//===--- Firstprivate aggregates ------------------------------------------===//

/// The clause needs the size in the type.
#define DEFINE_PASS(Name, Bytes)                                               \
  static void Name(void *State, long Count) {                                  \
    enum { Length = (Bytes) / sizeof(long) };                                  \
    struct {                                                                   \
      long Words[Length];                                                      \
    } Block = {{0}};                                                           \
    long *Total = State;                                                       \
    for (long I = 1; I <= Count; ++I) {                                        \
      Block.Words[0] = I;                                                      \
      Block.Words[Length - 1] = I + 1;                                         \
      _Pragma("omp target firstprivate(Block) is_device_ptr(Total)")           \
          Total[0] = (I > 1 ? Total[0] : 0) + Block.Words[0] +                 \
                     Block.Words[Length - 1];                                  \
    }                                                                          \
    LastCount = Count;                                                         \
  }

static long LastCount;

DEFINE_PASS(passSmall, 256)
DEFINE_PASS(passLarge, 64 * KiB)

static double measureFirstprivate(size_t IsLarge) {
  long *Total = allocateOnDevice(sizeof *Total), Result = 0;
  double Time = microsecondsPer(IsLarge ? passLarge : passSmall, Total);
  omp_target_memcpy(&Result, Total, sizeof Result, 0, 0,
                    omp_get_initial_device(), omp_get_default_device());
  require(Result == LastCount * (LastCount + 2), "a region got stale values");
  freeOnDevice(Total);
  return Time;
}

//===--- Waiting ----------------------------------------------------------===//

/// This counts iterations instead of reading a clock, so it always ends.
static double secondsToCount(long Steps) {
  long Reached = 0;
  double Start = now();
#pragma omp target map(from : Reached)
  {
    volatile long Counter = 0;
    for (long I = 0; I < Steps; ++I)
      Counter = Counter + 1;
    Reached = Counter;
  }
  require(Reached == Steps, "the long kernel miscounted");
  return now() - Start;
}

static double processorMillisecondsPerSecond(void *State) {
  clock_t Start = clock();
  double Seconds = secondsToCount(*(long *)State);
  return 1e3 * (double)(clock() - Start) / CLOCKS_PER_SEC / Seconds;
}

static double measureWaiting(size_t Unused) {
  (void)Unused;
  long Steps = 1 << 16;
  double Seconds;
  secondsToCount(1);
  do
    Seconds = secondsToCount(Steps *= 2);
  while (Seconds < 0.03 && Steps < 1L << 32);
  Steps = (long)((double)Steps / Seconds);
  return medianOfRounds(processorMillisecondsPerSecond, &Steps);
}

//===--- Mappers ----------------------------------------------------------===//

// GCC 12 does not support `declare mapper`.
#ifdef __clang__
enum { NumRecords = 10000, RecordLength = 8 };

typedef struct {
  long Length;
  long *Data;
} RecordTy;
#pragma omp declare mapper(RecordTy Record)                                    \
    map(Record, Record.Data[0 : Record.Length])

/// This array is static, because LLVM 19 never unmaps it.
static RecordTy Records[NumRecords];

static void mapRecords(void *State, long Count) {
  RecordTy *All = Records;
  for (long Repeat = 0; Repeat < Count; ++Repeat) {
#pragma omp target teams distribute parallel for map(                          \
        tofrom : All[0 : NumRecords])
    for (long I = 0; I < NumRecords; ++I)
      All[I].Data[All[I].Length - 1] += I;
  }
  *(long *)State += Count;
}

static double measureMapper(size_t Unused) {
  (void)Unused;
  long Regions = 0;
  for (long I = 0; I < NumRecords; ++I)
    Records[I] = (RecordTy){RecordLength, allocate(sizeof(long[RecordLength]))};
  double Time = microsecondsPer(mapRecords, &Regions);
  for (long I = 0; I < NumRecords; ++I) {
    require(Records[I].Data[RecordLength - 1] == I * Regions,
            "the mapper lost data");
    free(Records[I].Data);
  }
  return Time;
}
#endif

static const WorkloadTy Workloads[] = {
    {"firstprivate-256", "Region with a `firstprivate` struct of 256 B", "us",
     measureFirstprivate, false},
    {"firstprivate-64k", "Region with a `firstprivate` struct of 64 KiB", "us",
     measureFirstprivate, true},
    {"waiting", "Processor time while a kernel runs for a second", "ms",
     measureWaiting, 0},
#ifdef __clang__
    {"mapper", "Mapper over 10,000 structs with 64 B each", "us", measureMapper,
     0},
#endif
};

int main(int Argc, char **Argv) {
  return runWorkloads(Argc, Argv, requireDevice, Workloads,
                      sizeof Workloads / sizeof *Workloads);
}
