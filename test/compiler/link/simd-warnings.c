// A `simd` loop on the GPU draws no warning that it was not vectorized.
//
// REQUIRES: toolchain, nvcc, cpu
// RUN: %gpu-cc -O2 %s -o %t 2>&1 | count 0
//
// The GPU's code needs no option for that.
// RUN: %gpu-cc -O2 -Wpass-failed --offload-device-only -c %s -o %t.o 2>&1 | count 0

void scale(float *Data, int Length) {
#pragma omp target teams distribute parallel for simd is_device_ptr(Data)
  for (int I = 0; I < Length; ++I)
    Data[I] *= 2;
}

void chase(volatile int *Next, int Length) {
#pragma omp target simd simdlen(4) is_device_ptr(Next)
  for (int I = 0; I < Length; ++I)
    while (Next[I] > Length)
      Next[I] /= 2;
}

int main(void) { return 0; }
