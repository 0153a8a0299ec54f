// What a whole compilation tells the host about each kernel, and the user about
// those that it leaves alone. One option turns the passes off.
//
// REQUIRES: toolchain, cpu
// DEFINE: %{compile} = %wrapper-cc -fopenmp --offload-arch=sm_90 -O2 -nogpulib \
// DEFINE:   -nogpuinc -fno-offload-lto --offload-device-only -S -emit-llvm \
// DEFINE:   -Rpass-missed=backhaul %s -o %t.ll
// RUN: %{compile} 2>&1 | FileCheck %s --check-prefix=WHY --implicit-check-not=remark:
// RUN: FileCheck %s --input-file=%t.ll
//
// RUN: %{compile} -mllvm -backhaul-optimize-kernels=false 2>&1 | not grep remark:
// RUN: grep '_backhaul_descriptor =' %t.ll | FileCheck %s --check-prefix=OFF
// OFF-COUNT-13: [i32 1, i32 0, i32 {{[0-9]+}}]

#include <omp.h>

// clang-format off

// A descriptor holds the version, the flags and the size of a reduction's record.

// CHECK-DAG: _plain_l{{.*}}_descriptor = {{.*}} [i32 1, i32 2, i32 0]
void plain(double *A, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I)
    A[I] = I;
}

// CHECK-DAG: _reduces_l{{.*}}_descriptor = {{.*}} [i32 1, i32 2, i32 8]
void reduces(double *A, int N, double Sum) {
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < N; ++I)
    Sum += A[I];
}

// CHECK-DAG: _collapses_l{{.*}}_descriptor = {{.*}} [i32 1, i32 6, i32 0]
void collapses(double *A, int N) {
#pragma omp target teams distribute parallel for collapse(2)
  for (int I = 0; I < N; ++I)
    for (int J = 0; J < N; ++J)
      A[I * N + J] = J;
}

// CHECK-DAG: _splits_l{{.*}}_descriptor = {{.*}} [i32 1, i32 10, i32 0]
void splits(double *A, int N) {
#pragma omp target teams distribute
  for (int I = 0; I < N; ++I)
#pragma omp parallel for
    for (int J = 0; J < N; ++J)
      A[I * N + J] = J;
}

// CHECK-DAG: _onlyTeams_l{{.*}}_descriptor = {{.*}} [i32 1, i32 18, i32 0]
void onlyTeams(double *A, int N) {
#pragma omp target teams distribute
  for (int I = 0; I < N; ++I)
    A[I] = I;
}

// CHECK-DAG: _counts_l{{.*}}_descriptor = {{.*}} [i32 1, i32 34, i32 0]
void counts(int *Bins, int N) {
#pragma omp target teams distribute parallel for reduction(+ : Bins[ : 32])
  for (int I = 0; I < N; ++I)
    ++Bins[I % 32];
}

// CHECK-DAG: _observes_l{{.*}}_descriptor = {{.*}} [i32 1, i32 64, i32 0]
// WHY-DAG: remark: cannot run teams as threads in kernel {{.*}}_observes_l{{.*}}, because it calls omp_get_team_num
void observes(double *A, int N) {
#pragma omp target teams distribute
  for (int I = 0; I < N; ++I)
    A[I] = omp_get_team_num();
}

// WHY-DAG: remark: cannot run teams as threads in kernel {{.*}}_allocates_l{{.*}}, because it calls malloc
void *malloc(unsigned long Size);
void allocates(void **Blocks, int N) {
#pragma omp target teams distribute
  for (int I = 0; I < N; ++I)
    Blocks[I] = malloc(1000);
}

// CHECK-DAG: _countsFloats_l{{.*}}_descriptor = {{.*}} [i32 1, i32 66, i32 80]
// WHY-DAG: remark: cannot reduce arrays in shared memory in kernel {{.*}}_countsFloats_l{{.*}}, because it reduces something other than integer arrays
void countsFloats(float *Bins, int N) {
#pragma omp target teams distribute parallel for reduction(+ : Bins[ : 20])
  for (int I = 0; I < N; ++I)
    ++Bins[I % 20];
}

// WHY-DAG: remark: cannot fuse the loops in kernel {{.*}}_teamChunks_l{{.*}}, because it has a dist_schedule clause
void teamChunks(double *A, int N) {
#pragma omp target teams distribute parallel for dist_schedule(static, 7)
  for (int I = 0; I < N; ++I)
    A[I] = I;
}

// WHY-DAG: remark: cannot fuse the loops in kernel {{.*}}_threadChunks_l{{.*}}, because its schedule has a chunk size
void threadChunks(double *A, int N) {
#pragma omp target teams distribute parallel for schedule(static, 7)
  for (int I = 0; I < N; ++I)
    A[I] = I;
}

// WHY-DAG: remark: cannot leave generic mode in kernel {{.*}}_conditional_l{{.*}}, because a parallel region has an if clause
void conditional(double *A, int N) {
#pragma omp target
  {
    A[0] = 0;
#pragma omp parallel if (N)
    A[omp_get_thread_num()] = 1;
  }
}

// WHY-DAG: remark: cannot leave generic mode in kernel {{.*}}_polls_l{{.*}}, because its sequential code reads memory that may change
void polls(double *A, int *Flag) {
#pragma omp target
  while (__atomic_load_n(Flag, __ATOMIC_RELAXED)) {
#pragma omp parallel
    A[omp_get_thread_num()] = 1;
  }
}

// An accumulator that is read in the loop is no reduction.
// WHY-DAG: remark: cannot spread an inner loop over lanes in kernel {{.*}}_prefixSums_l{{.*}}, because no inner loop is both independent
void prefixSums(double *A, int N) {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < N; ++I) {
    double Sum = 0;
#pragma omp simd
    for (int J = 0; J < N; ++J)
      A[I * N + J] = Sum += A[I * N + J];
  }
}
