// Without LTO, a kernel that calls another object has a version without state.
// An object says if one of its functions would need that state.
//
// REQUIRES: toolchain, cpu
// RUN: %{final-ir} %s | FileCheck %s --implicit-check-not=reads_state
// RUN: %{final-ir} -DASKS %s | FileCheck %s --check-prefix=READS
// READS: @__backhaul_callee_reads_state = weak

#include <omp.h>

#pragma omp begin declare target
int unknown(int *);

int exported(int Value) {
#ifdef ASKS
  return omp_get_thread_num();
#else
  return Value + unknown(0);
#endif
}
#pragma omp end declare target

// CHECK:       @__backhaul_callees_are_stateless = weak {{.*}}addrspace(4) global i32 0
// CHECK-LABEL: define {{.*}}_calls_l
// CHECK:       load {{.*}} @__backhaul_callees_are_stateless
// CHECK-NOT:   {{store |@__backhaul}}
// CHECK:       call {{.*}} @unknown(
// CHECK:       store {{.*}} @__backhaul_thread_state
// CHECK:       call {{.*}} @unknown(
void calls(int *Data) {
#pragma omp target teams distribute parallel for is_device_ptr(Data)
  for (int I = 0; I < 1000; ++I)
    unknown(&Data[I]);
}
