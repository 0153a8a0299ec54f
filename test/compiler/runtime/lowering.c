// Each of clang's calls is lowered, also without optimisation and with debug
// information.
//
// REQUIRES: toolchain, cpu
// DEFINE: %{ir} = %{final-ir} -fverify-intermediate-code %s
// RUN: %{ir} %{general} | FileCheck %s --implicit-check-not=@__kmpc
// RUN: %{ir} -O0 -g | FileCheck %s --check-prefix=DEBUG \
// RUN:   --implicit-check-not=@__kmpc
// DEBUG: define {{.*}}_reduces_l

// CHECK-LABEL: define {{.*}}_reduces_l
// CHECK-NOT:   {{alloca|^}}}
// CHECK:       call {{.*}} @llvm.nvvm.shfl
long reduces(const long *Data, int Count) {
  long Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)            \
    is_device_ptr(Data)
  for (int I = 0; I < Count; ++I)
    Sum += Data[I];
  return Sum;
}

// A task runs at once, so nothing but its code is left.
//
// CHECK-LABEL: define {{.*}}_hasTask_l
// CHECK-NOT:   {{call [^@]*(@[^l]|%[0-9]+\()|^}}}
// CHECK:       store i32 42
void hasTask(int *Data) {
#pragma omp target is_device_ptr(Data)
#pragma omp task
  *Data = 42;
}

// The step to the next chunk must not overflow.
//
// CHECK-LABEL: define {{.*}}_hasChunks_l
// CHECK-NOT:   {{^}}}
// CHECK:       call i32 @llvm.{{[su]}}add.sat
void hasChunks(char *Data, int Count, int Chunk) {
#pragma omp target parallel for schedule(static, Chunk) is_device_ptr(Data)
  for (int I = 0; I < Count; ++I)
    Data[I] = 0;
}

// A lock takes the place of clang's loop over the lanes.
//
// CHECK-LABEL: define {{.*}}_isCritical_l
// CHECK-NOT:   {{activemask|^}}}
// CHECK:       gomp_critical_user_
void isCritical(int *Data) {
#pragma omp target parallel is_device_ptr(Data)
#pragma omp critical
  ++*Data;
}

// Threads that have left keep taking part in the barriers of the others.
//
// CHECK-LABEL: define {{.*}}_cancels_l
// CHECK-NOT:   {{^}}}
// CHECK:       __backhaul_block_vote
void cancels(int *Data) {
#pragma omp target is_device_ptr(Data)
#pragma omp parallel
  {
#pragma omp cancel parallel if (*Data)
#pragma omp barrier
    Data[1] = 1;
  }
}

// The threads of an SPMD kernel share the team's copy of the variable.
//
// CHECK-LABEL: define {{.*}}_keepsLast_l
// CHECK-NOT:   {{^}}}
// CHECK:       @__backhaul_team_variable
int keepsLast(const int *Data, int Count) {
  int Last = 0;
#pragma omp target teams distribute parallel for lastprivate(Last)             \
    is_device_ptr(Data) map(Last)
  for (int I = 0; I < Count; ++I)
    Last = Data[I];
  return Last;
}

// The pointer may be the host's address of the function.
//
// CHECK-LABEL: define {{.*}}_callsPointer_l
// CHECK-NOT:   {{^}}}
// CHECK:       @__omp_rtl_device_environment
void callsPointer(void (*Function)(void)) {
#pragma omp target firstprivate(Function)
  Function();
}
