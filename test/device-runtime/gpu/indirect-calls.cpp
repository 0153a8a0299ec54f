// Calls through pointers: to `indirect` functions by their host addresses, and
// to functions that use the caller's team.
//
// REQUIRES: gpu
// RUN: %cxx %{flags} -O0 %s -o %t-O0.exe
// RUN: %cxx %{flags} -O2 %s -o %t-O2.exe
// RUN: %{run-each}

#include "Inputs/Teams.h"

/// Each function adds 1000 on the host, so that calling the wrong version
/// shows.
static int bias() { return omp_is_initial_device() ? 1000 : 0; }

int twice(int Value) { return 2 * Value + bias(); }
int square(int Value) { return Value * Value + bias(); }
int negate(int Value) { return -Value + bias(); }

int sumInParallel(int Count) {
  int Sum = 0;
#pragma omp parallel for reduction(+ : Sum)
  for (int I = 0; I < Count; ++I)
    Sum += I;
  return Sum + bias();
}

int countThreads(int Asked) {
  int Count = 0;
#pragma omp parallel num_threads(Asked)
  bump(Count);
  return Count;
}

#pragma omp declare target enter(twice, square, negate, sumInParallel,         \
                                     countThreads) indirect

using Function = int (*)(int);

DEFINE_CHECK(hostAddressAsArgument) {
  for (Function Callee : {twice, square}) {
    int Expected = Callee(7) - 1000;
#pragma omp target firstprivate(Callee)
    VERIFY_EQ(Callee(7), Expected);
  }
}

DEFINE_CHECK(hostAddressesInTable) {
  Function Table[] = {twice, square, negate};
#pragma omp target teams distribute parallel for map(to : Table)
  for (int I = 0; I < 30000; ++I)
    VERIFY_EQ(Table[I % 3](I), I % 3 == 0 ? 2 * I : I % 3 == 1 ? I * I : -I);
}

DEFINE_CHECK(deviceAddressIsKept) {
  Function Table[2];
#pragma omp target map(from : Table)
  Table[0] = twice, Table[1] = negate;
#pragma omp target parallel for map(to : Table)
  for (int I = 0; I < 100; ++I)
    VERIFY_EQ(Table[I % 2](I), I % 2 ? -I : 2 * I);
}

DEFINE_CHECK(calleeStartsRegion) {
  Function Table[2];
#pragma omp target map(from : Table)
  Table[0] = sumInParallel, Table[1] = countThreads;
#pragma omp target teams num_teams(9) thread_limit(64) map(to : Table)
  {
    VERIFY_EQ(Table[0](500), sumBelow(500));
    VERIFY_GRANTED(Table[1](41), 41);
  }
#pragma omp target teams distribute parallel for map(to : Table)
  for (int I = 0; I < 1000; ++I)
    VERIFY_EQ(Table[0](I % 20), sumBelow(I % 20));
}

static void enterAndWait(TeamData &Team) {
  bump(Team.Counter);
#pragma omp barrier
}

DEFINE_TEAM_CHECK(calleeUsesTeam) {
  TeamFunction *volatile Callee = enterAndWait;
  Callee(Team);
  VERIFY_EQ(Team.Counter, omp_get_num_threads());
}

#pragma omp begin declare target
struct Base {
  virtual int thread() const { return -1; }
};
struct Derived : Base {
  int thread() const override { return omp_get_thread_num(); }
};
#pragma omp end declare target

DEFINE_CHECK(virtualCall) {
#pragma omp target parallel num_threads(50)
  {
    Derived Object;
    Base *volatile Pointer = &Object;
    VERIFY_EQ(Pointer->thread(), omp_get_thread_num());
  }
}
