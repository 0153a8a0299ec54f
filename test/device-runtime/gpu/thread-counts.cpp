// SPMD and generic kernels have the teams and threads that they ask for, and
// number them without gaps.
//
// REQUIRES: gpu
// RUN: %cxx %{flags} -O0 %s -o %t-O0.exe
// RUN: %cxx %{flags} -O2 %s -o %t-O2.exe
// RUN: %{run-each}

#include "Checks.h"

#include <initializer_list>

static constexpr int ThreadCounts[] = {1,  2,  31,  32,  33,  63,  64,
                                       65, 97, 128, 129, 255, 500, 1024};

/// Counts the threads of a parallel region, and adds up their numbers.
struct Census {
  int Present = 0, Size = 0;
  long Numbers = 0;

  void enter() {
    bump(Present);
    __atomic_fetch_add(&Numbers, omp_get_thread_num(), __ATOMIC_RELAXED);
    if (omp_get_thread_num() == 0)
      Size = omp_get_num_threads();
  }

  /// Returns the team's size, or -1 if not each thread has entered once.
  int size() const {
    return Present == Size && Numbers == sumBelow(Size) ? Size : -1;
  }
};

/// Compares on the device, where it is known whether the count must be exact.
#define VERIFY_CENSUS(Result, Asked)                                           \
  do {                                                                         \
    int Size = (Result).size();                                                \
    PRAGMA(omp target)                                                         \
    VERIFY_GRANTED(Size, Asked);                                               \
  } while (0)

DEFINE_CHECK(targetAlone) {
  int Runs = 0;
#pragma omp target map(Runs)
  {
    bump(Runs);
    VERIFY(!omp_is_initial_device());
    VERIFY_EQ(omp_get_num_teams(), 1);
    VERIFY_EQ(omp_get_team_num(), 0);
    VERIFY_EQ(omp_get_num_threads(), 1);
    VERIFY_EQ(omp_get_thread_num(), 0);
  }
  VERIFY_EQ(Runs, 1);
}

DEFINE_CHECK(targetParallel) {
  for (int Threads : ThreadCounts) {
    Census Result;
#pragma omp target parallel num_threads(Threads) map(Result)
    Result.enter();
    VERIFY_CENSUS(Result, Threads);
  }
}

DEFINE_CHECK(constantCounts) {
  Census Small, Large, Limited;
#pragma omp target parallel num_threads(5) map(Small)
  Small.enter();
#pragma omp target parallel num_threads(777) map(Large)
  Large.enter();
#pragma omp target teams num_teams(1) thread_limit(45) map(Limited)
#pragma omp parallel num_threads(100)
  Limited.enter();
  VERIFY_CENSUS(Small, 5);
  VERIFY_CENSUS(Large, 777);
  VERIFY_CENSUS(Limited, 45);
}

DEFINE_CHECK(spmdTeams) {
  for (int Threads : ThreadCounts) {
    Census Results[3];
#pragma omp target teams num_teams(3) thread_limit(Threads) map(Results)
#pragma omp parallel
    Results[omp_get_team_num()].enter();
    for (Census &Result : Results)
      VERIFY_CENSUS(Result, Threads);
  }
}

DEFINE_CHECK(genericTeams) {
  for (int Threads : ThreadCounts) {
    int Runs[3] = {};
#pragma omp target teams num_teams(3) thread_limit(Threads) map(Runs)
    {
      bump(Runs[omp_get_team_num()]);
      VERIFY_EQ(omp_get_num_threads(), 1);
      VERIFY_EQ(omp_get_thread_num(), 0);
      Census Result;
#pragma omp parallel
      Result.enter();
      VERIFY_GRANTED(Result.size(), Threads);
      VERIFY_EQ(omp_get_num_threads(), 1);
      bump(Runs[omp_get_team_num()]);
    }
    for (int Count : Runs)
      VERIFY_EQ(Count, 2);
  }
}

DEFINE_CHECK(sizeChangesBetweenRegions) {
#pragma omp target teams num_teams(5) thread_limit(200)
  for (int Round = 0; Round < 40; ++Round) {
    int Asked = 1 + (Round * 67 + omp_get_team_num()) % 230;
    Census Result;
#pragma omp parallel num_threads(Asked)
    {
      Result.enter();
#pragma omp barrier
      VERIFY_EQ(Result.size(), omp_get_num_threads());
    }
    VERIFY_GRANTED(Result.size(), Asked < 200 ? Asked : 200);
  }
}

DEFINE_CHECK(numThreadsLastsForOneRegion) {
#pragma omp target teams num_teams(1) thread_limit(96)
  {
    Census First, Skipped, Second;
#pragma omp parallel num_threads(3)
    First.enter();
#pragma omp parallel num_threads(5) if (First.Present < 0)
    Skipped.enter();
#pragma omp parallel
    Second.enter();
    VERIFY_GRANTED(First.size(), 3);
    VERIFY_EQ(Skipped.size(), 1);
    VERIFY_GRANTED(Second.size(), 96);
  }
}

DEFINE_CHECK(ifClause) {
  for (bool Active : {false, true}) {
    Census Result;
#pragma omp target parallel if (parallel : Active) num_threads(40) map(Result)
    Result.enter();
    VERIFY_CENSUS(Result, Active ? 40 : 1);

    int Runs[500] = {};
#pragma omp target teams distribute parallel for if (parallel : Active)        \
    map(Runs)
    for (int I = 0; I < 500; ++I) {
      bump(Runs[I]);
      VERIFY(Active || omp_get_num_threads() == 1);
    }
    for (int Count : Runs)
      VERIFY_EQ(Count, 1);
  }
}

DEFINE_CHECK(combinedLoopWithFewerThreads) {
  for (int Threads : {1, 19, 32, 70}) {
    int Runs[3000] = {};
#pragma omp target teams distribute parallel for num_teams(4)                  \
    thread_limit(100) num_threads(Threads) map(Runs)
    for (int I = 0; I < 3000; ++I) {
      bump(Runs[I]);
      VERIFY_GRANTED(omp_get_num_threads(), Threads);
      VERIFY_GRANTED(omp_get_num_teams(), 4);
      VERIFY(omp_get_thread_num() < Threads);
    }
    for (int Count : Runs)
      VERIFY_EQ(Count, 1);
  }
}

DEFINE_CHECK(threadLimitOnTarget) {
  for (int Threads : {1, 33, 300}) {
#pragma omp target thread_limit(Threads)
    {
      Census Result;
#pragma omp parallel num_threads(400)
      Result.enter();
      // libomp ignores this clause on the CPU device.
      if (inGPUCode())
        VERIFY_EQ(Result.size(), Threads);
    }
  }
}

DEFINE_CHECK(teamCounts) {
  for (int Teams : {1, 2, 133, 65537, 100000}) {
    int Present = 0, Size = 0;
    long Numbers = 0;
#pragma omp target teams num_teams(Teams) map(Present, Size, Numbers)
    {
      VERIFY_GRANTED(omp_get_num_teams(), Teams);
      if (bump(Present) == 0)
        Size = omp_get_num_teams();
      __atomic_fetch_add(&Numbers, omp_get_team_num(), __ATOMIC_RELAXED);
    }
    VERIFY_EQ(Present, Size);
    VERIFY_EQ(Numbers, sumBelow(Size));
  }
}

DEFINE_CHECK(procBindIsAccepted) {
  Census Result;
#pragma omp target parallel num_threads(37) proc_bind(spread) map(Result)
  Result.enter();
  VERIFY_CENSUS(Result, 37);
}

DEFINE_CHECK(regionWithManyArguments) {
#pragma omp target teams num_teams(2) thread_limit(40)
  {
#define TEN(Use, P)                                                            \
  Use(P##0) Use(P##1) Use(P##2) Use(P##3) Use(P##4) Use(P##5) Use(P##6)        \
      Use(P##7) Use(P##8) Use(P##9)
#define FORTY(Use) TEN(Use, A) TEN(Use, B) TEN(Use, C) TEN(Use, D)
#define DECLARE(Name) int Name = Next++;
#define ADD(Name) Sum += Place++ * (Name);
    int Next = 0;
    FORTY(DECLARE)
#pragma omp parallel
    {
      int Sum = 0, Place = 0;
      FORTY(ADD)
      VERIFY_EQ(Sum, 39 * 40 * 79 / 6);
    }
  }
}
