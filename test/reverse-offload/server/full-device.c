// Bulk data arrives whole while a kernel leaves no room for the helper kernel.
//
// REQUIRES: cuda
// RUN: %cc %s -o %t
// RUN: env CUDA_DOUBLE_FULL=1 %t
// RUN: %cc %s -O0 -o %t.O0
// RUN: env CUDA_DOUBLE_FULL=1 %t.O0
// RUN: %cc %s -foffload-lto -o %t.lto
// RUN: env CUDA_DOUBLE_FULL=1 %t.lto
//
// Shared memory that the program has asked for is not taken for a loan, even if
// it has a loan's size.
// RUN: env CUDA_DOUBLE_FULL=1 LIBOMPTARGET_SHARED_MEMORY_SIZE=4113 %t 4113
//
// The copy engine is late.
// RUN: %if double %{ env CUDA_DOUBLE_DELAY_US=6000 LIBOMPTARGET_DEBUG=1 \
// RUN:   %t 2>&1 | FileCheck %s %}
// CHECK: The copy engine is late

#pragma omp requires reverse_offload

#include "Inputs/Calls.h"
#include "Offload.h"

typedef unsigned char ByteTy;

/// Two callers share a team, and so its loan. With the third there are more
/// than bulk jobs.
enum { NumCallers = 3, TeamSize = 256, Guard = 37, Stride = 10 << 20 };

static size_t sizeOf(size_t Caller) {
  return Caller == 0 ? (9 << 20) + 5 : Caller == 1 ? (4 << 20) + 16 : 70001;
}

static ByteTy patternAt(size_t Index) {
  return (ByteTy)(Index * 0x9e3779b97f4a7c15 >> 56);
}

/// Checks a payload that has been here \p Round times, and adds one to it.
static void serve(ByteTy *Payload, size_t Begin, size_t Size, int Round) {
  size_t Wrong = 0;
  for (size_t I = 0; I < Size; ++I)
    Wrong += Payload[I]++ != (ByteTy)(patternAt(Begin + I) + Round);
  EXPECT_EQ(Wrong, 0);
}

enum { NumRounds = 2 };

static void call(ByteTy *Block, int Caller) {
  size_t Begin = (size_t)Caller * (Stride + 3) + Guard, Size = sizeOf(Caller);
  ByteTy *Payload = Block + Begin;
  for (int Round = 0; Round < NumRounds; ++Round) {
#pragma omp target device(ancestor : 1) map(tofrom : Payload[0 : Size])
    serve(Payload, Begin, Size, Round);
  }
}

#ifdef __NVPTX__
enum { StaticSize = 1001 };
static ByteTy __attribute__((loader_uninitialized)) Static[StaticSize];
#pragma omp allocate(Static) allocator(omp_pteam_mem_alloc)
#pragma omp declare target(Static)
#endif

/// The team's dynamic shared memory if it has \p Size bytes of that, and
/// otherwise a static array.
static ByteTy *findOwnSharedMemory(int *Size) {
#ifdef __NVPTX__
  if (*Size)
    return llvm_omp_target_dynamic_shared_alloc();
  *Size = StaticSize;
  return Static;
#else
  *Size = 0;
  return NULL;
#endif
}

static void runKernel(ByteTy *Block, int DynamicSize) {
  // A GPU cannot hold so many teams, and those that it holds stay to the end.
  int NumTeams = isGpu() ? 4096 : 1, NumThreads = isGpu() ? TeamSize : 4;
  int NumLeft = NumCallers, Wrong = 0;
#pragma omp target teams num_teams(NumTeams) thread_limit(NumThreads)          \
    is_device_ptr(Block) map(tofrom : NumLeft, Wrong)
#pragma omp parallel num_threads(NumThreads)
  {
    int OwnSize = DynamicSize;
    ByteTy *Own = findOwnSharedMemory(&OwnSize);
    int Thread = omp_get_thread_num(), Count = omp_get_num_threads();
    for (int I = Thread; I < OwnSize; I += Count)
      Own[I] = patternAt(I);
#pragma omp barrier
    for (int Caller = 0; Caller < NumCallers; ++Caller)
      if (omp_get_team_num() == Caller / 2 % NumTeams &&
          Thread == Caller * 33 % Count) {
        call(Block, Caller);
        __atomic_fetch_sub(&NumLeft, 1, __ATOMIC_RELAXED);
      }
    while (Thread == 0 && __atomic_load_n(&NumLeft, __ATOMIC_RELAXED)) {
    }
#pragma omp barrier
    for (int I = Thread; I < OwnSize; I += Count)
      if (Own[I] != patternAt(I))
        __atomic_store_n(&Wrong, 1, __ATOMIC_RELAXED);
  }
  EXPECT_EQ(NumLeft, 0);
  EXPECT_EQ(Wrong, 0);
}

int main(int Argc, char **Argv) {
  size_t Size = (size_t)NumCallers * Stride;
  ByteTy *Expected = malloc(Size), *Actual = malloc(Size);
  ByteTy *Block = omp_target_alloc(Size, omp_get_default_device());
  for (size_t I = 0; I < Size; ++I)
    Expected[I] = patternAt(I);
  copyToDevice(Block, Expected, Size);

  runKernel(Block, Argc > 1 ? toInt(Argv[1]) : 0);

  for (size_t Caller = 0; Caller < NumCallers; ++Caller)
    for (size_t I = 0; I < sizeOf(Caller); ++I)
      Expected[Caller * (Stride + 3) + Guard + I] += NumRounds;
  copyFromDevice(Actual, Block, Size);
  EXPECT_EQ(memcmp(Actual, Expected, Size), 0);
  omp_target_free(Block, omp_get_default_device());
  free(Actual);
  free(Expected);
  return 0;
}
