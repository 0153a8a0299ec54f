// 64 kernels are in flight at once, though far fewer threads run target tasks.
//
// RUN: %cc %s -o %t
// RUN: %t withoutCopies
// RUN: %t otherWorkGoesOn
// RUN: %t withCopies

#include "Gate.h"

static void withoutCopies(void) {
  struct Gate *G = createGate();
  int *Passed = llvm_omp_target_alloc_host(GateSlots * sizeof(int), 0);
  for (int I = 0; I < GateSlots; ++I) {
    Passed[I] = 0;
#pragma omp target nowait is_device_ptr(G, Passed)
    Passed[I] = passGate(G, I);
  }
  awaitArrivals(G, GateSlots);
  G->Open = 1;
#pragma omp taskwait
  for (int I = 0; I < GateSlots; ++I)
    EXPECT_EQ(Passed[I], 1);
}

static void withCopies(void) {
  struct Gate *G = createGate();
  int Values[GateSlots];
  for (int I = 0; I < GateSlots; ++I) {
    Values[I] = I;
#pragma omp target nowait is_device_ptr(G) map(tofrom : Values[I : 1])
    Values[I] += 100 * passGate(G, I);
  }
  awaitArrivals(G, GateSlots);
  for (int I = 0; I < GateSlots; ++I)
    EXPECT_EQ(Values[I], I);
  G->Open = 1;
#pragma omp taskwait
  for (int I = 0; I < GateSlots; ++I)
    EXPECT_EQ(Values[I], 100 + I);
}

static void otherWorkGoesOn(void) {
  struct Gate *G = createGate();
  // A GPU may load a kernel at its first launch, and only once it is idle.
  EXPECT(runsOnDevice());
  int Passed = 0;
#pragma omp target nowait is_device_ptr(G) map(from : Passed)
  Passed = passGate(G, 0);
  awaitArrivals(G, 1);
  for (int I = 0; I < 20; ++I)
    EXPECT(runsOnDevice());
  G->Open = 1;
#pragma omp taskwait
  EXPECT_EQ(Passed, 1);
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(withoutCopies), SCENARIO(withCopies),
               SCENARIO(otherWorkGoesOn));
}
