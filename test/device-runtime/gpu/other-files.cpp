// Constructs and routines in a file that the kernel's compilation cannot see
// bind to the caller's team. The two files may be optimised differently, come
// from archives, or be joined by LTO.
//
// REQUIRES: gpu
// RUN: %cxx %{flags} -O0 -c %s -o %t-O0.o
// RUN: %cxx %{flags} -O2 -c %s -o %t-O2.o
// RUN: %cxx %{flags} -O0 -c %S/Inputs/orphans.cpp -o %t-orphans-O0.o
// RUN: %cxx %{flags} -O2 -c %S/Inputs/orphans.cpp -o %t-orphans-O2.o
// RUN: %cxx %t-O0.o %t-orphans-O2.o -o %t-O0.exe
// RUN: %cxx %t-O2.o %t-orphans-O0.o -o %t-O2.exe
// RUN: %cxx %{flags} -foffload-lto %s %S/Inputs/orphans.cpp -o %t-lto.exe
//
// A GPU node may lack `ar`. A pack has the program, so it needs no archive.
// RUN: ar rcsD %t-main.a %t-O2.o || true
// RUN: ar rcsD %t-orphans.a %t-orphans-O2.o || true
// RUN: %cxx %t-main.a %t-orphans.a -o %t-archives.exe
// RUN: %{run-each}

#include "Inputs/Orphans.h"
#include "Inputs/Teams.h"

DEFINE_CHECK(parallelFromDistribute) {
  long Sums[500];
#pragma omp target teams distribute map(from : Sums)
  for (int Row = 0; Row < 500; ++Row)
    Sums[Row] = sumOfRow(Row, 300);
  for (int Row = 0; Row < 500; ++Row)
    VERIFY_EQ(Sums[Row], 300L * Row + sumBelow(300));
}

DEFINE_CHECK(parallelFromCombinedLoop) {
#pragma omp target teams distribute parallel for
  for (int Row = 0; Row < 5000; ++Row)
    VERIFY_EQ(sumOfRow(Row, Row % 9), Row % 9 * Row + sumBelow(Row % 9));
}

DEFINE_CHECK(parallelFromTeamsLoop) {
#pragma omp target teams loop
  for (int Row = 0; Row < 300; ++Row)
    VERIFY_EQ(sumOfRow(Row, 70), 70 * Row + sumBelow(70));
}

DEFINE_CHECK(parallelGetsItsThreads) {
#pragma omp target
  VERIFY_GRANTED(countThreads(33), 33);
#pragma omp target teams num_teams(3) thread_limit(150)
  for (int Asked = 1; Asked <= 150; Asked += 37)
    VERIFY_GRANTED(countThreads(Asked), Asked);
}

DEFINE_TEAM_CHECK(orphanedLoop) {
  incrementAll(Team.Cells, 1000);
  incrementAll(Team.Cells, 3);
  for (int I = omp_get_thread_num() % 2; I < 1000; I += 97)
    VERIFY_EQ(Team.Cells[I], I < 3 ? 2 : 1);
}

DEFINE_TEAM_CHECK(orphanedBarrier) {
  for (int Round = 1; Round <= 3; ++Round) {
    bump(Team.Counter);
    waitForTeam();
    VERIFY_EQ(Team.Counter, Round * omp_get_num_threads());
    waitForTeam();
  }
}

DEFINE_TEAM_CHECK(routinesAgree) {
  Position There = getPosition();
  VERIFY_EQ(There.Thread, omp_get_thread_num());
  VERIFY_EQ(There.Threads, omp_get_num_threads());
  VERIFY_EQ(There.Level, omp_get_level());
  VERIFY_EQ(There.ActiveLevel, omp_get_active_level());
  VERIFY_EQ(There.MaxThreads, omp_get_max_threads());
}

DEFINE_CHECK(routinesInCombinedLoop) {
#pragma omp target teams distribute parallel for thread_limit(77)
  for (int I = 0; I < 100000; ++I) {
    Position There = getPosition();
    VERIFY_EQ(There.Thread, omp_get_thread_num());
    VERIFY_GRANTED(There.Threads, 77);
    VERIFY_EQ(There.Level, 1);
  }
}

DEFINE_CHECK(controlVariableSetElsewhere) {
#pragma omp target teams num_teams(2) thread_limit(64)
  {
    setNumThreads(11);
#pragma omp parallel
    VERIFY_GRANTED(omp_get_num_threads(), 11);
  }
}

static void enter(int *Count) {
  VERIFY_EQ(omp_get_level(), 1);
  bump(*Count);
#pragma omp barrier
  VERIFY_EQ(*Count, omp_get_num_threads());
}

DEFINE_CHECK(callBackWithLocal) {
#pragma omp target teams num_teams(40) thread_limit(50)
  {
    int Count = 0;
    callInParallel(enter, &Count);
    VERIFY_GRANTED(Count, 50);
  }
}
