// Cancellation of regions, loops, sections and task groups. The constructs take
// effect only if the environment enables them.
//
// REQUIRES: gpu
// RUN: %cxx %{flags} -O0 %s -o %t-O0.exe
// RUN: %cxx %{flags} -O2 %s -o %t-O2.exe
// RUN: env OMP_CANCELLATION=true %{run-each}
// RUN: env OMP_CANCELLATION=false %{run-each}

#include "Inputs/Teams.h"

DEFINE_CHECK(followsTheEnvironment) {
  int OnHost = omp_get_cancellation();
#pragma omp target
  VERIFY_EQ(omp_get_cancellation(), OnHost);
}

DEFINE_CHECK(regionAtBarrier) {
  for (int Threads : {1, 7, 64, 161}) {
    int Passed = 0, Size = 0;
#pragma omp target parallel num_threads(Threads) map(Passed, Size)
    {
      if (omp_get_thread_num() == omp_get_num_threads() / 2) {
        Size = omp_get_num_threads();
#pragma omp cancel parallel
      }
#pragma omp barrier
      bump(Passed);
    }
    VERIFY_EQ(Passed, omp_get_cancellation() ? 0 : Size);
  }
}

/// A cancelled region leaves nothing behind that could affect the next one.
DEFINE_CHECK(regionsInSequence) {
#pragma omp target teams num_teams(50) thread_limit(100)
  for (int Round = 0; Round < 8; ++Round) {
    int Passed = 0, Size = 0;
    bool Cancels = Round % 2 == omp_get_team_num() % 2;
#pragma omp parallel num_threads(100 - 9 * Round)
    {
#pragma omp single
      Size = omp_get_num_threads();
#pragma omp cancel parallel if (Cancels && omp_get_thread_num() == Size - 1)
#pragma omp barrier
#pragma omp barrier
      bump(Passed);
    }
    VERIFY_EQ(Passed, Cancels && omp_get_cancellation() ? 0 : Size);
  }
}

DEFINE_CHECK(regionAtCancellationPoint) {
  int Passed = 0, Size = 0;
#pragma omp target parallel num_threads(70) map(Passed, Size)
  {
    if (omp_get_thread_num() == 0) {
      Size = omp_get_num_threads();
#pragma omp cancel parallel
    }
    while (omp_get_cancellation()) {
#pragma omp cancellation point parallel
    }
    bump(Passed);
  }
  VERIFY_EQ(Passed, omp_get_cancellation() ? 0 : Size);
}

/// The other iterations wait until the first has cancelled the loop.
#define VERIFY_LOOP_IS_CANCELLED(Finished, ...)                                \
  PRAGMA(omp for schedule(__VA_ARGS__))                                        \
  for (int I = 0; I < 500; ++I) {                                              \
    PRAGMA(omp cancel for if (I == 0))                                         \
    while (omp_get_cancellation()) {                                           \
      PRAGMA(omp cancellation point for)                                       \
    }                                                                          \
    bump(Finished);                                                            \
  }                                                                            \
  VERIFY_EQ(Finished, omp_get_cancellation() ? 0 : 500)

/// A cancelled loop leaves nothing behind that could affect the next one.
static void verifyNextLoop(TeamData &Team) {
#pragma omp for schedule(dynamic)
  for (int I = 0; I < 500; ++I) {
#pragma omp cancel for if (I < 0)
    bump(Team.Counter);
  }
  VERIFY_EQ(Team.Counter, 500);
}

DEFINE_TEAM_CHECK(staticLoop) {
  VERIFY_LOOP_IS_CANCELLED(Team.Cells[0], static);
  verifyNextLoop(Team);
}

DEFINE_TEAM_CHECK(dynamicLoop) {
  VERIFY_LOOP_IS_CANCELLED(Team.Cells[0], monotonic : dynamic, 2);
  verifyNextLoop(Team);
}

DEFINE_TEAM_CHECK(sections) {
#pragma omp sections
  {
    {
      bump(Team.Cells[0]);
#pragma omp cancel sections
      bump(Team.Counter);
    }
#pragma omp section
    {
      while (omp_get_cancellation()) {
#pragma omp cancellation point sections
      }
      bump(Team.Counter);
    }
  }
  VERIFY_EQ(Team.Cells[0], 1);
  VERIFY_EQ(Team.Counter, omp_get_cancellation() ? 0 : 2);
}

DEFINE_TEAM_CHECK(innerRegionOnly) {
#pragma omp parallel num_threads(1)
  {
#pragma omp cancel parallel
    bump(Team.Cells[0]);
  }
  bump(Team.Counter);
#pragma omp barrier
  VERIFY_EQ(Team.Counter, omp_get_num_threads());
  VERIFY_EQ(Team.Cells[0], omp_get_cancellation() ? 0 : Team.Counter);
}

DEFINE_CHECK(taskgroup) {
#pragma omp target parallel num_threads(40)
  for (int Round = 0; Round < 2; ++Round) {
    int Finished = 0;
#pragma omp taskgroup
    for (int I = 0; I < 5; ++I) {
#pragma omp task shared(Finished) if (false)
      {
#pragma omp cancel taskgroup if (I == 2 && Round == 0)
#pragma omp cancellation point taskgroup
        ++Finished;
      }
    }
    VERIFY_EQ(Finished, omp_get_cancellation() && Round == 0 ? 2 : 5);
  }
}
