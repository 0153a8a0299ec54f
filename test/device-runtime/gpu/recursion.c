// Moderate recursion runs with the default settings.
//
// REQUIRES: gpu
// RUN: %cc -O0 %s -o %t-O0.exe
// RUN: %cc -O2 %s -o %t-O2.exe
// RUN: %cc -O2 -fno-offload-lto %s -o %t-no-lto.exe
// RUN: %{run-each}

#include "Offload.h"

static int sumDown(int Depth) {
  volatile int Frame[60];
  Frame[Depth] = Depth;
  return Depth == 0 ? 0 : sumDown(Depth - 1) + Frame[Depth];
}

static int countTasks(int Depth) {
  int Count = 0;
#pragma omp task shared(Count)
  Count = Depth == 0 ? 0 : countTasks(Depth - 1) + 1;
#pragma omp taskwait
  return Count;
}

static void findLevel(int Depth, int *Level) {
#pragma omp parallel num_threads(1)
  if (Depth == 1)
    *Level = omp_get_level();
  else
    findLevel(Depth - 1, Level);
}

int main(void) {
  // The later launches replay a graph.
  for (int Depth = 38; Depth <= 40; ++Depth) {
    int Sum = 0, NumTasks = 0, Level = 0;
#pragma omp target map(from : Sum, NumTasks, Level)
    {
      Sum = sumDown(Depth);
      NumTasks = countTasks(Depth);
      findLevel(Depth, &Level);
    }
    EXPECT_EQ(Sum, Depth * (Depth + 1) / 2);
    EXPECT_EQ(NumTasks, Depth);
    EXPECT_EQ(Level, Depth);
  }
}
