// Random graphs of host and target tasks, with every kind of dependence, give
// what running the tasks one after the other gives.
//
// RUN: %cc %s -o %t
// RUN: %t

#include "Gate.h"
#include "Random.h"

#include <pthread.h>

enum { NumCells = 5, NumTasks = 400 };

struct Graph {
  /// Both sides can reach this, so only the dependences order the tasks.
  unsigned *Cells;
  unsigned Expected[NumCells];
  uint64_t Random;
};

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define ON_EITHER_SIDE(G, Body, ...)                                           \
  if (pick(&(G)->Random, 3)) {                                                 \
    PRAGMA(omp target nowait is_device_ptr(C) __VA_ARGS__) Body                \
  } else {                                                                     \
    PRAGMA(omp task __VA_ARGS__) Body                                          \
  }

// clang-format off
static void addTask(struct Graph *G, unsigned Salt) {
  unsigned *C = G->Cells, *E = G->Expected;
  int To = pick(&G->Random, NumCells), From = pick(&G->Random, NumCells);
  switch (pick(&G->Random, 12)) {
  case 0:
  case 1:
    ON_EITHER_SIDE(G, C[To] += Salt;, depend(mutexinoutset : C[To]))
    E[To] += Salt;
    break;
  case 2:
    // The tasks of a set may overlap, so they all write the same.
    ON_EITHER_SIDE(G, __atomic_store_n(&C[To], 7, __ATOMIC_RELAXED);, depend(inoutset : C[To]))
    E[To] = 7;
    break;
  case 3:
    ON_EITHER_SIDE(G, C[To] ^= C[From] + Salt;, depend(inout : omp_all_memory))
    E[To] ^= E[From] + Salt;
    break;
  default:
    ON_EITHER_SIDE(G, C[To] = 31 * C[To] + C[From];, depend(in : C[From]) depend(inout : C[To]))
    E[To] = 31 * E[To] + E[From];
  }
}
// clang-format on

static void *runGraph(void *Seed) {
  struct Graph G = {llvm_omp_target_alloc_host(sizeof G.Expected, 0),
                    {1, 2, 3, 4, 5},
                    (uintptr_t)Seed};
  memcpy(G.Cells, G.Expected, sizeof G.Expected);
  for (int I = 0; I < NumTasks; ++I)
    addTask(&G, I);
#pragma omp taskwait
  for (int I = 0; I < NumCells; ++I)
    EXPECT_EQ(G.Cells[I], G.Expected[I]);
  return NULL;
}

int main(void) {
  runGraph((void *)1);
  pthread_t Thread;
  EXPECT_EQ(pthread_create(&Thread, NULL, runGraph, (void *)2), 0);
#pragma omp parallel num_threads(3)
  {
    runGraph((void *)(uintptr_t)(10 + omp_get_thread_num()));
#pragma omp task
    runGraph((void *)(uintptr_t)(20 + omp_get_thread_num()));
  }
  pthread_join(Thread, NULL);
#pragma omp task
  runGraph((void *)3);
}
