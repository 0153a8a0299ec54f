// Barriers, locks and critical regions, also where the threads of a warp have
// taken different paths and where there are more teams than the GPU can hold.
//
// REQUIRES: gpu
// RUN: %cxx %{flags} -O0 %s -o %t-O0.exe
// RUN: %cxx %{flags} -O2 %s -o %t-O2.exe
// RUN: %{run-each}

#include "Inputs/Teams.h"

/// Takes a time that differs between the threads of a warp.
static void dawdle(int Steps) {
  for (volatile int Left = Steps; Left > 0;)
    Left = Left - 1;
}

/// Loses updates unless the caller excludes all other threads.
static void slowIncrement(int &Counter) {
  int Old = Counter;
  dawdle(omp_get_thread_num() % 3);
  Counter = Old + 1;
}

template <TeamFunction Body> void onFullDevice() {
  inEveryKindOfTeam<Body>();
  // Unoptimised code takes too long to pass one lock through a whole GPU.
#ifdef __OPTIMIZE__
  constexpr int NumTeams = 1500;
#else
  constexpr int NumTeams = 150;
#endif
  inSPMDKernel<Body>(NumTeams, 200);
  inGenericKernel<Body>(NumTeams, 200);
}

#define DEFINE_CROWDED_CHECK(Name)                                             \
  static void Name##InTeam(TeamData &Team);                                    \
  DEFINE_CHECK(Name) { onFullDevice<Name##InTeam>(); }                         \
  static void Name##InTeam(TeamData &Team)

DEFINE_CROWDED_CHECK(barrierAfterDivergence) {
  int Thread = omp_get_thread_num(), Threads = omp_get_num_threads();
  for (int Round = 1; Round <= 6; ++Round) {
    if (Thread % 3 == Round % 3)
      dawdle(20 + Thread % 7 * 10);
    Team.Cells[Thread] = Round;
#pragma omp barrier
    VERIFY_EQ(Team.Cells[(Thread + 1) % Threads], Round);
    VERIFY_EQ(Team.Cells[(Thread + 37) % Threads], Round);
#pragma omp barrier
  }
}

DEFINE_CROWDED_CHECK(barrierAfterSlowSingle) {
  for (int Round = 1; Round <= 5; ++Round) {
#pragma omp single
    {
      dawdle(200);
      ++Team.Counter;
    }
    VERIFY_EQ(Team.Counter, Round);
#pragma omp barrier
#pragma omp masked
    dawdle(200);
  }
}

DEFINE_CROWDED_CHECK(critical) {
#pragma omp critical
  slowIncrement(Team.Counter);
  if (omp_get_thread_num() % 2) {
#pragma omp critical(outer)
    {
      slowIncrement(Team.Cells[0]);
#pragma omp critical(inner) hint(omp_sync_hint_contended)
      slowIncrement(Team.Cells[1]);
    }
  } else {
#pragma omp critical(inner) hint(omp_sync_hint_contended)
    slowIncrement(Team.Cells[1]);
  }
#pragma omp barrier
  VERIFY_EQ(Team.Counter, omp_get_num_threads());
  VERIFY_EQ(Team.Cells[0], omp_get_num_threads() / 2);
  VERIFY_EQ(Team.Cells[1], omp_get_num_threads());
}

DEFINE_CROWDED_CHECK(lock) {
#pragma omp single
  omp_init_lock(&Team.Lock);
  if (omp_get_thread_num() % 3) {
    omp_set_lock(&Team.Lock);
  } else {
    while (!omp_test_lock(&Team.Lock))
      dawdle(5);
  }
  slowIncrement(Team.Counter);
  omp_unset_lock(&Team.Lock);
#pragma omp barrier
  VERIFY_EQ(Team.Counter, omp_get_num_threads());
#pragma omp single
  omp_destroy_lock(&Team.Lock);
}

DEFINE_CROWDED_CHECK(nestLock) {
#pragma omp single
  omp_init_nest_lock(&Team.NestLock);
  int Depth = 1 + omp_get_thread_num() % 3;
  for (int I = 0; I < Depth; ++I)
    omp_set_nest_lock(&Team.NestLock);
  VERIFY_EQ(omp_test_nest_lock(&Team.NestLock), Depth + 1);
  for (int I = 0; I < Depth; ++I)
    omp_unset_nest_lock(&Team.NestLock);
  slowIncrement(Team.Counter);
  omp_unset_nest_lock(&Team.NestLock);
#pragma omp barrier
  VERIFY_EQ(Team.Counter, omp_get_num_threads());
#pragma omp single
  omp_destroy_nest_lock(&Team.NestLock);
}

DEFINE_TEAM_CHECK(heldLocksRefuseOthers) {
#pragma omp masked
  {
    omp_init_lock_with_hint(&Team.Lock, omp_sync_hint_uncontended);
    omp_init_nest_lock_with_hint(&Team.NestLock, omp_sync_hint_speculative);
    VERIFY(omp_test_lock(&Team.Lock));
    VERIFY_EQ(omp_test_nest_lock(&Team.NestLock), 1);
  }
#pragma omp barrier
  if (omp_get_thread_num() != 0) {
    VERIFY(!omp_test_lock(&Team.Lock));
    VERIFY(!omp_test_nest_lock(&Team.NestLock));
  }
#pragma omp barrier
#pragma omp masked
  {
    omp_unset_lock(&Team.Lock);
    omp_unset_nest_lock(&Team.NestLock);
    omp_destroy_lock(&Team.Lock);
    omp_destroy_nest_lock(&Team.NestLock);
  }
}

/// A task owns a lock, and not the thread that runs it.
DEFINE_CHECK(nestLockBelongsToTask) {
#pragma omp target
  {
    omp_nest_lock_t Lock;
    omp_init_nest_lock(&Lock);
    omp_set_nest_lock(&Lock);
#pragma omp task if (false) shared(Lock)
    VERIFY(!omp_test_nest_lock(&Lock));
    omp_unset_nest_lock(&Lock);
  }
}

DEFINE_CHECK(lockInLocalVariable) {
#pragma omp target teams num_teams(200) thread_limit(128)
  {
    omp_lock_t Lock;
    int Counter = 0;
    omp_init_lock(&Lock);
#pragma omp parallel for
    for (int I = 0; I < 300; ++I) {
      omp_set_lock(&Lock);
      slowIncrement(Counter);
      omp_unset_lock(&Lock);
    }
    omp_destroy_lock(&Lock);
    VERIFY_EQ(Counter, 300);
  }
}

/// OpenMP promises exclusion only within a team, but programs rely on more.
DEFINE_CHECK(locksAcrossTeams) {
  constexpr int Bins = 509, Trips = Bins * 400;
  omp_lock_t Locks[Bins];
  int Counts[Bins] = {};
#pragma omp target data map(alloc : Locks) map(Counts)
  {
#pragma omp target teams distribute parallel for
    for (int Bin = 0; Bin < Bins; ++Bin)
      omp_init_lock(&Locks[Bin]);
#pragma omp target teams distribute parallel for
    for (int I = 0; I < Trips; ++I) {
      int Bin = I / 4 % Bins;
      omp_set_lock(&Locks[Bin]);
      slowIncrement(Counts[Bin]);
      omp_unset_lock(&Locks[Bin]);
    }
  }
  for (int Count : Counts)
    VERIFY_EQ(Count, 400);
}

/// Each thread waits for its right neighbour, which is mostly in the same warp.
DEFINE_TEAM_CHECK(flushPassesMessages) {
  int Thread = omp_get_thread_num(), Threads = omp_get_num_threads();
  int *Ready = Team.Cells, *Letters = Team.Cells + 512;
  if (Thread + 1 < Threads)
    while (!__atomic_load_n(&Ready[Thread + 1], __ATOMIC_RELAXED))
      dawdle(1);
#pragma omp flush
  Letters[Thread] = Letters[Thread + 1] + 1;
#pragma omp flush
  __atomic_store_n(&Ready[Thread], 1, __ATOMIC_RELAXED);
  VERIFY_EQ(Letters[Thread], Threads - Thread);
}
