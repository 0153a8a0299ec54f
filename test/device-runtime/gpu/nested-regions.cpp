// Parallel regions inside parallel regions. An inner team may have one thread,
// but levels and ancestors must be right.
//
// REQUIRES: gpu
// RUN: %cxx %{flags} -O0 %s -o %t-O0.exe
// RUN: %cxx %{flags} -O2 %s -o %t-O2.exe
// RUN: %{run-each}

#include "Inputs/Teams.h"

/// Checks the routines that describe the current level and those outside the
/// nest.
static void verifyLevel(int Level) {
  VERIFY_EQ(omp_get_level(), Level);
  VERIFY_EQ(omp_get_ancestor_thread_num(Level), omp_get_thread_num());
  VERIFY_EQ(omp_get_team_size(Level), omp_get_num_threads());
  VERIFY_EQ(omp_get_ancestor_thread_num(0), 0);
  VERIFY_EQ(omp_get_team_size(0), 1);
  VERIFY_EQ(omp_get_ancestor_thread_num(Level + 1), -1);
  VERIFY_EQ(omp_get_team_size(Level + 1), -1);
  VERIFY_EQ(omp_get_ancestor_thread_num(-1), -1);
  VERIFY_EQ(omp_get_team_size(-1), -1);
  int Active = 0;
  for (int L = 1; L <= Level; ++L)
    Active += omp_get_team_size(L) > 1;
  VERIFY_EQ(omp_get_active_level(), Active);
  VERIFY_EQ(!!omp_in_parallel(), Active > 0);
}

static void descend(int Depth) {
  int Level = omp_get_level();
  int Thread = omp_get_thread_num(), Threads = omp_get_num_threads();
  verifyLevel(Level);
  if (Depth == 0)
    return;
#pragma omp parallel num_threads(2)
  {
    VERIFY_EQ(omp_get_level(), Level + 1);
    VERIFY_EQ(omp_get_ancestor_thread_num(Level), Thread);
    VERIFY_EQ(omp_get_team_size(Level), Threads);
    descend(Depth - 1);
  }
  VERIFY_EQ(omp_get_level(), Level);
  VERIFY_EQ(omp_get_thread_num(), Thread);
  VERIFY_EQ(omp_get_num_threads(), Threads);
}

DEFINE_CHECK(threeLevels) {
#pragma omp target teams num_teams(2) thread_limit(45)
  {
    verifyLevel(0);
#pragma omp parallel
    {
      int Outer = omp_get_thread_num();
      verifyLevel(1);
#pragma omp parallel
#pragma omp parallel
      {
        verifyLevel(3);
        VERIFY_EQ(omp_get_ancestor_thread_num(1), Outer);
        VERIFY_GRANTED(omp_get_team_size(1), 45);
      }
      verifyLevel(1);
    }
    verifyLevel(0);
  }
}

DEFINE_TEAM_CHECK(recursiveRegions) { descend(2); }

DEFINE_TEAM_CHECK(someThreadsNest) {
  descend(omp_get_thread_num() % 3);
  bump(Team.Counter);
#pragma omp barrier
  VERIFY_EQ(Team.Counter, omp_get_num_threads());
}

/// The outer region does not count against max-active-levels, so the inner one
/// gets its threads.
DEFINE_CHECK(activeInsideInactive) {
  for (int Outer = 0; Outer < 2; ++Outer) {
#pragma omp target teams num_teams(2) thread_limit(64)
    {
      int Count = 0;
#pragma omp parallel if (Outer) num_threads(1)
      {
        verifyLevel(1);
#pragma omp parallel num_threads(40)
        {
          verifyLevel(2);
          bump(Count);
#pragma omp barrier
          VERIFY_EQ(Count, omp_get_num_threads());
        }
      }
      VERIFY(Count >= 1 && Count <= 40);
    }
  }
}

DEFINE_CHECK(loopInsideCombinedLoop) {
  int Runs[200][37] = {};
#pragma omp target teams distribute parallel for map(Runs)
  for (int Row = 0; Row < 200; ++Row) {
#pragma omp parallel for
    for (int Column = 0; Column <= Row % 37; ++Column)
      bump(Runs[Row][Column]);
  }
  for (int Row = 0; Row < 200; ++Row)
    for (int Column = 0; Column < 37; ++Column)
      VERIFY_EQ(Runs[Row][Column], Column <= Row % 37);
}

DEFINE_TEAM_CHECK(dynamicInsideDynamic) {
#pragma omp for schedule(dynamic, 2)
  for (int Row = 0; Row < 50; ++Row) {
#pragma omp parallel for schedule(dynamic, 3)
    for (int Column = 0; Column < 20; ++Column)
      bump(Team.Cells[Row * 20 + Column]);
  }
#pragma omp for
  for (int I = 0; I < 1000; ++I)
    VERIFY_EQ(Team.Cells[I], 1);
}

DEFINE_TEAM_CHECK(parallelInsideSingleAndCritical) {
#pragma omp single
#pragma omp parallel for
  for (int I = 0; I < 100; ++I)
    ++Team.Cells[I];
#pragma omp critical
#pragma omp parallel
#pragma omp single
  ++Team.Cells[99];
#pragma omp barrier
  VERIFY_EQ(Team.Cells[0], 1);
  VERIFY_EQ(Team.Cells[99], 1 + omp_get_num_threads());
}
