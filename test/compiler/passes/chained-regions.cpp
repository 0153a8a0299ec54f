// A region returns early only if another can follow it through plain code, and
// every other path from it waits first.
//
// REQUIRES: toolchain, cpu
// DEFINE: %{host} = %cxx --offload-host-only -S -emit-llvm %s -o -
// RUN: %{host} | FileCheck %s --implicit-check-not='{{call.*@__backhaul}}'
// RUN: %{host} -O0 | FileCheck %s --check-prefix=OFF
// RUN: %{host} -mllvm -backhaul-optimize-kernels=false \
// RUN:   | FileCheck %s --check-prefix=OFF
// OFF-NOT: @__backhaul

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
// The parallel loop is a call in the region's host version, and so needs a
// wait.
#define LOOP()                                                                 \
  PRAGMA(omp target teams distribute parallel for)                             \
  for (int I = 0; I < 100; ++I)                                                \
  ++A[I]
// This region's host version is plain code.
#define REGION() PRAGMA(omp target)++ *A

extern "C" {
void unknown();
[[gnu::noinline]] int square(int X) { return X * X; }
[[gnu::noinline, gnu::weak]] int replaceable(int X) { return X * X; }
[[gnu::noinline]] void announce(int *Flag) {
  __atomic_store_n(Flag, 1, __ATOMIC_RELAXED);
}

// CHECK-LABEL: define {{.*}} @plainCodeBetween(
// CHECK: call i32 @__backhaul_launch_chained(i32 1,
// CHECK: call {{.*}} @square(
// CHECK: call i32 @__tgt_target_kernel(
void plainCodeBetween(int *A, int *B) {
  REGION();
  B[1] = square(B[0]);
  __builtin_memset(B + 2, 0, B[1]);
  REGION();
}

// CHECK-LABEL: define {{.*}} @hostVersionWaits(
// CHECK: call i32 @__backhaul_launch_chained(
// CHECK: call void @__backhaul_end_chain()
// CHECK-NEXT: @__kmpc_fork_teams(
// CHECK: call i32 @__tgt_target_kernel(
void hostVersionWaits(int *A) {
  LOOP();
  LOOP();
}

// CHECK-LABEL: define {{.*}} @observerOnOnePath(
// CHECK: call i32 @__backhaul_launch_chained(
// CHECK: call void @__backhaul_end_chain()
// CHECK-NEXT: call void @unknown()
// CHECK: call i32 @__tgt_target_kernel(
void observerOnOnePath(int *A, bool Reports) {
  REGION();
  if (Reports)
    unknown();
  REGION();
}

// CHECK-LABEL: define {{.*}} @timeSteps(
// CHECK-DAG: call i32 @__backhaul_launch_chained(
// CHECK-DAG: call void @__backhaul_end_chain()
void timeSteps(int *A, int Count) {
  for (int Step = 0; Step < Count; ++Step) {
    REGION();
  }
}

// The wait is ahead of the loop's header, which begins with a phi.
// CHECK-LABEL: define {{.*}} @waitLeavesLoop(
// CHECK: call i32 @__backhaul_launch_chained(
// CHECK: call void @__backhaul_end_chain()
// CHECK-NEXT: br
// CHECK: phi
// CHECK-NEXT: call void @unknown()
void waitLeavesLoop(int *A, int Count) {
  REGION();
  for (int I = 0; I < Count; ++I)
    unknown();
  REGION();
}

// CHECK-LABEL: define {{.*}} @leftAlone(
// CHECK-COUNT-10: call i32 @__tgt_target_kernel(
void leftAlone(int *A, int *Flag, void (*Callee)()) {
  REGION();
  unknown();
  REGION();
  Callee();
  REGION();
  *Flag = replaceable(1);
  REGION();
  announce(Flag);
  REGION();
  *Flag = __atomic_load_n(Flag + 1, __ATOMIC_RELAXED);
  REGION();
  __atomic_thread_fence(__ATOMIC_RELEASE);
  REGION();
  *static_cast<volatile int *>(Flag) = 1;
  REGION();
  *Flag = __builtin_readcyclecounter();
  REGION();
  asm volatile("");
  REGION();
}

// CHECK-LABEL: define {{.*}} @step(
// CHECK: call i32 @__tgt_target_kernel(
[[gnu::noinline]] void step(int *A) { REGION(); }

// CHECK-LABEL: define {{.*}} @reportAndStep(
[[gnu::noinline]] void reportAndStep(int *A) {
  unknown();
  REGION();
}

[[gnu::noinline, gnu::weak]] void replaceableStep(int *A) { REGION(); }

// CHECK-LABEL: define {{.*}} @acrossCalls(
// CHECK: call void @step.chained(
// CHECK: call void @reportAndStep.chained(
// CHECK: call void @__backhaul_end_chain()
// CHECK-NEXT: call void @replaceableStep(
// CHECK-NEXT: call void @step(
void acrossCalls(int *A) {
  step(A);
  reportAndStep(A);
  replaceableStep(A);
  step(A);
}

struct Guard {
  ~Guard();
};

// CHECK-LABEL: define {{.*}} @withHandler(
// CHECK: invoke void @reportAndStep.chained(
// CHECK: invoke void @reportAndStep.chained(
// CHECK: call void @__backhaul_end_chain()
// CHECK-NEXT: call void @_ZN5GuardD1Ev(
void withHandler(int *A) {
  Guard Cleanup;
  reportAndStep(A);
  reportAndStep(A);
}
}

// CHECK-LABEL: define internal {{.*}} @step.chained(
// CHECK: call i32 @__backhaul_launch_chained(
// CHECK-LABEL: define internal {{.*}} @reportAndStep.chained(
// CHECK: call void @__backhaul_end_chain()
// CHECK-NEXT: call void @unknown()
// CHECK: call i32 @__backhaul_launch_chained(
