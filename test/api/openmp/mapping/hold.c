// `ompx_hold` keeps a second count, which `target exit data` cannot lower.
//
// RUN: %cc %s -o %t
// RUN: %t

#include "Offload.h"

static void survivesDeleteAndRelease(void) {
  int X = 1;
#pragma omp target data map(ompx_hold, tofrom : X)
  {
    setDeviceCopy(&X, 2);
#pragma omp target exit data map(from : X)
#pragma omp target exit data map(release : X)
#pragma omp target exit data map(delete : X)
    EXPECT(isPresent(&X));
    EXPECT_EQ(X, 1);
  }
  EXPECT(!isPresent(&X));
  EXPECT_EQ(X, 2);
}

static void ordinaryCountOutlivesTheHold(void) {
  int X = 1;
#pragma omp target data map(ompx_hold, tofrom : X)
  {
    X = 2;
    // A surplus release must not leave a debt for the next reference to pay.
#pragma omp target exit data map(release : X)
#pragma omp target enter data map(to : X)
  }
  EXPECT_EQ(X, 2);
#pragma omp target exit data map(from : X)
  EXPECT_EQ(X, 1);
  EXPECT(!isPresent(&X));
}

static void deleteClearsTheOrdinaryCount(void) {
  int X = 1;
#pragma omp target enter data map(to : X)
#pragma omp target enter data map(to : X)
#pragma omp target data map(ompx_hold, tofrom : X)
  {
#pragma omp target map(ompx_hold, tofrom : X)
    X += 10;
#pragma omp target exit data map(delete : X)
    EXPECT_EQ(X, 1);
  }
  EXPECT(!isPresent(&X));
  EXPECT_EQ(X, 11);
}

static void members(void) {
  struct {
    int A, B;
  } S = {1, 2};
#pragma omp target data map(ompx_hold, tofrom : S.A, S.B)
  {
    setDeviceCopy(&S.B, 3);
#pragma omp target exit data map(delete : S.A, S.B)
  }
  EXPECT(!isPresent(&S));
  EXPECT_EQ(S.B, 3);
}

int main(void) {
  survivesDeleteAndRelease();
  ordinaryCountOutlivesTheHold();
  deleteClearsTheOrdinaryCount();
  members();
}
