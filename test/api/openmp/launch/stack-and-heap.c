// LIBOMPTARGET_STACK_SIZE and LIBOMPTARGET_HEAP_SIZE raise a GPU's limits.
//
// REQUIRES: gpu
// RUN: %cc %s -o %t
// RUN: env LIBOMPTARGET_STACK_SIZE=16K %t recursion
// RUN: env LIBOMPTARGET_HEAP_SIZE=128M %t allocation

#include "Offload.h"

#include <stdint.h>

/// Takes about 8 KiB at depth 30, where the default stack has 1 KiB.
__attribute__((noinline)) static int sumDown(int Depth) {
  volatile int Frame[60];
  Frame[Depth] = Depth;
  return Depth == 0 ? 0 : sumDown(Depth - 1) + Frame[Depth];
}

static void recursion(void) {
  int Value = 30;
#pragma omp target map(tofrom : Value)
  Value = sumDown(Value);
  EXPECT_EQ(Value, 465);
}

/// The default heap has 8 MiB.
static void allocation(void) {
  size_t Size = 32 << 20;
  uintptr_t Block = 0;
#pragma omp target map(from : Block)
  Block = (uintptr_t)malloc(Size);
  EXPECT(Block);
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(recursion), SCENARIO(allocation));
}
