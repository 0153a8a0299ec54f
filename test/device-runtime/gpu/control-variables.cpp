// The routines that read and set internal control variables. A thread's setting
// is its own, is inherited by the regions that it starts, and ends with its
// task.
//
// REQUIRES: gpu
// RUN: %cxx %{flags} -O0 %s -o %t-O0.exe
// RUN: %cxx %{flags} -O2 %s -o %t-O2.exe
// RUN: %{run-each}

#include "Inputs/Teams.h"

DEFINE_CHECK(deviceNumbers) {
  int Device = omp_get_default_device();
#pragma omp target
  {
    VERIFY(!omp_is_initial_device());
    VERIFY_EQ(omp_get_device_num(), Device);
    VERIFY(omp_get_num_procs() >= 1);
  }
}

DEFINE_CHECK(limits) {
  for (int Threads : {1, 40, 256}) {
#pragma omp target teams num_teams(2) thread_limit(Threads)
#pragma omp parallel
    VERIFY_GRANTED(omp_get_thread_limit(), Threads);

#pragma omp target teams num_teams(2) thread_limit(Threads)
    {
      int Promised = omp_get_max_threads();
      VERIFY_GRANTED(Promised, Threads);
#pragma omp parallel
      {
        VERIFY_GRANTED(omp_get_thread_limit(), Threads);
        VERIFY(omp_get_num_threads() <= Promised);
      }
    }
  }
}

DEFINE_CHECK(numThreadsShapesLaterRegions) {
#pragma omp target teams num_teams(3) thread_limit(100)
  for (int Count = 1 + omp_get_team_num(); Count <= 100; Count += 31) {
#pragma omp parallel num_threads(2)
    VERIFY_GRANTED(omp_get_num_threads(), 2);
    omp_set_num_threads(Count);
    VERIFY_EQ(omp_get_max_threads(), Count);
#pragma omp parallel
    {
      VERIFY_GRANTED(omp_get_num_threads(), Count);
      VERIFY_EQ(omp_get_max_threads(), Count);
      omp_set_num_threads(5);
    }
    VERIFY_EQ(omp_get_max_threads(), Count);
  }
}

DEFINE_TEAM_CHECK(numThreadsIsPrivate) {
  int Mine = 1 + omp_get_thread_num() % 5;
  omp_set_num_threads(Mine);
#pragma omp barrier
  VERIFY_EQ(omp_get_max_threads(), Mine);
#pragma omp parallel
  {
    VERIFY_EQ(omp_get_max_threads(), Mine);
    omp_set_num_threads(9);
  }
  VERIFY_EQ(omp_get_max_threads(), Mine);
#pragma omp task if (false)
  {
    VERIFY_EQ(omp_get_max_threads(), Mine);
    omp_set_num_threads(8);
  }
  VERIFY_EQ(omp_get_max_threads(), Mine);
}

static bool hasSchedule(omp_sched_t Kind, int Chunk) {
  omp_sched_t ActualKind;
  int ActualChunk;
  omp_get_schedule(&ActualKind, &ActualChunk);
  return ActualKind == Kind && ActualChunk == Chunk;
}

DEFINE_CHECK(scheduleIsInherited) {
#pragma omp target
  {
    omp_set_schedule(omp_sched_guided, 7);
    VERIFY(hasSchedule(omp_sched_guided, 7));
#pragma omp parallel num_threads(40)
    {
      VERIFY(hasSchedule(omp_sched_guided, 7));
      omp_set_schedule(omp_sched_dynamic, 1 + omp_get_thread_num());
#pragma omp barrier
      VERIFY(hasSchedule(omp_sched_dynamic, 1 + omp_get_thread_num()));
    }
    VERIFY(hasSchedule(omp_sched_guided, 7));
    auto Monotonic =
        static_cast<omp_sched_t>(omp_sched_dynamic | omp_sched_monotonic);
    omp_set_schedule(Monotonic, 2);
    VERIFY(hasSchedule(Monotonic, 2));
    omp_set_schedule(omp_sched_dynamic, 0);
    VERIFY(hasSchedule(omp_sched_dynamic, 1));
  }
}

DEFINE_CHECK(maxActiveLevels) {
#pragma omp target
  {
    int Supported = omp_get_supported_active_levels();
    VERIFY(Supported >= 1);
    omp_set_max_active_levels(3);
    VERIFY_EQ(omp_get_max_active_levels(), Supported < 3 ? Supported : 3);
    omp_set_max_active_levels(0);
    VERIFY_EQ(omp_get_max_active_levels(), 0);
#pragma omp parallel num_threads(8)
    VERIFY_EQ(omp_get_num_threads(), 1);
    omp_set_max_active_levels(1);
#pragma omp parallel num_threads(8)
    {
      VERIFY_GRANTED(omp_get_num_threads(), 8);
#pragma omp parallel num_threads(2)
      VERIFY(omp_get_active_level() <= 1);
    }
  }
}

DEFINE_CHECK(dynamicAdjustment) {
#pragma omp target
  {
    // An implementation may ignore the request to turn it on.
    omp_set_dynamic(1);
    omp_set_dynamic(0);
    VERIFY(!omp_get_dynamic());
#pragma omp parallel num_threads(9)
    VERIFY(!omp_get_dynamic());
  }
}

DEFINE_CHECK(kernelsStartAfresh) {
  int Before = 0;
#pragma omp target teams num_teams(1) thread_limit(64) map(Before)
  {
    Before = omp_get_max_threads();
#pragma omp parallel
    omp_set_num_threads(3);
  }
#pragma omp target teams num_teams(1) thread_limit(64)
  VERIFY_EQ(omp_get_max_threads(), Before);
}

DEFINE_CHECK(placesAgree) {
#pragma omp target parallel num_threads(3)
  {
    int Places = omp_get_num_places();
    VERIFY(omp_get_place_num() >= -1 && omp_get_place_num() < Places);
    VERIFY(omp_get_partition_num_places() <= Places);
    VERIFY_EQ(omp_get_place_num_procs(Places), 0);
    VERIFY_EQ(omp_get_proc_bind(), omp_proc_bind_false);
  }
}

DEFINE_CHECK(defaults) {
#pragma omp target
  {
    VERIFY(!omp_get_cancellation());
    VERIFY(!omp_in_final());
    VERIFY(!omp_in_explicit_task());
    VERIFY_EQ(omp_get_max_task_priority(), 0);
    VERIFY(omp_get_max_teams() >= 0);
    VERIFY(omp_get_teams_thread_limit() >= 0);
  }
}

DEFINE_CHECK(clockAdvances) {
#pragma omp target
  {
    VERIFY(omp_get_wtick() > 0 && omp_get_wtick() < 1);
    double Start = omp_get_wtime(), Now = Start;
    while (Now == Start)
      Now = omp_get_wtime();
    VERIFY(Now > Start);
  }
}
