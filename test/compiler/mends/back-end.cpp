// What the NVPTX back end would get wrong, as seen in its output.
//
// REQUIRES: toolchain, nvcc, double
// RUN: %wrapper-cxx -O2 -fopenmp --offload-arch=sm_90 --offload-device-only -S \
// RUN:   -emit-llvm %s -o - | FileCheck %s --implicit-check-not=x86_fp80
//
// CHECK: load i128
// CHECK: define {{.*}}ptx_kernel void @"nvptx$device$init"
// CHECK: define {{.*}}ptx_kernel void @"nvptx$device$fini"

#pragma omp requires reverse_offload

#pragma omp begin declare target
struct Logger {
  Logger();
  ~Logger();
} Log;
#pragma omp end declare target

void report(long double Value);

void passOn(long double Value) {
#pragma omp target
#pragma omp target device(ancestor : 1)
  report(Value);
}
