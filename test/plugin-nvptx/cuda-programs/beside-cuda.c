// The program's own CUDA code finds things as it would on LLVM's runtime.
//
// REQUIRES: cuda
// RUN: %cc %s -o %t
// RUN: %t freeWaits
// RUN: %t unmapWaits
// RUN: %t captureSurvives
// RUN: %t stackLimitApplies
// RUN: %t mapsDeviceMemory
// RUN: %t interopHasStream

#include "ForeignWork.h"
#include "Gate.h"

enum { Count = 1 << 16, Delay = 30 * 1000 * 1000 };
static unsigned Data[Count];

static unsigned *createResult(void) {
  return llvm_omp_target_alloc_host(sizeof(unsigned), 0);
}

static void freeWaits(void) {
  struct ForeignStream Stream = createForeignStream();
  unsigned *Result = createResult();
  for (unsigned Round = 1; Round <= 3; ++Round) {
    unsigned *Block = omp_target_alloc(sizeof Data, 0);
    copyToDevice(Block, &Round, sizeof Round);
    startSlowCopy(Stream, (struct SlowCopy){Result, Block, Delay});
    omp_target_free(Block, 0);
    Block = omp_target_alloc(sizeof Data, 0);
    copyToDevice(Block, Data, sizeof Round);
    awaitForeignWork(Stream);
    EXPECT_EQ(*Result, Round);
    omp_target_free(Block, 0);
  }
}

static void unmapWaits(void) {
  struct ForeignStream Stream = createForeignStream();
  unsigned *Result = createResult(), *Pointer = Data;
  for (unsigned Round = 1; Round <= 3; ++Round) {
    Data[0] = Round;
#pragma omp target data map(to : Data)
#pragma omp target data use_device_ptr(Pointer)
    startSlowCopy(Stream, (struct SlowCopy){Result, Pointer, Delay});
    Data[0] = 0;
#pragma omp target data map(to : Data)
    awaitForeignWork(Stream);
    EXPECT_EQ(*Result, Round);
  }
}

static void captureSurvives(void) {
  struct ForeignStream Stream = createForeignStream();
  struct Gate *G = createGate();
  int Passed = 0;
  EXPECT(runsOnDevice());
#pragma omp target nowait is_device_ptr(G) map(from : Passed)
  Passed = passGate(G, 0);
  awaitArrivals(G, 1);
  beginCapture(Stream);
  EXPECT(runsOnDevice());
  openGateLate(G);
#pragma omp taskwait
  omp_target_free(omp_target_alloc(1 << 29, 0), 0);
  expectCaptureIntact(Stream);
  EXPECT_EQ(Passed, 1);
}

static void stackLimitApplies(void) {
  startDriver();
  // A graph that kept a higher limit would fault, and so would its gather.
  const int Depths[] = {0, 1, 8, 64, 8, 0, -1, 0};
  for (int I = 0; I < COUNT_OF(Depths); ++I) {
    int Depth = Depths[I] < 0 ? 0 : Depths[I];
    setStackLimit(1024 + 400 * Depths[I]);
    for (int Repeat = 0; Repeat < 3; ++Repeat) {
      int Reached = 0;
#pragma omp target map(from : Reached)
      Reached = recurse(Depth);
      EXPECT_EQ(Reached, Depth);
    }
  }
}

/// The driver takes device memory where host memory is expected.
static void mapsDeviceMemory(void) {
  for (int Size = 1; Size <= Count; Size *= 16) {
    unsigned *Block = omp_target_alloc(Size * sizeof *Block, 0), Value = 5;
    copyToDevice(Block + Size - 1, &Value, sizeof Value);
#pragma omp target enter data map(to : Block[0 : Size])
#pragma omp target
    ++Block[Size - 1];
#pragma omp target exit data map(from : Block[0 : Size])
#pragma omp target map(tofrom : Block[0 : Size])
    ++Block[Size - 1];
    copyFromDevice(&Value, Block + Size - 1, sizeof Value);
    EXPECT_EQ(Value, 7);
    omp_target_free(Block, 0);
  }
}

static void interopHasStream(void) {
  struct ForeignStream Stream = createForeignStream();
  omp_interop_t Object = omp_interop_none;
#pragma omp interop init(target, targetsync : Object)
  Stream.Handle = omp_get_interop_ptr(Object, omp_ipr_targetsync, NULL);
  EXPECT(Stream.Handle);
  unsigned *From = createResult(), *To = createResult();
  *From = 9;
  *To = 0;
  startSlowCopy(Stream, (struct SlowCopy){To, From, Delay});
#pragma omp interop destroy(Object)
  EXPECT_EQ(*To, 9);
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(freeWaits), SCENARIO(unmapWaits),
               SCENARIO(captureSurvives), SCENARIO(stackLimitApplies),
               SCENARIO(mapsDeviceMemory), SCENARIO(interopHasStream));
}
