// OpenMP 5.2's -1 names the host, whichever compiler built the program.
//
// RUN: %stock-cc %s -o %t.stock
// RUN: %cc %s -o %t
// RUN: %backhaul run -- %t.stock
// RUN: %t accessible
//
// RUN: %backhaul run --summary -- %t.stock 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not="between devices"
// CHECK-DAG: to device
// CHECK-DAG: from device

#include "Offload.h"

enum { Host = -1 };

// Clang 19's library lacks it, so only a program linked with Backhaul has it.
__attribute__((weak)) int omp_target_is_accessible(const void *, size_t, int);

int main(int Argc, char **Argv) {
  int Value = 5, Result = 0;
  int *OnHost = omp_target_alloc(sizeof Value, Host);
  int *OnDevice = omp_target_alloc(sizeof Value, 0);
  EXPECT_EQ(omp_target_memcpy(OnDevice, &Value, sizeof Value, 0, 0, 0, Host),
            0);
  EXPECT_EQ(omp_target_memcpy(OnHost, OnDevice, sizeof Value, 0, 0, Host, 0),
            0);
  EXPECT_EQ(*OnHost, 5);
  omp_target_free(OnHost, Host);
  omp_target_free(OnDevice, 0);
  EXPECT(omp_target_is_present(&Value, Host));
  EXPECT(omp_get_mapped_ptr(&Value, Host) == &Value);
  if (Argc > 1)
    EXPECT(omp_target_is_accessible(&Value, sizeof Value, Host));

  omp_set_default_device(Host);
#pragma omp target map(from : Result)
  Result = omp_is_initial_device();
  EXPECT_EQ(Result, 1);
}
