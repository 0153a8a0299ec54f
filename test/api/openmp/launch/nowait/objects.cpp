// A target task's private objects are destroyed once, after its kernel.
//
// RUN: %cxx -Wno-openmp-mapping %s -o %t
// RUN: %t
// RUN: env LIBOMP_USE_HIDDEN_HELPER_TASK=0 %t

#include "Gate.h"

#include <atomic>

static std::atomic<int> NumAlive;

static void count(int Change) {
#ifndef __NVPTX__
  if (omp_is_initial_device())
    NumAlive += Change;
#endif
}

struct CountedTy {
  CountedTy() { count(1); }
  CountedTy(const CountedTy &Other) : Value(Other.Value) { count(1); }
  ~CountedTy() { count(-1); }
  int Value = 5;
};

static void startTask(Gate *G, int *Seen) {
  CountedTy Object;
#pragma omp target nowait firstprivate(Object) is_device_ptr(G)                \
    map(from : Seen[0 : 1])
  *Seen = passGate(G, 0) ? Object.Value : -1;
}

static void letTaskEnd(Gate *G) {
  awaitArrivals(G, 1);
  usleep(20000);
  EXPECT(NumAlive > 0);
  G->Open = 1;
}

int main() {
  int Seen[2] = {};
  Gate *G = createGate();
  startTask(G, &Seen[0]);
  letTaskEnd(G);
#pragma omp taskwait
  EXPECT_EQ(NumAlive, 0);

  G = createGate();
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task
    startTask(G, &Seen[1]);
    letTaskEnd(G);
  }
  EXPECT_EQ(NumAlive, 0);
  EXPECT_EQ(Seen[0] + Seen[1], 10);
}
