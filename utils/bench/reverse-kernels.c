//===- reverse-kernels.c - Reverse offload in kernels that do real work ---===//
//
// What a call costs a kernel that never takes it, and how fast bulk data moves
// while a kernel leaves no room on the GPU.
//
//===----------------------------------------------------------------------===//

#pragma omp requires reverse_offload

#include "device.h"
#include "stamps.h"

#include <unistd.h>

//===--- Calls that are never taken ---------------------------------------===//

// Each loop has two forms. Where one calls the host, the other stores a value.

enum { WithoutCall, WithCall };

typedef struct {
  /// Device addresses.
  double *In, *Out;
  int Length;
  size_t Form;
} LoopTy;

#define PRAGMA(...) _Pragma(#__VA_ARGS__)

#define FOR_EACH_ELEMENT                                                       \
  PRAGMA(omp target teams distribute parallel for is_device_ptr(In, Out))      \
  for (int I = 0; I < Length; ++I)

#define REPORT_TO_HOST                                                         \
  PRAGMA(omp target device(ancestor : 1) map(tofrom : Reported))               \
  require(Reported >= 0, "a kernel met a negative value");

#define REPORT_IN_MEMORY In[I] = Reported;

/// Defines an OperationTy for a LoopTy. Body takes the statement that reports.
#define DEFINE_LOOP(Name, Body)                                                \
  static void Name(void *State, long Count) {                                  \
    LoopTy *Loop = State;                                                      \
    double *In = Loop->In, *Out = Loop->Out;                                   \
    int Length = Loop->Length;                                                 \
    while (Count--)                                                            \
      if (Loop->Form == WithCall) {                                            \
        FOR_EACH_ELEMENT Body(REPORT_TO_HOST)                                  \
      } else {                                                                 \
        FOR_EACH_ELEMENT Body(REPORT_IN_MEMORY)                                \
      }                                                                        \
  }

#define STREAM(Report)                                                         \
  {                                                                            \
    double Reported = In[I];                                                   \
    if (Reported < 0) {                                                        \
      Report                                                                   \
    }                                                                          \
    Out[I] = 1 - Reported;                                                     \
  }
DEFINE_LOOP(runStream, STREAM)

enum { NumRootSteps = 256 };

/// Newton's steps towards the root of a quarter.
#define STEP_TO_ROOT(X) (0.5f * ((X) + 0.25f / (X)))

#define CHECK_AFTER_STEPS(Report)                                              \
  {                                                                            \
    float Reported = (float)In[I];                                             \
    for (int Step = 0; Step < NumRootSteps; ++Step)                            \
      Reported = STEP_TO_ROOT(Reported);                                       \
    if (Reported < 0) {                                                        \
      Report                                                                   \
    }                                                                          \
    Out[I] = Reported;                                                         \
  }
DEFINE_LOOP(runCheckAfterSteps, CHECK_AFTER_STEPS)

#define CHECK_EACH_STEP(Report)                                                \
  {                                                                            \
    float Reported = (float)In[I];                                             \
    for (int Step = 0; Step < NumRootSteps; ++Step) {                          \
      Reported = STEP_TO_ROOT(Reported);                                       \
      if (Reported < 0) {                                                      \
        Report                                                                 \
      }                                                                        \
    }                                                                          \
    Out[I] = Reported;                                                         \
  }
DEFINE_LOOP(runCheckEachStep, CHECK_EACH_STEP)

/// Each of the loops turns a half into a half.
static double measureLoop(OperationTy *Run, int Length, size_t Form) {
  double *In = allocateOnDevice(Length * sizeof(double));
  double *Out = allocateOnDevice(Length * sizeof(double));
  FOR_EACH_ELEMENT {
    In[I] = 0.5;
    Out[I] = 0;
  }
  LoopTy Loop = {In, Out, Length, Form};
  double Time = microsecondsPer(Run, &Loop);

  int NumRight = 0;
#pragma omp target teams distribute parallel for is_device_ptr(Out)            \
    reduction(+ : NumRight)
  for (int I = 0; I < Length; ++I)
    NumRight += Out[I] == 0.5;
  require(NumRight == Length, "a loop gave a wrong result");
  freeOnDevice(In);
  freeOnDevice(Out);
  return Time;
}

static double measureStream(size_t Form) {
  return measureLoop(runStream, 1 << 26, Form);
}
static double measureCheckAfterSteps(size_t Form) {
  return measureLoop(runCheckAfterSteps, 1 << 22, Form);
}
static double measureCheckEachStep(size_t Form) {
  return measureLoop(runCheckEachStep, 1 << 22, Form);
}

//===--- Bulk data from a full GPU ----------------------------------------===//

/// More threads than any GPU runs at once. What room such teams leave over on a
/// multiprocessor is too little for a block of the helper kernel.
enum { NumTeams = 4096, TeamSize = 128 };

typedef struct {
  BulkTy Bulk;
  size_t Direction;
} FullDeviceTy;

/// Returns how many of the stamps arrived.
static long moveBlock(long *Block, long Call, size_t Direction) {
  long Found = 0;
  if (Direction == ToHost) {
    stamp(Block, Call);
#pragma omp target device(ancestor : 1) map(to : Block[0 : BulkWords])         \
    map(from : Found)
    Found = countStamps(Block, Call);
    return Found;
  }
#pragma omp target device(ancestor : 1) map(from : Block[0 : BulkWords])
  stamp(Block, Call);
  return countStamps(Block, Call);
}

/// One thread makes the calls, and all teams stay on the device until then.
/// Returns the rate in GB/s.
static double moveOnFullDevice(void *State) {
  enum { Count = 4 };
  FullDeviceTy *Full = State;
  long *Block = Full->Bulk.Block, First = Full->Bulk.Calls, Found = 0;
  size_t Direction = Full->Direction;
  int IsTaken = 0, IsOver = 0;
  // The last round's helper kernel has to leave, or it would keep its place.
  usleep(5000);
  double Start = now();
#pragma omp target teams distribute parallel for num_teams(NumTeams)           \
    thread_limit(TeamSize) is_device_ptr(Block)                                \
    map(tofrom : Found, IsTaken, IsOver)
  for (int Thread = 0; Thread < NumTeams * TeamSize; ++Thread) {
    if (Thread % TeamSize == 0 &&
        !__atomic_load_n(&IsTaken, __ATOMIC_RELAXED) &&
        !__atomic_exchange_n(&IsTaken, 1, __ATOMIC_RELAXED)) {
      for (long Call = First; Call < First + Count; ++Call)
        Found += moveBlock(Block, Call, Direction);
      __atomic_store_n(&IsOver, 1, __ATOMIC_RELAXED);
    }
    while (Thread % TeamSize == 0 &&
           !__atomic_load_n(&IsOver, __ATOMIC_RELAXED)) {
#ifdef __NVPTX__
      __asm__ volatile("nanosleep.u32 20000;");
#endif
    }
  }
  double Seconds = now() - Start;
  require(Found == Count * NumStamps, "the data did not arrive");
  Full->Bulk.Calls += Count;
  return 1e-9 * Count * BulkBytes / Seconds;
}

static double measureFullDevice(size_t Direction) {
  FullDeviceTy Full = {{allocateOnDevice(BulkBytes), 0}, Direction};
  double Rate = medianOfRounds(moveOnFullDevice, &Full);
  freeOnDevice(Full.Bulk.Block);
  return Rate;
}

static const WorkloadTy Workloads[] = {
    {"stream", "Streaming loop", "us", measureStream, WithoutCall},
    {"stream-call", "Streaming loop, with a call", "us", measureStream,
     WithCall},
    {"after-steps", "Inner loop, then a check", "us", measureCheckAfterSteps,
     WithoutCall},
    {"after-steps-call", "Inner loop, then a check with a call", "us",
     measureCheckAfterSteps, WithCall},
    {"each-step", "Inner loop around a check", "us", measureCheckEachStep,
     WithoutCall},
    {"each-step-call", "Inner loop around a check with a call", "us",
     measureCheckEachStep, WithCall},
    {"full-to-host", "64 MiB to the host, from a full GPU", "GB/s",
     measureFullDevice, ToHost},
    {"full-to-device", "64 MiB to the device, on a full GPU", "GB/s",
     measureFullDevice, ToDevice},
};

int main(int Argc, char **Argv) {
  return runWorkloads(Argc, Argv, requireDevice, Workloads,
                      sizeof Workloads / sizeof *Workloads);
}
