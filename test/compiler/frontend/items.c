// What device code hands to the client.
//
// REQUIRES: toolchain, cpu
// DEFINE: %{gpu} = %wrapper-cc -fopenmp --offload-arch=sm_90 --cuda-feature=+ptx78 \
// DEFINE:   -nogpulib -nogpuinc --offload-device-only -S -emit-llvm %s -o -
// RUN: %{gpu} -O2 > %t.ll
// RUN: FileCheck %s --implicit-check-not=alloc_shared \
// RUN:   --implicit-check-not=onlyOnHost < %t.ll
// RUN: FileCheck %s --check-prefix=EIGHT < %t.ll
// RUN: FileCheck %s --check-prefix=MEMBERS < %t.ll
// RUN: %{gpu} -O0 | FileCheck %s --check-prefix=O0

#pragma omp requires reverse_offload

// CHECK: @__backhaul_channel = weak protected {{.*}}externally_initialized

void onlyOnHost(const void *);
int HostCounter;

struct Large {
  char Before[1000];
  int First;
  int Second;
  char After[1000];
};

// The main thread calls. Its frame stays on the stack in a kernel that forks.
// CHECK-LABEL: define {{.*}}@__omp_offloading_{{.*}}_sequentialPart_l{{[0-9]+}}(
// CHECK: [[FRAME:%[0-9]+]] = alloca
// CHECK: addrspacecast ptr [[FRAME]] to ptr addrspace(5)
// CHECK: call void @__backhaul_region
void sequentialPart(int *Data) {
#pragma omp target teams is_device_ptr(Data)
  {
    int Value, Input[1] = {1};
#pragma omp target device(ancestor : 1) map(from : Value) map(to : Input)
    Value = Input[0];
#pragma omp parallel firstprivate(Value, Data)
    *Data = Value;
  }
}

#pragma omp declare target

// CHECK-LABEL: define {{.*}}@empty(
// CHECK-NEXT: call void @__backhaul_reverse_call(i64 {{.*}}, ptr null, i64 0)
void empty(void) {
#pragma omp target device(ancestor : 1)
  onlyOnHost(&HostCounter);
}

// The caller passes one frame to a function that builds the items. Their types
// are a name, ItemLiteral and ItemParameter; a name, ItemParameter and
// ItemFrom.
// CHECK-LABEL: define {{.*}}@eightBytesEachWay(
// CHECK-NOT: store i64 8,
// CHECK: call void @__backhaul_region
//
// EIGHT: define {{.*}}@eightBytesEachWay(
// EIGHT: call void @[[REGION:__backhaul_region[0-9]*]](
// EIGHT: define internal void @[[REGION]](
// EIGHT-DAG: store i64 [[#0x3000000000120]]
// EIGHT-DAG: store i64 [[#0x1000000000022]]
// EIGHT: call void @__backhaul_reverse_call({{.*}}, i64 2)
//
// O0-LABEL: define {{.*}}@eightBytesEachWay(
// O0-NOT: alloc_shared
// O0: call void @__backhaul_reverse_call({{.*}}, i64 2)
double eightBytesEachWay(double In) {
  double Out;
#pragma omp target device(ancestor : 1) map(from : Out)
  Out = In;
  return Out;
}

// Clang puts every array that is subscripted on the device heap at first.
// CHECK-LABEL: define {{.*}}@localArray(
// CHECK: call void @__backhaul_region
int localArray(int Index) {
  int Array[16];
  int *Element = &Array[Index];
#pragma omp target device(ancestor : 1)
  onlyOnHost(Array + *Element);
  return Array[Index];
}

// Two members, and an item of eight bytes that spans them.
// MEMBERS: define {{.*}}@members(
// MEMBERS: call void @[[REGION:__backhaul_region[0-9]*]](
// MEMBERS: define internal void @[[REGION]](
// MEMBERS-NOT: store i64 2008
// MEMBERS: store i64 8,
// MEMBERS-NOT: store i64 2008
// MEMBERS: call void @__backhaul_reverse_call({{.*}}, i64 3)
void members(struct Large *Object) {
#pragma omp target device(ancestor : 1) map(to : Object -> First)
  Object->Second = Object->First;
}

#pragma omp end declare target

// CHECK: define internal void @__backhaul_reverse_call(
// CHECK-NOT: define {{.*}}@backhaul_call(
// CHECK-NOT: "target-cpu"="sm_70"
