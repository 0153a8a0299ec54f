// What the host compilation announces to the runtime.
//
// REQUIRES: toolchain, cpu
// RUN: %cxx -S -emit-llvm --offload-host-only %s -o - | FileCheck %s \
// RUN:   --check-prefixes=CHECK,%if by-other-clang %{CLANG22%} %else %{CLANG19%} \
// RUN:   --implicit-check-not='call{{.*}}@__kmpc_'
// RUN: %wrapper-cxx -fopenmp -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s --check-prefix=NO-DEVICE

#pragma omp requires reverse_offload

// CHECK-DAG: @[[WHERE:.*]] = private {{.*}}c";{{.*}}entries.cpp;report;[[#@LINE+15]];1;;\00"
// CHECK-DAG: @[[ITEM:.*]] = private {{.*}}c"Values[1:Count]\00"
// CHECK-DAG: @[[ENTRY:__backhaul_entry_[0-9A-F]+]].names = {{.*}}[ptr @[[ITEM]],
// CHECK-DAG: @[[ENTRY]].region = linkonce_odr hidden constant {{.*}} ptr @[[ENTRY]], ptr @[[WHERE]], ptr @[[ENTRY]].names, i32 3, i32 2 }, comdat($[[ENTRY]])
// CHECK-DAG: @[[NAME:.*]] = {{.*}}c"reverse_offload_needs_the_Backhaul_runtime\00"
// CLANG22-DAG: = linkonce_odr hidden constant {{.*}} { i64 0, i16 1, i16 1, i32 1073741824, ptr @[[ENTRY]].region, ptr @[[NAME]], i64 40, i64 1, ptr null }, section "{{llvm_offload|omp_offloading}}_entries", comdat($[[ENTRY]])
// CLANG19-DAG: = linkonce_odr hidden constant {{.*}} { ptr @[[ENTRY]].region, ptr @[[NAME]], i64 40, i32 1073741824, i32 1 }, section "omp_offloading_entries", comdat($[[ENTRY]])
//
// NO-DEVICE-NOT: {{omp_offloading|llvm_offload}}_entries
// NO-DEVICE: {{call|invoke}} void @print(

extern "C" void print(int *, int);

#pragma omp begin declare target device_type(any)
void report(int *Values, int Count) {
#pragma omp target device(ancestor : 1) map(to : Values[1 : Count])
  print(Values, Count);
}
#pragma omp end declare target

// CHECK: define linkonce_odr hidden void @[[ENTRY]](ptr
// CHECK: invoke void @print(
