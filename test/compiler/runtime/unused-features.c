// A kernel pays for no feature that it does not use, whatever else is in its
// file.
//
// REQUIRES: toolchain, cpu
// DEFINE: %{check} = FileCheck %s
// RUN: %{final-ir} %s | %{check}
// RUN: %{final-ir} %{general} %s | %{check}
//
// A file with only that kernel has nothing of the runtime's.
// RUN: %{final-ir} -DALONE %s | FileCheck %s --check-prefix=ALONE \
// RUN:   --implicit-check-not='addrspace(3)' --implicit-check-not=__kmpc \
// RUN:   --implicit-check-not=__backhaul_heap --implicit-check-not='{{^define}}'
// ALONE: define {{.*}}_plain_l

// CHECK-LABEL: define {{.*}}_plain_l
// CHECK-NOT:   {{alloca|addrspace\(3\)|nvvm\.bar| asm |call [^@]*(@[^l]|%[0-9]+\()}}
// CHECK:       {{^}}}
void plain(double *Data, int Count) {
#pragma omp target teams distribute parallel for is_device_ptr(Data)
  for (int I = 0; I < Count; ++I)
    Data[I] *= 2;
}

#ifndef ALONE

void unknown(void);

// CHECK-LABEL: define {{.*}}_staticLoop_l
// CHECK-NOT:   {{alloca|addrspace\(3\)|@__backhaul}}
// CHECK:       {{^}}}
void staticLoop(int *Data) {
#pragma omp target parallel for schedule(static) is_device_ptr(Data)
  for (int I = 0; I < 1000; ++I)
    Data[I] = I;
}

// CHECK-LABEL: define {{.*}}_withoutRegion_l
// CHECK-NOT:   {{alloca|addrspace\(3\)|nvvm\.bar|@__backhaul}}
// CHECK:       {{^}}}
void withoutRegion(int *Data) {
#pragma omp target is_device_ptr(Data)
  ++*Data;
}

// A dynamic loop needs the team's counters, but no state in memory.
//
// CHECK-LABEL: define {{.*}}_dynamicLoop_l
// CHECK-NOT:   {{alloca|@__backhaul_thread_state}}
// CHECK:       call {{.*}} @__backhaul_reset_counters
// CHECK-NOT:   @__backhaul_thread_state
// CHECK:       {{^}}}
void dynamicLoop(int *Data) {
#pragma omp target parallel for schedule(dynamic) is_device_ptr(Data)
  for (int I = 0; I < 1000; ++I)
    Data[I] = I;
}

// CHECK-LABEL: define {{.*}}_callsUnknown_l
// CHECK:       store {{.*}} @__backhaul_thread_state
void callsUnknown(void) {
#pragma omp target parallel
  unknown();
}

#endif
