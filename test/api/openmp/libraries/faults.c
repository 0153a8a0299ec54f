// A fault on the GPU ends the program with one message that has the driver's
// error and each kernel in flight. The region is never rerun on the host.
//
// REQUIRES: gpu
// RUN: %cc -gline-tables-only %s -o %t
// DEFINE: %{run} = not env OMP_TARGET_OFFLOAD=default %t
// DEFINE: %{check} = 2>&1 | FileCheck %s --implicit-check-not=omptarget --check-prefixes=CHECK
// RUN: %{run} synchronous address %{check},ADDRESS,SYNC
// RUN: %{run} synchronous trap %{check},SYNC
// RUN: %{run} synchronous assert %{check},SYNC
// RUN: %{run} synchronous stack %{check},SYNC
// RUN: %{run} deferred address %{check},ADDRESS,NOWAIT
// RUN: %{run} deferred trap %{check},NOWAIT
// RUN: %{run} deferred assert %{check},NOWAIT
// RUN: %{run} deferred stack %{check},NOWAIT
// RUN: %{run} amongOthers address %{check},ADDRESS,SYNC,OTHER
//
// CHECK:       omptarget fatal error 1:
// CHECK-DAG:   CUDA_ERROR_
// ADDRESS-DAG: ILLEGAL_ADDRESS
// SYNC-DAG:    synchronous
// NOWAIT-DAG:  deferred
// OTHER-DAG:   bystander

#include "Gate.h"

#include <assert.h>
#include <pthread.h>

enum Fault { None, Address, Trap, Assert, Stack };
static enum Fault Chosen;

__attribute__((noinline)) static int descend(int Depth) {
  volatile int Frame[256];
  Frame[Depth % 256] = Depth;
  return Depth == 0 ? 0 : descend(Depth - 1) ^ Frame[Depth % 256];
}

static int misbehave(enum Fault Kind) {
  // A rerun on the host would end with status 0, which fails the test.
  if (omp_is_initial_device() || Kind == None)
    return 0;
  if (Kind == Address)
    *(volatile int *)0x10 = 1;
  if (Kind == Trap)
    __builtin_trap();
  assert(Kind != Assert);
  return descend(Kind == Stack ? 1 << 20 : 0);
}

static void synchronous(void) {
  enum Fault Kind = Chosen;
  int Result;
  // SYNC-DAG: faults.c:[[#@LINE+1]]
#pragma omp target map(from : Result)
  Result = misbehave(Kind);
}

static void deferred(void) {
  enum Fault Kind = Chosen;
  int Result;
  // NOWAIT-DAG: faults.c:[[#@LINE+1]]
#pragma omp target nowait map(from : Result)
  Result = misbehave(Kind);
#pragma omp taskwait
}

static void *bystander(void *Argument) {
  struct Gate *G = Argument;
  // OTHER-DAG: faults.c:[[#@LINE+1]]
#pragma omp target is_device_ptr(G)
  passGate(G, 0);
  return NULL;
}

static void amongOthers(void) {
  // A kernel's first launch may wait for the GPU to be idle.
  enum Fault Kind = Chosen;
  Chosen = None;
  synchronous();
  Chosen = Kind;

  struct Gate *G = createGate();
  pthread_t Thread;
  EXPECT_EQ(pthread_create(&Thread, NULL, bystander, G), 0);
  awaitArrivals(G, 1);
  synchronous();
  pthread_join(Thread, NULL);
}

int main(int Argc, char **Argv) {
  EXPECT_EQ(Argc, 3);
  const char *Names[] = {"", "address", "trap", "assert", "stack"};
  for (int I = 0; I < COUNT_OF(Names); ++I)
    if (strcmp(Argv[2], Names[I]) == 0)
      Chosen = I;
  RUN_SCENARIO(Argv[1], SCENARIO(synchronous), SCENARIO(deferred),
               SCENARIO(amongOthers));
}
