// Atomics work on mapped data of any size, also in regions so small and so
// often repeated that the runtime takes its fastest path for them.
//
// RUN: %cc %s -o %t
// RUN: %t

#include "Inputs/Pattern.h"

enum { Updates = 20000 };

static void onScalars(int Start) {
  int Count = Start, Highest = -1;
  double Halves = Start;
#pragma omp target teams distribute parallel for map(tofrom : Count, Highest,  \
                                                         Halves)
  for (int I = 0; I < Updates; ++I) {
#pragma omp atomic
    ++Count;
#pragma omp atomic
    Halves += 0.5;
#pragma omp atomic compare
    if (Highest < I) {
      Highest = I;
    }
  }
  EXPECT_EQ(Count, Start + Updates);
  EXPECT(2 * Halves == 2 * Start + Updates);
  EXPECT_EQ(Highest, Updates - 1);
}

/// Each ticket is drawn exactly once.
static void onArray(int Length) {
  int *Bins = allocateInts(Length);
  long Next = 0;
#pragma omp target teams distribute parallel for map(tofrom : Next,            \
                                                         Bins[0 : Length])
  for (int I = 0; I < Updates; ++I) {
    long Ticket;
#pragma omp atomic capture
    Ticket = Next++;
#pragma omp atomic
    ++Bins[Ticket % Length];
  }
  EXPECT_EQ(Next, Updates);
  for (int I = 0; I < Length; ++I)
    EXPECT_EQ(Bins[I], Updates / Length);
  free(Bins);
}

int main(void) {
  for (int Round = 0; Round < 5; ++Round) {
    onScalars(Round);
    for (int Length = 2; Length <= Updates; Length *= 10)
      onArray(Length);
  }
}
