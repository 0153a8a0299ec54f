// Worksharing loops of every schedule, ordered and doacross loops, sections,
// single and masked, in every kind of team.
//
// REQUIRES: gpu
// RUN: %cxx %{flags} -O0 %s -o %t-O0.exe
// RUN: %cxx %{flags} -O2 %s -o %t-O2.exe
// RUN: %{run-each}

#include "Inputs/Teams.h"

#include <climits>

/// Checks that the first `Count` cells are one and the others zero, and clears
/// them.
#define VERIFY_RAN_ONCE(Count) verifyRanOnce(Team, Count, __LINE__)

static void verifyRanOnce(TeamData &Team, int Count, int Line) {
  for (int I = omp_get_thread_num(); I < COUNT_OF(Team.Cells);
       I += omp_get_num_threads()) {
    checks::verify(Team.Cells[I], I < Count, Line);
    Team.Cells[I] = 0;
  }
#pragma omp barrier
}

#define VERIFY_SCHEDULE(...)                                                   \
  for (int Count : {0, 1, 5, 333}) {                                           \
    PRAGMA(omp for schedule(__VA_ARGS__))                                      \
    for (int I = 0; I < Count; ++I)                                            \
      bump(Team.Cells[I]);                                                     \
    VERIFY_RAN_ONCE(Count);                                                    \
  }

DEFINE_TEAM_CHECK(staticSchedules) {
  VERIFY_SCHEDULE(static);
  VERIFY_SCHEDULE(static, 1);
  VERIFY_SCHEDULE(static, 7);
  VERIFY_SCHEDULE(static, 100000);
  VERIFY_SCHEDULE(simd : static, 5);
  VERIFY_SCHEDULE(auto);
}

DEFINE_TEAM_CHECK(dynamicSchedules) {
  VERIFY_SCHEDULE(dynamic);
  VERIFY_SCHEDULE(monotonic : dynamic, 3);
  VERIFY_SCHEDULE(nonmonotonic : dynamic, 1000);
  VERIFY_SCHEDULE(guided);
  VERIFY_SCHEDULE(monotonic : guided, 4);
  VERIFY_SCHEDULE(runtime);
}

DEFINE_TEAM_CHECK(runtimeSchedules) {
  for (omp_sched_t Kind :
       {omp_sched_static, omp_sched_dynamic, omp_sched_guided, omp_sched_auto})
    for (int Chunk : {0, 6}) {
      omp_set_schedule(Kind, Chunk);
      VERIFY_SCHEDULE(runtime);
    }
}

DEFINE_TEAM_CHECK(staticChunksGoRoundRobin) {
  int Thread = omp_get_thread_num(), Threads = omp_get_num_threads();
#pragma omp for schedule(static, 3)
  for (int I = 0; I < 1000; ++I)
    VERIFY_EQ(I / 3 % Threads, Thread);
  omp_set_schedule(omp_sched_static, 2);
#pragma omp for schedule(runtime)
  for (int I = 0; I < 1000; ++I)
    VERIFY_EQ(I / 2 % Threads, Thread);
}

DEFINE_TEAM_CHECK(staticGivesOneChunkAndRepeats) {
  int Previous = -1;
#pragma omp for schedule(static) nowait
  for (int I = 0; I < 1000; ++I) {
    VERIFY(Previous < 0 || I == Previous + 1);
    Previous = I;
    Team.Cells[I] = 1 + omp_get_thread_num();
  }
#pragma omp for schedule(static)
  for (int I = 0; I < 1000; ++I)
    VERIFY_EQ(Team.Cells[I], 1 + omp_get_thread_num());
}

DEFINE_TEAM_CHECK(dynamicChunksAreWholeAndMonotonic) {
  int Previous = -1;
#pragma omp for schedule(monotonic : dynamic, 4)
  for (int I = 0; I < 1000; ++I) {
    VERIFY(I % 4 ? I == Previous + 1 : I > Previous);
    Previous = I;
  }
}

/// Fast threads run many loops ahead of slow ones.
DEFINE_TEAM_CHECK(dynamicLoopsWithoutBarriers) {
  for (int Loop = 0; Loop < 20; ++Loop) {
#pragma omp for schedule(dynamic) nowait
    for (int I = 0; I < 50; ++I) {
      for (volatile int Delay = I == Loop ? 500 : 0; Delay > 0;)
        Delay = Delay - 1;
      bump(Team.Cells[Loop * 50 + I]);
    }
  }
#pragma omp barrier
  VERIFY_RAN_ONCE(1000);
}

#define VERIFY_EXTREME_BOUNDS(...)                                             \
  PRAGMA(omp for schedule(__VA_ARGS__))                                        \
  for (int I = INT_MAX - 100; I < INT_MAX; ++I)                                \
    bump(Team.Cells[INT_MAX - 1 - I]);                                         \
  PRAGMA(omp for schedule(__VA_ARGS__))                                        \
  for (unsigned I = UINT_MAX; I > UINT_MAX - 300; I -= 3)                      \
    bump(Team.Cells[100 + (UINT_MAX - I) / 3]);                                \
  PRAGMA(omp for schedule(__VA_ARGS__))                                        \
  for (long I = -(50L << 40); I < 50L << 40; I += 1L << 40)                    \
    bump(Team.Cells[250 + (I >> 40)]);                                         \
  PRAGMA(omp for schedule(__VA_ARGS__))                                        \
  for (unsigned long I = ULONG_MAX - 100; I < ULONG_MAX; ++I)                  \
    bump(Team.Cells[299 + (ULONG_MAX - I)]);                                   \
  VERIFY_RAN_ONCE(400)

DEFINE_TEAM_CHECK(counterTypes) {
  VERIFY_EXTREME_BOUNDS(static);
  VERIFY_EXTREME_BOUNDS(static, 1 << 30);
  VERIFY_EXTREME_BOUNDS(dynamic, 7);
  VERIFY_EXTREME_BOUNDS(guided);
}

#define VERIFY_ORDERED(...)                                                    \
  PRAGMA(omp single)                                                           \
  Team.Counter = 0;                                                            \
  PRAGMA(omp for ordered schedule(__VA_ARGS__))                                \
  for (int I = 0; I < 300; ++I) {                                              \
    if (I % 3 != 1) {                                                          \
      PRAGMA(omp ordered)                                                      \
      VERIFY_EQ(Team.Counter++, I - (I + 1) / 3);                              \
    }                                                                          \
  }

/// Every third iteration skips its ordered region.
DEFINE_TEAM_CHECK(ordered) {
  VERIFY_ORDERED(static);
  VERIFY_ORDERED(static, 1);
  VERIFY_ORDERED(dynamic, 2);
  VERIFY_ORDERED(guided);
  VERIFY_EQ(Team.Counter, 200);
}

DEFINE_TEAM_CHECK(doacrossChain) {
#pragma omp for ordered(1) schedule(static, 1)
  for (int I = 2; I < 400; ++I) {
#pragma omp ordered doacross(sink : I - 2)
    Team.Cells[I] = Team.Cells[I - 2] + 1;
#pragma omp ordered doacross(source:)
  }
  VERIFY_EQ(Team.Cells[399], 199);
}

DEFINE_TEAM_CHECK(doacrossWavefront) {
  auto *Grid = reinterpret_cast<int(*)[20]>(Team.Cells);
#pragma omp for ordered(2) schedule(dynamic)
  for (int Row = 1; Row < 40; ++Row)
    for (int Column = 1; Column < 20; ++Column) {
#pragma omp ordered doacross(sink : Row - 1, Column)                           \
    doacross(sink : Row, Column - 1)
      int Above = Grid[Row - 1][Column], Left = Grid[Row][Column - 1];
      Grid[Row][Column] = 1 + (Above > Left ? Above : Left);
      VERIFY_EQ(Above, Row > 1 ? Row + Column - 2 : 0);
#pragma omp ordered doacross(source:)
    }
  VERIFY_EQ(Grid[39][19], 57);
}

DEFINE_TEAM_CHECK(sections) {
  for (int Round = 0; Round < 10; ++Round) {
#pragma omp sections nowait
    {
      bump(Team.Cells[3 * Round]);
#pragma omp section
      bump(Team.Cells[3 * Round + 1]);
#pragma omp section
      bump(Team.Cells[3 * Round + 2]);
    }
  }
#pragma omp barrier
  VERIFY_RAN_ONCE(30);
}

DEFINE_TEAM_CHECK(single) {
  for (int Round = 0; Round < 30; ++Round) {
#pragma omp single nowait
    bump(Team.Cells[Round]);
  }
#pragma omp single
  Team.Counter += 5;
  VERIFY_EQ(Team.Counter, 5);
  VERIFY_RAN_ONCE(30);
}

DEFINE_TEAM_CHECK(copyprivate) {
  for (int Round = 0; Round < 4; ++Round) {
    int Scalar = -1;
    double Array[9] = {};
#pragma omp single copyprivate(Scalar, Array)
    {
      Scalar = bump(Team.Counter);
      Array[8] = Round + 0.5;
    }
    VERIFY_EQ(Scalar, Round);
    VERIFY_EQ(Array[8], Round + 0.5);
  }
}

DEFINE_TEAM_CHECK(masked) {
  int Last = omp_get_num_threads() - 1;
#pragma omp masked
  Team.Cells[0] += 1 + omp_get_thread_num();
#pragma omp masked filter(Last)
  Team.Cells[1] += 1 + Last - omp_get_thread_num();
#pragma omp masked filter(Last + 1)
  bump(Team.Cells[3]);
#pragma omp master
  Team.Cells[2] += 1 + omp_get_thread_num();
#pragma omp barrier
  VERIFY_RAN_ONCE(3);
}

#define VERIFY_COMBINED(...)                                                   \
  for (int Count : {0, 1, 1000, Size}) {                                       \
    PRAGMA(omp target teams __VA_ARGS__ map(Runs[:Size]))                      \
    for (int I = 0; I < Count; ++I)                                            \
      ++Runs[I];                                                               \
    for (int I = 0; I < Size; ++I) {                                           \
      VERIFY_EQ(Runs[I], I < Count);                                           \
      Runs[I] = 0;                                                             \
    }                                                                          \
  }

DEFINE_CHECK(combinedSchedules) {
  constexpr int Size = 1000003;
  unsigned char *Runs = new unsigned char[Size]();
  VERIFY_COMBINED(distribute);
  VERIFY_COMBINED(distribute simd dist_schedule(static, 77));
  VERIFY_COMBINED(loop);
  VERIFY_COMBINED(distribute parallel for schedule(static));
  VERIFY_COMBINED(distribute parallel for schedule(static, 5));
  VERIFY_COMBINED(distribute parallel for schedule(dynamic));
  VERIFY_COMBINED(distribute parallel for schedule(guided, 2));
  VERIFY_COMBINED(distribute parallel for schedule(runtime));
  VERIFY_COMBINED(distribute parallel for dist_schedule(static, 1000));
  VERIFY_COMBINED(distribute parallel for dist_schedule(static, 9));
  VERIFY_COMBINED(distribute parallel for simd dist_schedule(static, 500)
                      schedule(dynamic, 3));
  delete[] Runs;
}

DEFINE_CHECK(distributeChunksGoRoundRobin) {
#pragma omp target teams distribute parallel for num_teams(5) thread_limit(20) \
    dist_schedule(static, 50) schedule(static, 2)
  for (int I = 0; I < 2000; ++I) {
    VERIFY_EQ(omp_get_team_num(), I / 50 % omp_get_num_teams());
    VERIFY_EQ(omp_get_thread_num(), I % 50 / 2 % omp_get_num_threads());
  }
}
