// With a call of <backhaul.h>, a light kernel still fits in 32 registers.
//
// REQUIRES: toolchain, nvcc, double
// DEFINE: %{compile} = %nvcc -Xptxas -v,--warning-as-error %s
// RUN: %{compile} -o %t 2>&1 | FileCheck %s
// RUN: %{compile} -rdc=true -Xnvlink -v -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LINKED

#include <backhaul.h>

// CHECK:      Function properties for iterate
// CHECK-NEXT: 0 bytes spill stores
// CHECK-NEXT: Used {{[12][0-9]|3[0-2]}} registers
// LINKED:      nvlink info {{.*}}'iterate'
// LINKED-NEXT: used {{[12][0-9]|3[0-2]}} registers, {{.*}} 0 bytes smem
extern "C" __global__ void iterate(backhaul_function_t Repair, float *Data,
                                   int NumSteps) {
  float Value = Data[threadIdx.x];
  for (int Step = 0; Step < NumSteps; ++Step) {
    Value = 3.7F * Value * (1 - Value);
    if (Value < 0)
      backhaul_call(Repair, &Value, sizeof Value);
  }
  Data[threadIdx.x] = Value;
}

int main() { return 0; }
