// The routines that read and edit the mapping table directly.
//
// RUN: %cc %s -o %t
// RUN: %t good 2>&1 | not grep .
// RUN: %t bad 2>&1 | FileCheck %s

#include "Offload.h"

static int A[4] = {1, 2, 3, 4};

static void queries(void) {
  int Host = omp_get_initial_device();
  EXPECT(!isPresent(A) && !deviceAddressOf(A));
  EXPECT(!deviceAddressOf(NULL));
  EXPECT(omp_target_is_present(A, Host));
  EXPECT(omp_get_mapped_ptr(A, Host) == A);
#pragma omp target data map(to : A[1 : 2])
  {
    EXPECT(!isPresent(&A[0]) && isPresent(&A[2]) && !isPresent(&A[3]));
    EXPECT(deviceAddressOf(&A[2]) == (int *)deviceAddressOf(&A[1]) + 1);
    EXPECT(!deviceAddressOf(&A[3]));
  }
}

static void good(void) {
  queries();
  int *Storage = omp_target_alloc(2 * sizeof A, 0);
  omp_target_memset(Storage, 0, 2 * sizeof A, 0);
  // Repeating an association has no effect.
  for (int I = 0; I < 2; ++I)
    EXPECT_EQ(omp_target_associate_ptr(A, Storage, sizeof A, sizeof A, 0), 0);
  EXPECT(deviceAddressOf(&A[1]) == Storage + 5);

  // Its count is infinite.
#pragma omp target update to(A[0 : 1])
#pragma omp target map(tofrom : A)
  A[1] += A[0] + 10;
#pragma omp target exit data map(delete : A)
  EXPECT_EQ(A[1], 2);
  EXPECT_EQ(deviceCopyOf(&A[1]), 11);

  // The storage remains the program's.
  EXPECT_EQ(omp_target_disassociate_ptr(A, 0), 0);
  EXPECT(!isPresent(A));
#pragma omp target map(tofrom : A)
  A[1] += 100;
  int Kept = 0;
  copyFromDevice(&Kept, Storage + 5, sizeof Kept);
  EXPECT_EQ(Kept, 11);
  EXPECT_EQ(A[1], 102);
  omp_target_free(Storage, 0);
}

static void bad(void) {
  int *Storage = omp_target_alloc(2 * sizeof A, 0);
  // CHECK-COUNT-4: omptarget error: {{.*}}device 99
  EXPECT(!omp_target_is_present(A, 99));
  EXPECT(!omp_get_mapped_ptr(A, 99));
  EXPECT(omp_target_associate_ptr(A, Storage, sizeof A, 0, 99) != 0);
  EXPECT(omp_target_disassociate_ptr(A, 99) != 0);

  // CHECK-COUNT-9: omptarget error:
  EXPECT(omp_target_associate_ptr(NULL, Storage, sizeof A, 0, 0) != 0);
  EXPECT(omp_target_associate_ptr(A, NULL, sizeof A, 0, 0) != 0);
  EXPECT(omp_target_disassociate_ptr(A, 0) != 0);
#pragma omp target data map(to : A)
  {
    EXPECT(omp_target_associate_ptr(A, Storage, sizeof A, 0, 0) != 0);
    EXPECT(omp_target_disassociate_ptr(A, 0) != 0);
  }
  EXPECT_EQ(omp_target_associate_ptr(A, Storage, sizeof A, 0, 0), 0);
  EXPECT(omp_target_associate_ptr(A, Storage, sizeof A, sizeof A, 0) != 0);
  EXPECT(omp_target_associate_ptr(&A[1], Storage, sizeof A, 0, 0) != 0);
  EXPECT(omp_target_disassociate_ptr(&A[1], 0) != 0);
#pragma omp target data map(ompx_hold, alloc : A)
  EXPECT(omp_target_disassociate_ptr(A, 0) != 0);

  // CHECK-NOT: omptarget
  EXPECT(deviceAddressOf(A) == Storage);
  EXPECT_EQ(omp_target_disassociate_ptr(A, 0), 0);
  omp_target_free(Storage, 0);
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(good), SCENARIO(bad));
}
