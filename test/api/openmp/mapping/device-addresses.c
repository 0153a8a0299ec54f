// The clauses that hand device addresses to the host and back to a region.
//
// RUN: %cc %s -o %t
// RUN: %t

#include "Offload.h"

static void useDevicePtr(void) {
  int A[4] = {1, 2, 3, 4};
  int *P = A, *Inside = &A[2];
#pragma omp target data map(tofrom : P[0 : 4]) use_device_ptr(P, Inside)
  {
    EXPECT(P != A && P == deviceAddressOf(A));
    EXPECT(Inside == P + 2);
#pragma omp target is_device_ptr(P, Inside)
    P[0] += Inside[1];
  }
  EXPECT(P == A);
  EXPECT_EQ(A[0], 5);
}

static void useDevicePtrBelowASection(void) {
  int A[4] = {0};
  int *P = A;
#pragma omp target data map(to : P[2 : 2]) use_device_ptr(P)
  EXPECT(P + 2 == deviceAddressOf(&A[2]));
}

static void useDevicePtrKeepsTheCount(void) {
  int X = 1;
  int *P = &X;
#pragma omp target enter data map(to : X)
#pragma omp target data use_device_ptr(P)
  EXPECT(P == deviceAddressOf(&X));
  EXPECT(isPresent(&X));
#pragma omp target exit data map(release : X)
  EXPECT(!isPresent(&X));
}

/// Since OpenMP 5.1, a pointer to unmapped data counts as a device pointer.
static void useDevicePtrWithoutAMapping(void) {
  int *P = omp_target_alloc(sizeof *P, omp_get_default_device());
  int *Original = P, *Null = NULL;
#pragma omp target data use_device_ptr(P, Null)
  EXPECT(P == Original && Null == NULL);
  omp_target_free(P, omp_get_default_device());
}

static void useDeviceAddr(void) {
  int X = 1, A[4] = {1, 2, 3, 4};
  const int *HostX = &X, *HostA = A;
#pragma omp target data map(tofrom : X, A) use_device_addr(X, A)
  {
    EXPECT(&X == deviceAddressOf(HostX));
    EXPECT(A == deviceAddressOf(HostA));
#pragma omp target has_device_addr(A)
    A[0] += A[3];
  }
  EXPECT_EQ(A[0], 5);
}

static void devicePointerInAStructure(void) {
  struct {
    int *Cell;
    int Value;
  } S = {omp_target_alloc(sizeof(int), omp_get_default_device()), 5};
#pragma omp target map(to : S)
  *S.Cell = S.Value;
  int Value = 0;
  copyFromDevice(&Value, S.Cell, sizeof Value);
  EXPECT_EQ(Value, 5);
  omp_target_free(S.Cell, omp_get_default_device());
}

int main(void) {
  useDevicePtr();
  useDevicePtrBelowASection();
  useDevicePtrKeepsTheCount();
  useDevicePtrWithoutAMapping();
  useDeviceAddr();
  devicePointerInAStructure();
}
