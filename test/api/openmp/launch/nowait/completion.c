// A target task is complete only once its kernel and its copies are, whatever
// it is that waits for the task.
//
// RUN: %cc %s -o %t
// RUN: %t
// RUN: env LIBOMP_USE_HIDDEN_HELPER_TASK=0 %t

#include "Gate.h"

#include <pthread.h>

enum { Count = 1 << 20 };
static int Data[Count];
static struct Gate *TheGate;

static void *openLate(void *G) {
  openGateLate(G);
  return NULL;
}

static void startProducer(void) {
  struct Gate *G = TheGate;
#pragma omp target nowait depend(out : Data) is_device_ptr(G) map(tofrom : Data)
  Data[0] = Data[Count - 1] = passGate(G, 0);
}

static void expectProduced(void) { EXPECT_EQ(Data[0] + Data[Count - 1], 2); }

static void byTaskwait(void) {
  startProducer();
#pragma omp taskwait
  expectProduced();
}

static void byTaskgroup(void) {
#pragma omp taskgroup
  startProducer();
  expectProduced();
}

static void byBarrier(void) {
#pragma omp parallel num_threads(2)
  {
#pragma omp masked
    startProducer();
#pragma omp barrier
    expectProduced();
  }
}

static void byBarrierAfterTask(void) {
#pragma omp parallel num_threads(2)
#pragma omp masked
#pragma omp task
  startProducer();
  expectProduced();
}

static void byBarrierOfOneThread(void) {
#pragma omp parallel num_threads(1)
#pragma omp task
  startProducer();
  expectProduced();
}

static void byTaskgroupAroundTasks(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp taskloop num_tasks(1)
    for (int I = 0; I < 1; ++I)
#pragma omp task
      startProducer();
    expectProduced();
  }
}

static void byBeingIncluded(void) {
#pragma omp task final(1)
  {
    startProducer();
    expectProduced();
  }
#pragma omp taskwait
}

static void *produceAndEnd(void *Unused) {
  startProducer();
  return Unused;
}

static void byEndOfThread(void) {
  pthread_t Thread;
  EXPECT_EQ(pthread_create(&Thread, NULL, produceAndEnd, NULL), 0);
  pthread_join(Thread, NULL);
  expectProduced();
}

static void byHostTask(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    startProducer();
#pragma omp task depend(in : Data)
    expectProduced();
  }
}

static void bySynchronousRegion(void) {
  int Seen = 0;
  startProducer();
#pragma omp target depend(in : Data) map(to : Data) map(from : Seen)
  Seen = Data[Count - 1];
  EXPECT_EQ(Seen, 1);
#pragma omp taskwait
}

static void byDataConstructs(void) {
#pragma omp target enter data nowait depend(out : Data) map(to : Data)
  startProducer();
#pragma omp target update nowait depend(inout : Data) from(Data[0 : 1])
#pragma omp target exit data nowait depend(inout : Data)                       \
    map(from : Data[1 : Count - 1])
#pragma omp taskwait
  expectProduced();
}

int main(void) {
  void (*const Waits[])(void) = {
      byTaskwait,         byTaskgroup,          byBarrier,
      byHostTask,         bySynchronousRegion,  byDataConstructs,
      byBarrierAfterTask, byBarrierOfOneThread, byTaskgroupAroundTasks,
      byBeingIncluded,    byEndOfThread};
  // Under LLVM 16's own runtime, libomp's hidden helpers miss the later ones.
  int NumWaits = __clang_major__ == 16 ? 6 : COUNT_OF(Waits);
  for (int I = 0; I < NumWaits; ++I) {
    Data[0] = Data[Count - 1] = 0;
    TheGate = createGate();
    // A thread of its own, as the task may run undeferred.
    pthread_t Opener;
    EXPECT_EQ(pthread_create(&Opener, NULL, openLate, TheGate), 0);
    Waits[I]();
    EXPECT(!isPresent(Data));
    pthread_join(Opener, NULL);
  }
}
