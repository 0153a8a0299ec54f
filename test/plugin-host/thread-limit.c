// `thread_limit` on a `target` construct limits the parallel regions of its
// kernel, and of no later one.
//
// REQUIRES: cpu
// RUN: %cc %s -o %t
// RUN: env OMP_NUM_THREADS=5 %t

#include "Offload.h"

static int countThreads(void) {
  int Count = 0;
#pragma omp parallel reduction(+ : Count)
  ++Count;
  return Count;
}

int main(void) {
  for (int Limit = 1; Limit <= 4; ++Limit) {
    int Count = 0, Reported = 0;
#pragma omp target thread_limit(Limit) map(Count, Reported)
    {
      Count = countThreads();
      Reported = omp_get_thread_limit();
    }
    EXPECT_EQ(Count, Limit);
    EXPECT_EQ(Reported, Limit);

    Count = 0;
#pragma omp target parallel thread_limit(Limit) reduction(+ : Count) nowait
    ++Count;
#pragma omp taskwait
    EXPECT_EQ(Count, Limit);

#pragma omp target map(Count)
    Count = countThreads();
    EXPECT_EQ(Count, 5);
#pragma omp target map(Count) nowait
    Count = countThreads();
#pragma omp taskwait
    EXPECT_EQ(Count, 5);
  }
}
