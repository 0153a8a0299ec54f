// The library makes PTX that ptxas accepts, or says why it cannot.
//
// REQUIRES: double, toolchain
// RUN: %jit-cxx -fopenmp-version=51 %s -o %t
// RUN: clang-offload-packager %t --image=file=%t.bc,triple=nvptx64-nvidia-cuda
// DEFINE: %{plain} = opt '' '' ''
//
// RUN: %jit-worker sm_90 3 %{plain} < %t.bc > %t.ptx
// RUN: %ptxas -arch=sm_90 %t.ptx -o %t.cubin
// RUN: FileCheck %s < %t.ptx
// CHECK:     .target sm_90{{$}}
// CHECK-DAG: .visible .global {{.*}} Counter = 3;
// CHECK-DAG: __omp_offloading_{{.*}}increment{{.*}} = _Z9incrementi;
// CHECK-DAG: __omp_offloading_{{.*}}_kernel_environment[
// CHECK-DAG: __backhaul_{{.*}}channel
// CHECK-DAG: __init_array_object_
// CHECK-DAG: .entry nvptx$device$init()
// CHECK-DAG: .entry nvptx$device$fini()
//
// RUN: %jit-worker sm_86 0 skip-opt '' '' '' < %t.bc > %t.ptx
// RUN: %ptxas -arch=sm_86 %t.ptx -o %t.cubin
//
// A GPU that LLVM does not know gets the newest one that it does.
// RUN: %jit-worker sm_120 2 %{plain} < %t.bc | grep -x '.target sm_90'
//
// RUN: not %jit-worker gfx90a 3 %{plain} < %t.bc 2>&1 \
// RUN:   | grep -Fx "'gfx90a' is not an NVIDIA architecture"
// RUN: not %jit-worker sm_90 4 %{plain} < %t.bc 2>&1 \
// RUN:   | grep -F '4 is not an optimization level'
// RUN: head -c 1000 %t.bc > %t.short.bc
// RUN: not %jit-worker sm_90 3 %{plain} < %t.short.bc 2>&1 \
// RUN:   | grep -F 'its bitcode is damaged: '
//
// No other library needs libLLVM.
// RUN: for File in %build/lib/backhaul/{,llvm-16/}lib*.so* %backhaul; do \
// RUN:   ! ldd "$File" | grep -c 'libLLVM[.-]' > /dev/null || basename "$File"; done > %t.users
// RUN: echo libbackhaul-jit.so | diff - %t.users

#pragma omp requires reverse_offload

#include <math.h>
#include <stdio.h>

#pragma omp begin declare target
int Counter = 3;

struct Resource {
  Resource() { printf("%d\n", ++Counter); }
  ~Resource() { printf("%d\n", Counter); }
} Object;
#pragma omp end declare target

int increment(int Value) { return Value + 1; }
#pragma omp declare target to(increment) indirect

int main() {
  double Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < 1000; ++I)
    Sum += sin(0.5 * increment(I));
#pragma omp target
  {
#pragma omp target device(ancestor : 1)
    puts("host");
  }
}
