// Data moves when a reference count leaves or reaches zero, or with `always`.
//
// RUN: %cc %s -o %t
// RUN: %t

#include "Offload.h"

static void copiesOnlyAtZero(void) {
  int X = 1;
#pragma omp target enter data map(to : X)
  X = 2;
#pragma omp target enter data map(to : X)
  EXPECT_EQ(deviceCopyOf(&X), 1);
#pragma omp target map(tofrom : X)
  X += 10;
  EXPECT_EQ(X, 2);
#pragma omp target exit data map(from : X)
  EXPECT_EQ(X, 2);
  EXPECT(isPresent(&X));
#pragma omp target exit data map(from : X)
  EXPECT_EQ(X, 11);
  EXPECT(!isPresent(&X));
}

static void directions(void) {
  int To = 1, From = 2, Both = 3, Neither = 4;
#pragma omp target map(to : To) map(from : From) map(tofrom : Both)            \
    map(alloc : Neither)
  {
    From = To + 10;
    Both += 10;
    To = Neither = -1;
  }
  EXPECT_EQ(To, 1);
  EXPECT_EQ(From, 11);
  EXPECT_EQ(Both, 13);
  EXPECT_EQ(Neither, 4);
}

static void releaseAndDelete(void) {
  int X = 1;
  for (int I = 0; I < 3; ++I) {
#pragma omp target enter data map(to : X)
  }
  setDeviceCopy(&X, 2);
#pragma omp target exit data map(release : X)
  EXPECT(isPresent(&X));
#pragma omp target exit data map(delete : X)
  EXPECT(!isPresent(&X));
  EXPECT_EQ(X, 1);
}

static void deleteInsideDataRegion(void) {
  int X = 1;
#pragma omp target data map(tofrom : X)
  {
    setDeviceCopy(&X, 2);
#pragma omp target exit data map(delete : X)
    EXPECT(!isPresent(&X));
  }
  EXPECT_EQ(X, 1);
}

static void always(void) {
  int X = 1;
#pragma omp target data map(to : X)
  {
    X = 2;
#pragma omp target map(always, to : X)
    X += 10;
    EXPECT_EQ(X, 2);
#pragma omp target map(always, from : X)
    X += 100;
    EXPECT_EQ(X, 112);
    X = 3;
#pragma omp target enter data map(always, alloc : X)
    EXPECT_EQ(deviceCopyOf(&X), 112);
#pragma omp target exit data map(always, from : X)
    EXPECT_EQ(X, 112);
    EXPECT(isPresent(&X));
  }
  EXPECT(!isPresent(&X));
}

static void closeIsOnlyAHint(void) {
  int X = 1;
#pragma omp target data map(close, tofrom : X)
  {
    X = 2;
#pragma omp target map(close, tofrom : X)
    X += 10;
    EXPECT_EQ(X, 2);
  }
  EXPECT_EQ(X, 11);
}

static void absentItemsAreIgnored(void) {
  int X = 1;
#pragma omp target update to(X)
#pragma omp target update from(X)
#pragma omp target exit data map(always, from : X)
#pragma omp target exit data map(release : X)
#pragma omp target exit data map(delete : X)
  EXPECT_EQ(X, 1);
  EXPECT(!isPresent(&X));
}

static void sectionsShareOneCount(void) {
  int A[8] = {0, 1, 2, 3, 4, 5, 6, 7};
#pragma omp target enter data map(to : A[1 : 6])
#pragma omp target enter data map(to : A[2 : 2])
  EXPECT(!isPresent(&A[0]));
  EXPECT(!isPresent(&A[7]));
#pragma omp target map(tofrom : A[3 : 4])
  for (int I = 3; I < 7; ++I)
    A[I] *= 10;
#pragma omp target update from(A[3 : 1])
#pragma omp target exit data map(from : A[1 : 6])
  EXPECT_EQ(A[3], 30);
  EXPECT_EQ(A[4], 4);
  // The last reference copies the section that it names, and frees the whole.
#pragma omp target exit data map(from : A[5 : 1])
  EXPECT_EQ(A[4], 4);
  EXPECT_EQ(A[5], 50);
  EXPECT_EQ(A[6], 6);
  EXPECT(!isPresent(&A[1]));
}

static void neighboursAreSeparate(void) {
  int A[4] = {0, 1, 2, 3};
#pragma omp target enter data map(to : A[2 : 2])
#pragma omp target enter data map(to : A[0 : 2])
  EXPECT_EQ(deviceCopyOf(&A[1]), 1);
  EXPECT_EQ(deviceCopyOf(&A[2]), 2);
#pragma omp target exit data map(release : A[0 : 2])
  EXPECT(!isPresent(&A[1]));
  EXPECT(isPresent(&A[2]));
#pragma omp target exit data map(release : A[2 : 2])
}

/// As in `axpy(N, X, X)`.
static void aliasedArguments(void) {
  int A[2] = {1, 2};
  int *In = A, *Out = A;
#pragma omp target map(to : In[0 : 2]) map(tofrom : Out[0 : 2])
  Out[1] += In[0];
  EXPECT_EQ(A[1], 3);
  EXPECT(!isPresent(A));
}

static void manyLiveMappings(void) {
  enum { Count = 5000, Step = 7919 };
  static int A[Count];
  for (int I = 0; I < Count; ++I) {
    int Scattered = I * Step % Count;
    A[Scattered] = Scattered;
#pragma omp target enter data map(to : A[Scattered : 1])
    A[Scattered] = -1;
  }
  for (int I = 0; I < Count; ++I) {
#pragma omp target exit data map(from : A[I : 1])
    EXPECT_EQ(A[I], I);
    EXPECT(!isPresent(&A[I]));
  }
}

int main(void) {
  copiesOnlyAtZero();
  directions();
  releaseAndDelete();
  deleteInsideDataRegion();
  always();
  closeIsOnlyAHint();
  absentItemsAreIgnored();
  sectionsShareOneCount();
  neighboursAreSeparate();
  aliasedArguments();
  manyLiveMappings();
}
