// A kernel that has run many times is launched through a CUDA graph. A fault in
// it still ends the program at that construct, and is blamed on that kernel.
//
// REQUIRES: gpu
// RUN: %cc -gline-tables-only %s -o %t
// DEFINE: %{check} = 2>&1 | FileCheck %s --implicit-check-not=omptarget --implicit-check-not=survived --check-prefixes=CHECK
// RUN: not %t withoutData address %{check},ADDRESS,BARE
// RUN: not %t withScalar address %{check},ADDRESS,SCALAR
// RUN: not %t withScalar trap %{check},SCALAR
// RUN: not %t inAChain address %{check},ADDRESS,CHAIN
//
// CHECK:       all well so far
// CHECK:       omptarget fatal error 1:
// CHECK-DAG:   CUDA_ERROR_
// ADDRESS-DAG: ILLEGAL_ADDRESS

#include "Expect.h"

enum Fault { None, Address, Trap };
static enum Fault Next;

static int misbehave(enum Fault Kind) {
  if (Kind == Address)
    *(volatile int *)0x10 = 1;
  if (Kind == Trap)
    __builtin_trap();
  return 1;
}

static void withoutData(void) {
  enum Fault Kind = Next;
  // BARE-DAG: late-fault.c:[[#@LINE+1]]
#pragma omp target
  misbehave(Kind);
}

static void withScalar(void) {
  enum Fault Kind = Next;
  int Value = 1;
  // SCALAR-DAG: late-fault.c:[[#@LINE+1]]
#pragma omp target map(tofrom : Value)
  Value += misbehave(Kind);
  EXPECT_EQ(Value, 2);
}

static void inAChain(void) {
  int Value = 0;
  for (int Link = 0; Link < 3; ++Link) {
    enum Fault Kind = Link == 1 ? Next : None;
    // CHAIN-DAG: late-fault.c:[[#@LINE+1]]
#pragma omp target nowait depend(inout : Value) map(tofrom : Value)
    Value += misbehave(Kind);
  }
#pragma omp taskwait
  EXPECT_EQ(Value, 3);
}

static void launch(const char *Name) {
  RUN_SCENARIO(Name, SCENARIO(withoutData), SCENARIO(withScalar),
               SCENARIO(inAChain));
}

int main(int Argc, char **Argv) {
  EXPECT_EQ(Argc, 3);
  for (int I = 0; I < 200; ++I)
    launch(Argv[1]);
  fputs("all well so far\n", stderr);
  Next = strcmp(Argv[2], "trap") == 0 ? Trap : Address;
  launch(Argv[1]);
  fputs("survived\n", stderr);
}
