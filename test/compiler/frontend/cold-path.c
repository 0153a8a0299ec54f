// What a call needs is made only where it is taken, and only the kernels that
// may move bulk data ask for a loan of shared memory.
//
// REQUIRES: toolchain, cpu
// DEFINE: %{gpu} = %wrapper-cc -fopenmp --offload-arch=sm_90 -O2 -nogpulib \
// DEFINE:   -nogpuinc --offload-device-only -S -emit-llvm %s -o -
// RUN: %{gpu} -Xclang -target-feature -Xclang +ptx80 > %t.ll
// RUN: FileCheck %s < %t.ll
// RUN: FileCheck %s --check-prefix=LOAN --implicit-check-not='borrows =' < %t.ll

#pragma omp requires reverse_offload

#include <backhaul.h>

// LOAN: _fetchesAnySize_l{{[0-9]+}}_backhaul_borrows = weak protected
void fetchesAnySize(char *Data, int Size) {
#pragma omp target teams distribute parallel for is_device_ptr(Data)
  for (int I = 0; I < 100; ++I) {
#pragma omp target device(ancestor : 1) map(from : Data[0 : Size])
    Data[I] = 1;
  }
}

void movesLittle(char *Data) {
#pragma omp target is_device_ptr(Data)
  {
    char Reply[1000];
#pragma omp target device(ancestor : 1) map(to : Data[0 : 16000])              \
    map(from : Reply)
    Reply[0] = Data[0];
    Data[0] = Reply[0];
  }
}

#pragma omp begin declare target

// The sum goes round the loop in a register, and is stored behind the branch.
// CHECK-LABEL: define {{.*}}@mapsSum(
// CHECK-NOT: store
// CHECK: fcmp olt
// CHECK-NEXT: br i1
// CHECK: store float
// CHECK: call void @__backhaul_region
// CHECK-NEXT: load float
// CHECK-NOT: store
// CHECK: {{^}}}
float mapsSum(const float *Data, int Length) {
  float Sum = 0;
#pragma nounroll
  for (int I = 0; I < Length; ++I) {
    Sum += Data[I];
    if (Sum < 0) {
#pragma omp target device(ancestor : 1) map(tofrom : Sum)
      Sum = -Sum;
    }
  }
  return Sum;
}

// CHECK-LABEL: define {{.*}}@postsSum(
// CHECK-NOT: store float
// CHECK: fcmp olt
// CHECK-NEXT: br i1
// CHECK: store float
// CHECK: call {{.*}}@backhaul_post(
// CHECK-NOT: {{load|store}} float
// CHECK: {{^}}}
float postsSum(backhaul_function_t Report, const float *Data, int Length) {
  float Sum = 0;
#pragma nounroll
  for (int I = 0; I < Length; ++I) {
    Sum += Data[I];
    if (Sum < 0)
      backhaul_post(Report, &Sum, sizeof Sum);
  }
  return Sum;
}

#pragma omp end declare target
