// Defines the functions of Orphans.h. It has no kernel.

#include "Orphans.h"

#include <omp.h>

#pragma omp begin declare target
long sumOfRow(int Row, int Length) {
  long Sum = 0;
#pragma omp parallel for reduction(+ : Sum)
  for (int I = 0; I < Length; ++I)
    Sum += Row + I;
  return Sum;
}

int countThreads(int Asked) {
  int Count = 0;
#pragma omp parallel num_threads(Asked)
  __atomic_fetch_add(&Count, 1, __ATOMIC_RELAXED);
  return Count;
}

void incrementAll(int *Cells, int Count) {
#pragma omp for
  for (int I = 0; I < Count; ++I)
    ++Cells[I];
}

void waitForTeam() {
#pragma omp barrier
}

Position getPosition() {
  return {omp_get_thread_num(), omp_get_num_threads(), omp_get_level(),
          omp_get_active_level(), omp_get_max_threads()};
}

void setNumThreads(int Count) { omp_set_num_threads(Count); }

void callInParallel(void (*Function)(int *), int *Argument) {
#pragma omp parallel
  Function(Argument);
}
#pragma omp end declare target
