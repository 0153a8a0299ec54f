// A kernel gets a register limit if that gains warps for few spills.
//
// REQUIRES: nvcc, toolchain, cpu
// RUN: %gpu-cc -O2 -c %s -o %t.o
// DEFINE: %{link} = %gpu-cc %t.o -o %t -Wl,--ptxas-arg=-v
// RUN: %{link} 2>&1 | FileCheck %s --implicit-check-not='limits {{.*}}{{small|Often}}'
// CHECK: Backhaul limits '{{.*}}spillsOnce{{.*}}' to {{[4-9][0-9]}} registers
//
// RUN: %{link} -Wl,--register-budget=off 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OFF --implicit-check-not='Backhaul limits'
// OFF-COUNT-3: 0 bytes stack frame, 0 bytes spill stores
//
// RUN: %{link} -Wl,--register-budget=40 2>&1 | FileCheck %s --check-prefix=FORCED
// FORCED-COUNT-2: Used 40 registers
//
// Code that makes reverse calls is linked by nvlink, and has a budget too.
// RUN: %gpu-cc -O2 -c %source/test/utils/tools/Inputs/reverse.c -Dmain=other -o %t.reverse.o
// RUN: %{link} %t.reverse.o 2>&1 | FileCheck %s --implicit-check-not=warning
//
// RUN: not %{link} -Wl,--register-budget=8 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: --register-budget takes auto, off or a number from 24 to 255, not '8'

void small(float *Data) {
#pragma omp target teams distribute parallel for is_device_ptr(Data)
  for (int I = 0; I < 1024; ++I)
    Data[I] *= 2;
}

/// Keeps N values in registers across a long computation that does not use
/// them, so that a limit costs one store and one load for each.
void spillsOnce(volatile float *Data) {
#pragma omp target teams distribute parallel for is_device_ptr(Data)
  for (int I = 0; I < 1024; ++I) {
    constexpr int N = 72;
    float Kept[N], Value = Data[I];
#pragma unroll
    for (int J = 0; J < N; ++J)
      Kept[J] = Data[I + J];
#pragma unroll
    for (int J = 0; J < 1500; ++J)
      Value = Value * Value + J;
    Data[I] = Value;
#pragma unroll
    for (int J = 0; J < N; ++J)
      Data[I - J] = Kept[J];
  }
}

/// Does little but use its registers, so that any limit costs too much.
void spillsOften(volatile float *Data) {
#pragma omp target teams distribute parallel for is_device_ptr(Data)
  for (int I = 0; I < 1024; ++I) {
    constexpr int N = 110;
    float Kept[N];
#pragma unroll
    for (int J = 0; J < N; ++J)
      Kept[J] = Data[I + J];
#pragma unroll
    for (int J = 0; J < N; ++J)
      Data[I - J] = Kept[J];
  }
}

int main() {}
