// Kernels that call the host still run asynchronously, and in the order that
// their dependences give.
//
// RUN: %cc %s -o %t
// RUN: %t launcherGoesOn
// RUN: %t manyAtOnce
// RUN: %t chain
// RUN: env LIBOMP_USE_HIDDEN_HELPER_TASK=0 %t chain
// RUN: env BACKHAUL_REVERSE_TRANSPORT=copy %t launcherGoesOn
// RUN: env BACKHAUL_REVERSE_TRANSPORT=copy %t manyAtOnce
// RUN: env BACKHAUL_REVERSE_THREAD=launcher %t manyAtOnce
// RUN: env BACKHAUL_REVERSE_THREAD=launcher %t chain

#pragma omp requires reverse_offload

#include "Inputs/Calls.h"

enum { NumKernels = 64 };

static void launcherGoesOn(void) {
  int Done = 0;
#pragma omp target nowait map(tofrom : Done)
  {
#pragma omp target device(ancestor : 1)
    waitAtGate();
    Done = !omp_is_initial_device();
  }
  AWAIT(CallsAtGate == 1);
  makeCalls(omp_get_default_device(), 5);
  EXPECT_EQ(Done, 0);
  GateIsOpen = true;
#pragma omp taskwait
  EXPECT_EQ(Done, 1);
}

static void manyAtOnce(void) {
  int Results[NumKernels];
  for (int Kernel = 0; Kernel < NumKernels; ++Kernel) {
#pragma omp target nowait map(from : Results[Kernel : 1])
    {
      int Value = Kernel;
      for (int I = 0; I < 5; ++I) {
#pragma omp target device(ancestor : 1) map(tofrom : Value)
        Value += 100 * omp_is_initial_device();
      }
      Results[Kernel] = Value;
    }
  }
#pragma omp taskwait
  for (int Kernel = 0; Kernel < NumKernels; ++Kernel)
    EXPECT_EQ(Results[Kernel], Kernel + 500);
}

static atomic_int Turn;

static void takeTurn(int Expected) { EXPECT_EQ(Turn++, Expected); }

static void chain(void) {
  for (int Kernel = 0; Kernel < NumKernels; ++Kernel) {
#pragma omp target nowait depend(inout : Turn)
    {
#pragma omp target device(ancestor : 1) firstprivate(Kernel)
      takeTurn(Kernel);
    }
  }
#pragma omp taskwait
  EXPECT_EQ(Turn, NumKernels);
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(launcherGoesOn), SCENARIO(manyAtOnce),
               SCENARIO(chain));
  return 0;
}
