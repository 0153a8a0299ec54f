// The CPU device runs a kernel on the thread that waits for it. The kernel
// still has a device's OpenMP state and stack, and leaves the thread's alone.
//
// REQUIRES: cpu
// RUN: %cc %s -o %t
// RUN: %if !asan && !tsan %{ %t needsNoOtherThread %}
// RUN: %if !asan && !tsan %{ %t runsTasksOnTheirWorker %}
// RUN: %t letsTasksMeet
// RUN: env OMP_NUM_THREADS=3 %t hasOwnState
// RUN: env OMP_NUM_THREADS=3 KMP_GTID_MODE=2 %t hasOwnState
// RUN: env OMP_NUM_THREADS=3 OMP_PROC_BIND=true %t hasOwnState
// RUN: %t leavesHostTasksAlone
// RUN: %t leavesAffinityAlone
// RUN: %t hasOwnStack
// RUN: env OMP_STACKSIZE=40M %t hasLargerStack

#define _GNU_SOURCE
#include "Offload.h"

#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static void needsNoOtherThread(void) {
#pragma omp parallel num_threads(4)
  for (int Round = 0; Round < 3; ++Round) {
    pid_t Runner = 0;
#pragma omp target map(from : Runner)
    Runner = syscall(SYS_gettid);
    EXPECT_EQ(Runner, syscall(SYS_gettid));
  }

  // On a GPU, these regions would form a chain. A call of gettid would end it.
  void *Threads[3];
#pragma omp target data map(from : Threads)
  for (int Round = 0; Round < 3; ++Round) {
#pragma omp target
    Threads[Round] = __builtin_thread_pointer();
  }
  for (int Round = 0; Round < 3; ++Round)
    EXPECT(Threads[Round] == __builtin_thread_pointer());
}

static void runsTasksOnTheirWorker(void) {
  char Names[3][16] = {0};
  for (int Round = 0; Round < 3; ++Round) {
#pragma omp target nowait depend(inout : Names) map(Names)
    syscall(SYS_prctl, PR_GET_NAME, Names[Round]);
  }
#pragma omp taskwait
  for (int Round = 0; Round < 3; ++Round)
    EXPECT(strcmp(Names[Round], "backhaul-task") == 0);
}

/// Each kernel waits for all the others, which are more than there are workers.
static void letsTasksMeet(void) {
  enum { NumKernels = 24 };
  int NumArrived = 0;
#pragma omp target data map(NumArrived)
  {
    for (int Kernel = 0; Kernel < NumKernels; ++Kernel) {
#pragma omp target nowait map(alloc : NumArrived)
      {
        __atomic_add_fetch(&NumArrived, 1, __ATOMIC_RELAXED);
        while (__atomic_load_n(&NumArrived, __ATOMIC_RELAXED) < NumKernels)
          syscall(SYS_sched_yield);
      }
    }
#pragma omp taskwait
  }
  EXPECT_EQ(NumArrived, NumKernels);
}

static void checkDeviceState(void) {
  int Level = -1, Thread = -1, MaxThreads = -1, IsDynamic = -1, TeamSize = 0;
#pragma omp target map(Level, Thread, MaxThreads, IsDynamic, TeamSize)
  {
    Level = omp_get_level();
    Thread = omp_get_thread_num();
    MaxThreads = omp_get_max_threads();
    IsDynamic = omp_get_dynamic();
    omp_set_schedule(omp_sched_guided, 7);
#pragma omp parallel reduction(+ : TeamSize)
    ++TeamSize;
  }
  EXPECT_EQ(Level, 0);
  EXPECT_EQ(Thread, 0);
  EXPECT_EQ(MaxThreads, 3);
  EXPECT_EQ(IsDynamic, 0);
  EXPECT_EQ(TeamSize, 3);
}

static void hasOwnState(void) {
  omp_set_num_threads(2);
  omp_set_schedule(omp_sched_dynamic, 5);
#pragma omp parallel
  {
    int Thread = omp_get_thread_num();
    omp_set_dynamic(1);
    for (int Round = 0; Round < 3; ++Round)
      checkDeviceState();

    omp_sched_t Kind;
    int Chunk;
    omp_get_schedule(&Kind, &Chunk);
    EXPECT_EQ(Chunk, 5);
    EXPECT_EQ(omp_get_thread_num(), Thread);
    EXPECT_EQ(omp_get_num_threads(), 2);
  }
  checkDeviceState();
}

/// A kernel's taskwait would hang if it saw the host's task.
static void leavesHostTasksAlone(void) {
  omp_event_handle_t Event;
  int Value = 0;
#pragma omp task detach(Event)
  {
  }
#pragma omp target map(Value)
  {
#pragma omp task shared(Value)
    Value = 1;
#pragma omp taskwait
  }
  omp_fulfill_event(Event);
#pragma omp taskwait
  EXPECT_EQ(Value, 1);
}

static void leavesAffinityAlone(void) {
  int NumCPUs = omp_get_num_procs();
  cpu_set_t Before = {0}, After;
  CPU_SET(sched_getcpu(), &Before);
  EXPECT_EQ(sched_setaffinity(0, sizeof Before, &Before), 0);
  int NumWorkerCPUs = 0;
#pragma omp target parallel num_threads(2) map(NumWorkerCPUs)
  if (omp_get_thread_num() == 1) {
    cpu_set_t Set;
    sched_getaffinity(0, sizeof Set, &Set);
    NumWorkerCPUs = CPU_COUNT(&Set);
  }
  EXPECT_EQ(NumWorkerCPUs, NumCPUs);
  EXPECT_EQ(sched_getaffinity(0, sizeof After, &After), 0);
  EXPECT(CPU_EQUAL(&Before, &After));
}

static int touchStack(int Size) {
  volatile char Frame[Size];
  for (int At = Size - 1; At >= 0; At -= 1024)
    Frame[At] = 1;
  return Frame[Size - 1];
}

static void *useStack(void *Size) {
  int Value = *(int *)Size;
#pragma omp target map(Value)
  Value = touchStack(Value);
  EXPECT_EQ(Value, 1);
  return NULL;
}

static void useStackFromSmallThreads(int Size) {
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, 2 << 20);
  for (int Round = 0; Round < 3; ++Round) {
    pthread_t Thread;
    EXPECT_EQ(pthread_create(&Thread, &Attributes, useStack, &Size), 0);
    EXPECT_EQ(pthread_join(Thread, NULL), 0);
  }
}

static void hasOwnStack(void) { useStackFromSmallThreads(6 << 20); }
static void hasLargerStack(void) { useStackFromSmallThreads(30 << 20); }

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(needsNoOtherThread),
               SCENARIO(runsTasksOnTheirWorker), SCENARIO(letsTasksMeet),
               SCENARIO(hasOwnState), SCENARIO(leavesHostTasksAlone),
               SCENARIO(leavesAffinityAlone), SCENARIO(hasOwnStack),
               SCENARIO(hasLargerStack));
}
