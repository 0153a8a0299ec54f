// Regions in every kind of kernel, on global, shared and thread-local memory.
//
// RUN: %cc %s -o %t
// RUN: %t
// RUN: %cc %s -O0 -o %t.O0
// RUN: %t.O0
// RUN: %cc %s -O1 -g -o %t.O1
// RUN: %t.O1
// RUN: %cc %s -O3 -foffload-lto -o %t.lto
// RUN: %t.lto

#include "Inputs/Language.h"

enum { NumTeams = 3, NumThreads = 64, NumSteps = 4, Large = 200 };

static int Calls;

static int countCall(void) {
  return __atomic_add_fetch(&Calls, 1, __ATOMIC_RELAXED);
}

static int takeCalls(void) {
  return __atomic_exchange_n(&Calls, 0, __ATOMIC_RELAXED);
}

/// Neighbouring threads take different regions, or none, and different sizes.
static void divergentThreads(void) {
  enum { N = NumTeams * NumThreads };
  int Results[N];
#pragma omp target teams distribute parallel for num_teams(NumTeams)           \
    thread_limit(NumThreads) map(from : Results)
  for (int I = 0; I < N; ++I) {
    int Result = I, Local[8], Length = I % 8 + 1;
    if (I % 3 == 0) {
      ON_HOST(map(Result)) Result *= 2;
    } else if (I % 3 == 1) {
      ON_HOST(map(from : Local [0:Length]))
      for (int J = 0; J < Length; ++J)
        Local[J] = I + J;
      Result = Local[Length - 1];
    }
    Results[I] = Result;
  }
  for (int I = 0; I < N; ++I)
    EXPECT_EQ(Results[I], I % 3 == 0 ? 2 * I : I % 3 == 1 ? I + I % 8 : I);
}

/// OpenMPOpt makes this kernel SPMD. Each region must still run once per team,
/// and its results must reach every thread.
static void sequentialPart(void) {
  int Sums[NumTeams][NumThreads] = {{0}}, Teams = 0;
#pragma omp target teams num_teams(NumTeams) thread_limit(NumThreads)          \
    map(Sums, Teams)
  {
    int Team = omp_get_team_num();
    if (Team == 0)
      Teams = omp_get_num_teams();
    for (int Step = 0; Step < NumSteps; ++Step) {
      int Amount = Step, Table[Large];
      ON_HOST(map(Amount) map(from : Table)) {
        countCall();
        Amount += 10;
        for (int I = 0; I < Large; ++I)
          Table[I] = I;
      }
      int Total = Amount + Table[Large - 1 - Step];
#pragma omp parallel for firstprivate(Total)
      for (int I = 0; I < NumThreads; ++I)
        Sums[Team][I] += Total;
    }
  }
  EXPECT_EQ(takeCalls(), Teams * NumSteps);
  for (int Team = 0; Team < Teams; ++Team)
    for (int I = 0; I < NumThreads; ++I)
      EXPECT_EQ(Sums[Team][I], NumSteps * (10 + Large - 1));
}

/// The host sees what a parallel region wrote to memory that the team shares,
/// and the next one sees what the host wrote.
static void sharedMemory(void) {
  int Wrong = 0;
#pragma omp target teams num_teams(NumTeams) thread_limit(NumThreads) map(Wrong)
  {
    int Shared[NumThreads];
#pragma omp parallel for
    for (int I = 0; I < NumThreads; ++I)
      Shared[I] = I;
    ON_HOST()
    for (int I = 0; I < NumThreads; ++I)
      Shared[I] += 1;
#pragma omp parallel for
    for (int I = 0; I < NumThreads; ++I) {
      ON_HOST(map(Shared[I])) Shared[I] *= 2;
      if (Shared[I] != 2 * (I + 1)) {
#pragma omp atomic
        ++Wrong;
      }
    }
  }
  EXPECT_EQ(Wrong, 0);
}

static void callFromAnywhere(int *Value) {
  ON_HOST(map(Value [0:1])) *Value += countCall() > 0;
}

/// One function serves a generic kernel's main thread and its workers.
static void globalMemory(void) {
  int Device = omp_get_default_device(), Sum = 0;
  int *Data = omp_target_alloc(NumThreads * sizeof(int), Device);
#pragma omp target is_device_ptr(Data) map(Sum)
  {
    ON_HOST(map(from : Data [0:NumThreads]))
    memset(Data, 0, NumThreads * sizeof(int));
    callFromAnywhere(Data);
#pragma omp parallel for
    for (int I = 0; I < NumThreads; ++I)
      callFromAnywhere(&Data[I]);
    for (int I = 0; I < NumThreads; ++I)
      Sum += Data[I];
  }
  omp_target_free(Data, Device);
  EXPECT_EQ(Sum, NumThreads + 1);
  EXPECT_EQ(takeCalls(), NumThreads + 1);
}

/// The region is the whole statement of the construct round it.
static void enclosingConstructs(void) {
  int Sum = 0;
#pragma omp target
  ON_HOST() countCall();
#pragma omp target parallel num_threads(4)
  {
#pragma omp single
    ON_HOST() countCall();
#pragma omp masked
#pragma omp task
    ON_HOST() countCall();
  }
#pragma omp target teams distribute num_teams(NumTeams)
  for (int I = 0; I < 5; ++I)
    ON_HOST() countCall();
#pragma omp target nowait
#pragma omp unroll partial(2)
  for (int I = 0; I < 3; ++I)
    ON_HOST() countCall();
#pragma omp taskwait
#pragma omp target teams distribute parallel for collapse(2) reduction(+ : Sum)
  for (int I = 0; I < 4; ++I)
    for (int J = 0; J < 4; ++J)
      ON_HOST(map(Sum)) Sum += I * J;
  EXPECT_EQ(takeCalls(), 11);
  EXPECT_EQ(Sum, 36);
}

int main(void) {
  divergentThreads();
  sequentialPart();
  sharedMemory();
  globalMemory();
  enclosingConstructs();
}
