// Several threads run random programs of maps, updates, regions and tasks, and
// check them against a model. The second build mixes in the program's own CUDA
// kernels, frees, captures and limits. The arguments are the seed and the
// number of steps.
//
// RUN: %cc %s -o %t
// RUN: %cc -DWITH_CUDA %s -o %t.cuda
// RUN: export Steps=%if gpu %{1500%} %else %{%if asan || tsan %{50%} %else %{120%}%}
// RUN: export Programs="%t %if cuda %{ %t.cuda %}"
// DEFINE: %{run} = sh -ec 'for P in $Programs; do $P $0 $Steps; done'
// RUN: %{run} 1
// RUN: env CUDA_DOUBLE_DELAY_US=100 CUDA_DOUBLE_FULL=1 %{run} 2
// RUN: env BACKHAUL_LAUNCH_GRAPHS=0 %{run} 3
// RUN: env BACKHAUL_COPY_KERNEL=0 %{run} 4
// RUN: env BACKHAUL_HOLD_UPLOADS=0 %{run} 5
// RUN: env BACKHAUL_PREFETCH_RESULTS=0 %{run} 6
// RUN: env BACKHAUL_POOL_LIMIT=0 BACKHAUL_COPY_THREADS=1 %{run} 7
// RUN: env LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD=0 %{run} 8

#include "Gate.h"
#include "Inputs/Model.h"
#include "Random.h"
#ifdef WITH_CUDA
#include "ForeignWork.h"
#endif

#include <pthread.h>

enum { NumThreads = 3, NumArrays = 10, GroupSize = 6 };

struct Program {
  uint64_t Random;
  int NumSteps;
  struct Array Arrays[NumArrays];
#ifdef WITH_CUDA
  struct ForeignStream Stream;
  unsigned *Result;
#endif
};

static struct Array *pickArray(struct Program *P) {
  return &P->Arrays[pick(&P->Random, NumArrays)];
}

/// Emits a construct as a deferred or an undeferred task, whichever comes up.
#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define EITHER_WAY(P, Body, ...)                                               \
  if (pick(&(P)->Random, 2)) {                                                 \
    PRAGMA(omp __VA_ARGS__ nowait) Body                                        \
  } else {                                                                     \
    PRAGMA(omp __VA_ARGS__) Body                                               \
  }

// clang-format off
static void enter(struct Program *P) {
  struct Array *A = pickArray(P);
  unsigned *D = A->Data;
  bool Always = pick(&P->Random, 4) == 0;
  if (Always) {
    EITHER_WAY(P, , target enter data map(always, to : D[0 : A->Size]) depend(inout : *D))
  } else {
    EITHER_WAY(P, , target enter data map(to : D[0 : A->Size]) depend(inout : *D))
  }
  modelEnter(A, Always);
}

static void leave(struct Program *P) {
  struct Array *A = pickArray(P);
  unsigned *D = A->Data;
  if (pick(&P->Random, 3)) {
    EITHER_WAY(P, , target exit data map(from : D[0 : A->Size]) depend(inout : *D))
    modelExit(A, true);
  } else {
    EITHER_WAY(P, , target exit data map(delete : D[0 : A->Size]) depend(inout : *D))
    A->References = 0;
  }
}

static void update(struct Program *P) {
  struct Array *A = pickArray(P);
  unsigned *D = A->Data;
  int Begin = pick(&P->Random, A->Size);
  int Count = 1 + pick(&P->Random, A->Size - Begin);
  bool ToDevice = pick(&P->Random, 2);
  if (ToDevice) {
    EITHER_WAY(P, , target update to(D[Begin : Count]) depend(inout : *D))
  } else {
    EITHER_WAY(P, , target update from(D[Begin : Count]) depend(inout : *D))
  }
  modelUpdate(A, ToDevice, Begin, Count);
}

static void loopRegion(struct Program *P) {
  struct Array *A = pickArray(P), *B = pickArray(P);
  if (A == B)
    return;
  unsigned *To = A->Data, *From = B->Data;
  int Size = A->Size, FromSize = B->Size, NumTeams = 1 + pick(&P->Random, 2);
  EITHER_WAY(P, for (int I = 0; I < Size; ++I) To[I] = stir(To[I], From[I % FromSize]);,
             target teams distribute parallel for num_teams(NumTeams)
             map(tofrom : To[0 : Size]) map(to : From[0 : FromSize])
             depend(inout : *To, *From))
  modelEnter(A, false);
  modelEnter(B, false);
  for (int I = 0; I < Size; ++I)
    A->OnDevice[I] = stir(A->OnDevice[I], B->OnDevice[I % FromSize]);
  modelExit(A, true);
  modelExit(B, false);
}

/// Has enough items for their copies to be combined.
static void wideRegion(struct Program *P) {
  struct Array *G = &P->Arrays[pick(&P->Random, NumArrays - GroupSize + 1)];
  unsigned *A = G[0].Data, *B = G[1].Data, *C = G[2].Data, *D = G[3].Data,
           *E = G[4].Data, *F = G[5].Data, Salt = pick(&P->Random, 1000);
  EITHER_WAY(P, { *A = stir(*A, Salt); *B = stir(*B, *A); *C = stir(*C, *B);
                  *D = stir(*D, *C); *E = stir(*E, *D); *F = stir(*F, *E); },
             target map(A[0 : G[0].Size], B[0 : G[1].Size], C[0 : G[2].Size],
                        D[0 : G[3].Size], E[0 : G[4].Size], F[0 : G[5].Size])
             depend(inout : *A, *B, *C, *D, *E, *F))
  for (int I = 0; I < GroupSize; ++I) {
    modelEnter(&G[I], false);
    Salt = *G[I].OnDevice = stir(*G[I].OnDevice, Salt);
    modelExit(&G[I], true);
  }
}
// clang-format on

static void hostTask(struct Program *P) {
  struct Array *A = pickArray(P);
  unsigned *D = A->Data, At = pick(&P->Random, A->Size);
#pragma omp task depend(inout : *D)
  D[At] = stir(D[At], At);
  A->OnHost[At] = stir(A->OnHost[At], At);
}

static void awaitArray(struct Array *A) {
#pragma omp taskwait depend(inout : *A->Data)
}

static void checkArray(struct Array *A) {
  awaitArray(A);
  size_t Bytes = A->Size * sizeof *A->Data;
  EXPECT_EQ(memcmp(A->Data, A->OnHost, Bytes), 0);
  EXPECT_EQ(isPresent(A->Data), A->References > 0);
  if (A->References == 0)
    return;
  unsigned *Copy = malloc(Bytes);
  copyFromDevice(Copy, deviceAddressOf(A->Data), Bytes);
  EXPECT_EQ(memcmp(Copy, A->OnDevice, Bytes), 0);
  free(Copy);
}

static void check(struct Program *P) { checkArray(pickArray(P)); }

static void takeOpenMPStep(struct Program *P) {
  void (*const Steps[])(struct Program *) = {
      enter, leave, leave, update, loopRegion, wideRegion, hostTask, check};
  Steps[pick(&P->Random, COUNT_OF(Steps))](P);
}

#ifdef WITH_CUDA
/// A capture forbids the other threads' own driver calls, but not their OpenMP.
static pthread_mutex_t DriverLock = PTHREAD_MUTEX_INITIALIZER;

/// A kernel reads an array that is unmapped meanwhile, and whose storage the
/// next mapping may get. A free of more than 8 KiB waits for that kernel.
static void readWhileUnmapping(struct Program *P) {
  struct Array *A = pickArray(P);
  unsigned *D = A->Data;
  awaitArray(A);
  if (A->References == 0 || A->Size * sizeof *D <= 8192)
    return;
  startSlowCopy(P->Stream,
                (struct SlowCopy){P->Result, deviceAddressOf(D), 2000000});
  unsigned Expected = *A->OnDevice;
  *A->OnHost = ++*D;
#pragma omp target exit data map(delete : D[0 : A->Size])
#pragma omp target enter data map(to : D[0 : A->Size])
  A->References = 0;
  modelEnter(A, false);
  awaitForeignWork(P->Stream);
  EXPECT_EQ(*P->Result, Expected);
}

static void writeWithKernel(struct Program *P) {
  struct Array *A = pickArray(P);
  unsigned *D = A->Data;
  awaitArray(A);
  if (A->References == 0)
    return;
#pragma omp target data use_device_ptr(D)
  startSlowCopy(P->Stream, (struct SlowCopy){D, D + A->Size - 1, 0});
  awaitForeignWork(P->Stream);
  *A->OnDevice = A->OnDevice[A->Size - 1];
}

static void capture(struct Program *P) {
  beginCapture(P->Stream);
  for (int I = 0; I < 4; ++I)
    takeOpenMPStep(P);
  expectCaptureIntact(P->Stream);
}

static void changeStackLimit(struct Program *P) {
  int Depth = pick(&P->Random, 24), Reached = -1;
  setStackLimit(2048 + 400 * Depth);
#pragma omp target map(from : Reached)
  Reached = recurse(Depth);
  EXPECT_EQ(Reached, Depth);
}

static void allocateAndFree(struct Program *P) {
  void *Block = NULL;
  CALL_DRIVER("cuMemAlloc_v2", (void **, size_t), &Block,
              1 + pick(&P->Random, 1 << 22));
  CALL_DRIVER("cuMemFree_v2", (void *), Block);
}

static void takeCUDAStep(struct Program *P) {
  void (*const Steps[])(struct Program *) = {readWhileUnmapping,
                                             writeWithKernel, capture,
                                             changeStackLimit, allocateAndFree};
  pthread_mutex_lock(&DriverLock);
  if (!P->Result) {
    P->Stream = createForeignStream();
    P->Result = llvm_omp_target_alloc_host(sizeof *P->Result, 0);
  }
  Steps[pick(&P->Random, COUNT_OF(Steps))](P);
  pthread_mutex_unlock(&DriverLock);
}
#else
#define takeCUDAStep takeOpenMPStep
#endif

/// The sizes lie on both sides of each limit at which a copy takes another
/// path.
static void createArray(struct Program *P, struct Array *A) {
  const int Limits[] = {1, 4, 64, 64, 600, 3000, 12000, 400000};
  A->Size = 1 + pick(&P->Random, Limits[pick(&P->Random, COUNT_OF(Limits))]);
  A->Data = malloc(3 * sizeof *A->Data * A->Size);
  A->OnHost = A->Data + A->Size;
  A->OnDevice = A->OnHost + A->Size;
  for (int I = 0; I < A->Size; ++I)
    A->Data[I] = A->OnHost[I] = pick(&P->Random, 1000);
}

static void *run(void *Argument) {
  struct Program *P = Argument;
  for (int I = 0; I < NumArrays; ++I)
    createArray(P, &P->Arrays[I]);
  for (int Step = 0; Step < P->NumSteps; ++Step)
    (pick(&P->Random, 8) ? takeOpenMPStep : takeCUDAStep)(P);
  for (int I = 0; I < NumArrays; ++I)
    checkArray(&P->Arrays[I]);
  return NULL;
}

int main(int Argc, char **Argv) {
  EXPECT_EQ(Argc, 3);
  static struct Program Programs[NumThreads];
  for (int I = 0; I < NumThreads; ++I)
    Programs[I] =
        (struct Program){toInt(Argv[1]) * NumThreads + I, toInt(Argv[2])};
  // One program runs in a thread that libomp did not start, and one in a team.
  pthread_t Threads[2];
  for (int I = 0; I < COUNT_OF(Threads); ++I)
    EXPECT_EQ(pthread_create(&Threads[I], NULL, run, &Programs[I]), 0);
#pragma omp parallel num_threads(2)
#pragma omp single
  run(&Programs[2]);
  for (int I = 0; I < COUNT_OF(Threads); ++I)
    pthread_join(Threads[I], NULL);
}
