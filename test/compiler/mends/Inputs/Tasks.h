// Keeps target tasks from starting until the code that created them has gone.

#ifndef BACKHAUL_TEST_COMPILER_MENDS_TASKS_H
#define BACKHAUL_TEST_COMPILER_MENDS_TASKS_H

#include "Gate.h"

/// A task with `depend(in : Barred)` waits for releaseTasks.
static int Barred;

static inline struct Gate *holdTasks(void) {
  struct Gate *G = createGate();
#pragma omp target nowait depend(out : Barred) is_device_ptr(G)
  passGate(G, 0);
  return G;
}

/// First overwrites the frames of the functions that have returned.
__attribute__((noinline)) static void releaseTasks(struct Gate *G) {
  volatile char Frames[1 << 14];
  for (size_t I = 0; I < sizeof Frames; ++I)
    Frames[I] = 0x55;
  G->Open = 1;
#pragma omp taskwait
}

#endif // BACKHAUL_TEST_COMPILER_MENDS_TASKS_H
