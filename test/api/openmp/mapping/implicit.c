// What a region sees of variables that no map clause covers in full.
//
// RUN: %cc %s -o %t
// RUN: %t

#include "Offload.h"

#include <stdint.h>

static uintptr_t valueInRegion(const int *Pointer) {
  uintptr_t Value = 1;
#pragma omp target map(from : Value)
  Value = (uintptr_t)Pointer;
  return Value;
}

static void defaults(void) {
  int Scalar = 1, Array[1] = {2};
#pragma omp target
  Array[0] += Scalar++;
  EXPECT_EQ(Scalar, 1);
  EXPECT_EQ(Array[0], 3);
#pragma omp target defaultmap(tofrom : scalar) defaultmap(to : aggregate)
  Scalar += Array[0]++;
  EXPECT_EQ(Scalar, 4);
  EXPECT_EQ(Array[0], 3);
}

static void pointersFindMappedData(void) {
  int A[8] = {0};
#pragma omp target data map(to : A[0 : 4])
  {
    EXPECT(valueInRegion(&A[0]) == (uintptr_t)deviceAddressOf(&A[0]));
    EXPECT(valueInRegion(&A[3]) == (uintptr_t)deviceAddressOf(&A[3]));
    EXPECT(isPresent(A));
  }
  EXPECT(!isPresent(A));
}

/// OpenMP 5.2 leaves such a pointer as it is, where 5.0 made it null.
static void otherPointersKeepTheirValue(void) {
  int Unmapped = 0;
  EXPECT(valueInRegion(&Unmapped) == (uintptr_t)&Unmapped);
  EXPECT(valueInRegion(NULL) == 0);
}

static void zeroLengthSections(void) {
  int A[4] = {1, 2, 3, 4};
  int *P = A, *Null = NULL;
  int Zero = 0, Seen = 0;
#pragma omp target enter data map(to : P[0 : Zero], Null[0 : Zero])
  EXPECT(!isPresent(A));
#pragma omp target update to(P[0 : Zero])
#pragma omp target exit data map(from : P[0 : Zero], Null[0 : Zero])

#pragma omp target data map(to : A)
  {
    A[3] = -1;
#pragma omp target map(always, tofrom : P[1 : Zero]) map(from : Seen)
    Seen = P[3];
    EXPECT_EQ(Seen, 4);
    EXPECT_EQ(A[3], -1);
  }
  EXPECT(!isPresent(A));
}

/// The region names all of `A`, of which one part is present.
static void partlyMappedArray(int Begin, int Count) {
  int A[8] = {0, 1, 2, 3, 4, 5, 6, 7};
#pragma omp target data map(tofrom : A[Begin : Count])
  {
#pragma omp target
    for (int I = Begin; I < Begin + Count; ++I)
      A[I] += 10;
    EXPECT_EQ(A[Begin], Begin);
  }
  for (int I = 0; I < COUNT_OF(A); ++I) {
    EXPECT_EQ(A[I], I >= Begin && I < Begin + Count ? I + 10 : I);
    EXPECT(!isPresent(&A[I]));
  }
}

static void partlyMappedStructure(void) {
  struct {
    int Before, Mapped, After;
  } S = {1, 2, 3};
#pragma omp target data map(tofrom : S.Mapped)
#pragma omp target
  S.Mapped += 10;
  EXPECT_EQ(S.Mapped, 12);
  EXPECT_EQ(S.Before + S.After, 4);
}

int main(void) {
  defaults();
  pointersFindMappedData();
  otherPointersKeepTheirValue();
  zeroLengthSections();
  partlyMappedArray(0, 3);
  partlyMappedArray(2, 3);
  partlyMappedArray(5, 3);
  partlyMappedStructure();
}
