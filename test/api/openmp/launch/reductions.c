// Reductions across teams need scratch space and counters for each launch,
// which no two launches in flight may share.
//
// RUN: %cc %s -o %t
// RUN: env KMP_WARNINGS=false %t

#include "Offload.h"

static long triangle(long Count) { return Count * (Count - 1) / 2; }

static void sum(int Count, int Teams) {
  long Sum = 5;
#pragma omp target teams distribute parallel for reduction(+ : Sum)            \
    num_teams(Teams)
  for (int I = 0; I < Count; ++I)
    Sum += I;
  EXPECT_EQ(Sum, 5 + triangle(Count));
}

static void severalAtOnce(int Count) {
  double Sum = 0;
  int Largest = -1;
  char Any = 0;
  long Bins[16] = {0};
#pragma omp target teams distribute parallel for reduction(+ : Sum, Bins)      \
    reduction(max : Largest) reduction(| : Any)
  for (int I = 0; I < 16 * Count; ++I) {
    Sum += I;
    Largest = I > Largest ? I : Largest;
    Any |= I == 7;
    ++Bins[I % 16];
  }
  EXPECT_EQ((long)Sum, triangle(16 * Count));
  EXPECT_EQ(Largest, 16 * Count - 1);
  EXPECT_EQ(Any, 1);
  for (int I = 0; I < 16; ++I)
    EXPECT_EQ(Bins[I], Count);
}

/// Recurs so that each task has a variable of its own.
static void deferred(int Tasks) {
  long Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum) nowait
  for (int I = 0; I < 20000 + Tasks; ++I)
    Sum += I;
  if (Tasks > 1)
    deferred(Tasks - 1);
#pragma omp taskwait
  EXPECT_EQ(Sum, triangle(20000 + Tasks));
}

int main(void) {
  // The device runtime's scratch space has 1024 slots.
  const int Teams[] = {1, 2, 1023, 1024, 1025, 5000, 3};
  for (int I = 0; I < COUNT_OF(Teams); ++I)
    sum(1000000, Teams[I]);
  sum(0, 4);
  severalAtOnce(1);
  severalAtOnce(10000);
#pragma omp parallel for num_threads(8)
  for (int I = 0; I < 80; ++I) {
    sum(50000 + I, 1 + I);
    severalAtOnce(1000 + I);
  }
  deferred(16);
}
