// A kernel that only starts teams uses the main thread's workers, but only
// where neither the kernel nor the host can notice that.
//
// REQUIRES: cpu
// DEFINE: %{run} = env OMP_NUM_THREADS=4
// RUN: %cc %s -o %t
// RUN: %if !asan && !tsan %{ %{run} %t sharesWorkers %}
// RUN: %if !asan && !tsan %{ %{run} OMP_PROC_BIND=true %t sharesWorkers %}
// RUN: %{run} %t hasOwnControls
// RUN: %{run} KMP_GTID_MODE=1 %t numbersThreads
// RUN: %{run} %t leavesHostTeams
// RUN: %{run} %t leavesHostTasksPending
// RUN: %{run} %t leavesAffinityAlone
// RUN: %{run} %t keepsLoopsApart
//
// A threadprivate variable rules the sharing out for the whole program.
// RUN: %cc -DTHREADPRIVATE %s -o %t.private
// RUN: %{run} %t.private keepsThreadPrivate

#define _GNU_SOURCE
#include "Offload.h"

#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NumThreads = 4 };

static void sharesWorkers(void) {
  long OnHost[NumThreads] = {0}, InKernel[NumThreads] = {0};
  for (int Round = 0; Round < 3; ++Round) {
#pragma omp target parallel map(InKernel)
    InKernel[omp_get_thread_num()] = syscall(SYS_gettid);
#pragma omp parallel
    OnHost[omp_get_thread_num()] = syscall(SYS_gettid);
    for (int Thread = 0; Thread < NumThreads; ++Thread)
      EXPECT_EQ(InKernel[Thread], OnHost[Thread]);
  }
}

/// libomp may tell threads apart by their stacks, and a kernel has its own.
static void numbersThreads(void) {
  for (int Round = 0; Round < 3; ++Round) {
    int OnHost = 0, InKernel = 0;
#pragma omp parallel reduction(| : OnHost)
    OnHost |= 1 << omp_get_thread_num();
#pragma omp target parallel reduction(| : InKernel)
    InKernel |= 1 << omp_get_thread_num();
    EXPECT_EQ(OnHost, (1 << NumThreads) - 1);
    EXPECT_EQ(InKernel, (1 << NumThreads) - 1);
  }
}

typedef struct {
  int MaxThreads, IsDynamic, MaxLevels, Chunk;
  omp_sched_t Schedule;
} ControlsTy;

static ControlsTy readControls(void) {
  ControlsTy Controls = {.MaxThreads = omp_get_max_threads(),
                         .IsDynamic = omp_get_dynamic(),
                         .MaxLevels = omp_get_max_active_levels()};
  omp_get_schedule(&Controls.Schedule, &Controls.Chunk);
  return Controls;
}

static void writeControls(ControlsTy Controls) {
  omp_set_num_threads(Controls.MaxThreads);
  omp_set_dynamic(Controls.IsDynamic);
  omp_set_max_active_levels(Controls.MaxLevels);
  omp_set_schedule(Controls.Schedule, Controls.Chunk);
}

static void expectSame(ControlsTy Actual, ControlsTy Expected) {
  EXPECT(memcmp(&Actual, &Expected, sizeof Actual) == 0);
}

static void hasOwnControls(void) {
  const ControlsTy Initial = readControls();
  ControlsTy Changed[] = {Initial, Initial, Initial, Initial};
  Changed[0].MaxThreads = 2;
  Changed[1].IsDynamic = 1;
  Changed[2].MaxLevels = 3;
  Changed[3].Schedule = omp_sched_guided;
  Changed[3].Chunk = 7;
  for (int Case = 0; Case < 4; ++Case) {
    ControlsTy Seen;
    writeControls(Changed[Case]);
#pragma omp target map(from : Seen)
    Seen = readControls();
    expectSame(Seen, Initial);
    writeControls(Initial);
  }
  for (int Case = 0; Case < 4; ++Case) {
#pragma omp target
    writeControls(Changed[Case]);
    expectSame(readControls(), Initial);
  }
}

static void countTeams(int *Count) {
#pragma omp target teams num_teams(2) map(Count[0])
  if (omp_get_team_num() == 1)
    *Count = omp_get_num_teams();
}

static void leavesHostTeams(void) {
  int Counts[2] = {0}, Teams[2] = {-1, -1};
#pragma omp teams distribute num_teams(1)
  for (int Round = 0; Round < 2; ++Round) {
    countTeams(&Counts[Round]);
    Teams[Round] = omp_get_num_teams();
  }
  for (int Round = 0; Round < 2; ++Round) {
    EXPECT_EQ(Counts[Round], 2);
    EXPECT_EQ(Teams[Round], 1);
  }
}

static void meetAtBarrier(void) {
#pragma omp barrier
}

static void *fulfillLater(void *Event) {
  usleep(50000);
  omp_fulfill_event(*(omp_event_handle_t *)Event);
  return NULL;
}

/// The kernel's barrier must not wait for the host's tasks, and the host's
/// barrier must still do so afterwards.
static void leavesHostTasksPending(void) {
  omp_event_handle_t Event;
  int NumRun = 0;
#pragma omp task detach(Event) depend(out : NumRun) shared(NumRun)
  ++NumRun;
#pragma omp task depend(inout : NumRun) shared(NumRun)
  ++NumRun;
#pragma omp target
  meetAtBarrier();
  pthread_t Thread;
  EXPECT_EQ(pthread_create(&Thread, NULL, fulfillLater, &Event), 0);
  meetAtBarrier();
  EXPECT_EQ(NumRun, 2);
  EXPECT_EQ(pthread_join(Thread, NULL), 0);
}

static void leavesAffinityAlone(void) {
  cpu_set_t All, Before = {0}, After;
  EXPECT_EQ(sched_getaffinity(0, sizeof All, &All), 0);
  CPU_SET(sched_getcpu(), &Before);
  EXPECT_EQ(sched_setaffinity(0, sizeof Before, &Before), 0);
  cpu_set_t OfWorker = {0};
#pragma omp target parallel map(OfWorker)
  if (omp_get_thread_num() == 1)
    sched_getaffinity(0, sizeof OfWorker, &OfWorker);
  EXPECT(CPU_EQUAL(&OfWorker, &All));
  EXPECT_EQ(sched_getaffinity(0, sizeof After, &After), 0);
  EXPECT(CPU_EQUAL(&Before, &After));
}

static int sumBelow(int End) {
  static int Sum;
  Sum = 0;
#pragma omp for schedule(dynamic)
  for (int I = 0; I < End; ++I)
    Sum += I;
  return Sum;
}

/// Neither loop is in a parallel region, so libomp keeps the progress of both
/// in one place.
static void keepsLoopsApart(void) {
  volatile long NumRounds = 5;
  int Total = 0;
#pragma omp for schedule(dynamic)
  for (long Round = 0; Round < NumRounds; ++Round) {
#pragma omp target map(Total)
    Total += sumBelow(10);
  }
  EXPECT_EQ(Total, 5 * 45);
}

static int Mark;
#ifdef THREADPRIVATE
#pragma omp threadprivate(Mark)
#endif

static void keepsThreadPrivate(void) {
#pragma omp parallel
  Mark = omp_get_thread_num() + 1;

  // The first kernel would release two workers, and the second would take them.
  int Count = 0;
#pragma omp target parallel num_threads(2) reduction(+ : Count)
  ++Count;
#pragma omp target parallel nowait reduction(+ : Count)
  ++Count;
#pragma omp taskwait
  EXPECT_EQ(Count, 2 + NumThreads);

#pragma omp parallel
  EXPECT_EQ(Mark, omp_get_thread_num() + 1);
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(sharesWorkers),
               SCENARIO(numbersThreads), SCENARIO(hasOwnControls),
               SCENARIO(leavesHostTeams), SCENARIO(leavesAffinityAlone),
               SCENARIO(keepsLoopsApart), SCENARIO(keepsThreadPrivate),
               SCENARIO(leavesHostTasksPending));
}
