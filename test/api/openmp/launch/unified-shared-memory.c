// With `requires unified_shared_memory`, a device uses the host's memory
// itself. One that cannot is unavailable, and the runtime says why.
//
// RUN: %cc %s -o %t
// RUN: %if cpu %{ %t shared %}
// RUN: %if double %{ env CUDA_DOUBLE_PAGEABLE_ACCESS=1 %t shared %}
// RUN: %if double %{ env OMP_TARGET_OFFLOAD=default %t unavailable 2>&1 | FileCheck %s %}
// RUN: %if gpu %{ env OMP_TARGET_OFFLOAD=default %t asTheDriverSays %}
//
// CHECK: omptarget warning: {{.*}}unified_shared_memory

#pragma omp requires unified_shared_memory

#include "Driver.h"
#include "Offload.h"

int Global = 1;
#pragma omp declare target to(Global)

static void mapsNeedNoCopies(void) {
  int *Heap = calloc(1, sizeof *Heap);
  EXPECT(Heap);
  int Stack = 1;
  Global = 5;
#pragma omp target map(to : Stack)
  *Heap = ++Stack + ++Global;
  EXPECT_EQ(*Heap, 8);
  EXPECT_EQ(Stack, 2);
  EXPECT_EQ(Global, 6);
  free(Heap);
}

static void closeMakesACopy(void) {
  int X = 1;
#pragma omp target data map(close, tofrom : X)
  {
#pragma omp target map(tofrom : X)
    X += 10;
    EXPECT_EQ(X, 1);
  }
  EXPECT_EQ(X, 11);
}

static void pointersInStructures(void) {
  int Data[2] = {1, 2};
  struct {
    int *Data;
  } S = {Data};
#pragma omp target map(tofrom : S, S.Data[0 : 2])
  S.Data[1] += S.Data[0];
  EXPECT(S.Data == Data);
  EXPECT_EQ(Data[1], 3);
}

static void shared(void) {
  EXPECT(runsOnDevice());
  mapsNeedNoCopies();
  closeMakesACopy();
  pointersInStructures();
}

static void unavailable(void) {
  EXPECT(!runsOnDevice());
  mapsNeedNoCopies();
}

static void asTheDriverSays(void) {
  enum { PageableMemoryAccess = 88 };
  int CanShare = 0;
  startDriver();
  CALL_DRIVER("cuDeviceGetAttribute", (int *, int, int), &CanShare,
              PageableMemoryAccess, 0);
  (CanShare ? shared : unavailable)();
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(shared), SCENARIO(unavailable),
               SCENARIO(asTheDriverSays));
}
