// The calls that `kernel<<<...>>>(...)` becomes under -foffload-via-llvm. A
// region of the CPU device stands in for the kernel.
//
// REQUIRES: cpu
// RUN: %cc %s -l:libomptarget.so.22.1 -o %t
// RUN: %t nested
// RUN: not %t unconfigured 2>&1 | FileCheck %s
//
// CHECK: a kernel was called without a configuration

#define _GNU_SOURCE
#include "Offload.h"
#include "Registration.h"

struct Dim3 {
  uint32_t X, Y, Z;
};
struct Parameters {
  size_t Size;
  void *Data;
};
unsigned __llvmPushCallConfiguration(struct Dim3 Grid, struct Dim3 Block,
                                     size_t SharedMemory, void *Stream);
unsigned __llvmPopCallConfiguration(struct Dim3 *Grid, struct Dim3 *Block,
                                    size_t *SharedMemory, void **Stream);
unsigned llvmLaunchKernel(void *Kernel, struct Dim3 Grid, struct Dim3 Block,
                          struct Parameters *, size_t SharedMemory,
                          void *Stream);

/// Never called; it supplies the kernel.
void addTen(int *Value) {
#pragma omp target
  *Value += 10;
}

static void configure(uint32_t Blocks) {
  __llvmPushCallConfiguration((struct Dim3){Blocks, 2, 3},
                              (struct Dim3){4, 5, 6}, 0, NULL);
}

/// What clang makes of a kernel on the host. Returns the blocks it was given.
static uint32_t callStub(int *Value) {
  struct Dim3 Grid, Block;
  size_t SharedMemory;
  void *Stream;
  __llvmPopCallConfiguration(&Grid, &Block, &SharedMemory, &Stream);
  EXPECT(Grid.Z == 3 && Block.X == 4 && Block.Z == 6);
  // A region's first parameter is its launch environment.
  void *Data[] = {NULL, Value};
  EXPECT_EQ(llvmLaunchKernel(findKernel(&Descriptors[0], "addTen"), Grid, Block,
                             &(struct Parameters){sizeof Data, (void *)Data},
                             SharedMemory, Stream),
            0);
  return Grid.X;
}

/// One launch may be in the arguments of another.
static void nested(void) {
  int Value = 1;
#pragma omp target data map(tofrom : Value)
  {
    configure(7);
    configure(8);
    EXPECT_EQ(callStub(deviceAddressOf(&Value)), 8);
    EXPECT_EQ(callStub(deviceAddressOf(&Value)), 7);
  }
  EXPECT_EQ(Value, 21);
}

static void unconfigured(void) { callStub(NULL); }

int main(int Argc, char **Argv) {
  registerByHand(&Descriptors[0]);
  RUN_SCENARIO(Argv[1], SCENARIO(nested), SCENARIO(unconfigured));
}
