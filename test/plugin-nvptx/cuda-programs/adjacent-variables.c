// One construct updates two declare-target arrays that lie side by side. To the
// driver they are separate objects, which a single copy must not span.
//
// RUN: %cc %s -o %t
// RUN: %t

#include "Inputs/Pattern.h"

// The lengths leave no room for padding, and take different paths.
#pragma omp begin declare target
int SmallLeft[64], SmallRight[64];
int MediumLeft[2048], MediumRight[2048];
int LargeLeft[16384], LargeRight[16384];
#pragma omp end declare target

static void updateBoth(int *A, int *B, int Length) {
  int FirstOfA = fillAfresh(A, Length), FirstOfB = fillAfresh(B, Length);
#pragma omp target update to(A[0 : Length], B[0 : Length])
#pragma omp target map(present, alloc : A[0 : Length], B[0 : Length])
  for (int I = 0; I < Length; ++I) {
    A[I] += 1;
    B[I] += 2;
  }
  expectCountsUp(A, Length, FirstOfA);
#pragma omp target update from(A[0 : Length], B[0 : Length])
  expectCountsUp(A, Length, FirstOfA + 1);
  expectCountsUp(B, Length, FirstOfB + 2);
}

static void inEitherOrder(int *Left, int *Right, int Length) {
  updateBoth(Left, Right, Length);
  updateBoth(Right, Left, Length);
}

int main(void) {
  inEitherOrder(SmallLeft, SmallRight, COUNT_OF(SmallLeft));
  inEitherOrder(MediumLeft, MediumRight, COUNT_OF(MediumLeft));
  inEitherOrder(LargeLeft, LargeRight, COUNT_OF(LargeLeft));
}
