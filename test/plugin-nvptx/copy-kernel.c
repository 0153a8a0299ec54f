// One kernel makes many small copies, but never keeps data waiting for a GPU
// that is full. This program does not use the driver itself: if it did, the
// runtime could not know whether the GPU is full.
//
// REQUIRES: cuda
// RUN: %cc %s -o %t
// RUN: env CUDA_DOUBLE_DELAY_US=300 CUDA_DOUBLE_FULL=1 %t deepCopy
// RUN: env CUDA_DOUBLE_FULL=1 %t besideFullGPU %if gpu %{ 4000 %} %else %{ 1 %}
//
// The sanitizers' libraries look like code that could use the driver.
// DEFINE: %{report} = env CUDA_DOUBLE_REPORT=1 CUDA_DOUBLE_DELAY_US=2000 \
// DEFINE:   %t deepCopy 2>&1 | FileCheck %s
// RUN: %if double && !asan && !tsan %{ %{report} %}
// CHECK: backhaul_copy_segments = {{[0-9][0-9]?$}}
// CHECK-NOT: cuMemcpy{{.*}} = {{[0-9][0-9]}}
//
// The kernel is only an optimisation.
// RUN: env CUDA_DOUBLE_FAIL_FUNCTION=cuModuleLoadData %t deepCopy

#include "Gate.h"

static char **Arguments;

struct Row {
  unsigned char *Bytes;
  int Size;
};
#pragma omp declare mapper(struct Row R) map(R, R.Bytes[0 : R.Size])

/// More items and bytes than one packet holds, of every size and alignment.
static void deepCopy(void) {
  enum { NumRows = 1500, MaxSize = 300 };
  static unsigned char Bytes[NumRows][MaxSize + 17];
  static struct Row Rows[NumRows];
  for (int I = 0; I < NumRows; ++I) {
    Rows[I] = (struct Row){Bytes[I], 1 + I % MaxSize};
    for (int J = 0; J < Rows[I].Size; ++J)
      Bytes[I][J] = (I + J) % 251;
  }
#pragma omp target map(tofrom : Rows[0 : NumRows])
  for (int I = 0; I < NumRows; ++I)
    for (int J = 0; J < Rows[I].Size; ++J)
      ++Rows[I].Bytes[J];
  for (int I = 0; I < NumRows; ++I)
    for (int J = 0; J < Rows[I].Size; ++J)
      EXPECT_EQ(Bytes[I][J], (I + J) % 251 + 1);
}

static void updateBothWays(void) {
  enum { FillSize = 3 << 20 };
  static int A[1], B[3], C[50], D[2], E[700], F[5];
  static char Filled[FillSize];
#pragma omp target enter data map(alloc : A, B, C, D, E, F, Filled)
  for (int Round = 1; Round <= 3; ++Round) {
    A[0] = B[2] = C[49] = D[1] = E[699] = F[4] = Round;
#pragma omp target update to(A, B, C, D, E, F)
    A[0] = B[2] = C[49] = D[1] = E[699] = F[4] = 0;
#pragma omp target update from(A, B, C, D, E, F)
    EXPECT_EQ(A[0] + B[2] + C[49] + D[1] + E[699] + F[4], 6 * Round);

    omp_target_memset(deviceAddressOf(Filled), Round, FillSize, 0);
#pragma omp target update from(Filled[FillSize - 1 : 1])
    EXPECT_EQ(Filled[FillSize - 1], Round);
  }
}

static void besideFullGPU(void) {
  struct Gate *G = createGate();
  int NumTeams = toInt(Arguments[2]), NumLate = 0;
  updateBothWays();
#pragma omp target teams distribute parallel for nowait is_device_ptr(G)       \
    num_teams(NumTeams) thread_limit(NumTeams > 1 ? 256 : 1)                   \
    map(tofrom : NumLate)
  for (int I = 0; I < 256 * NumTeams; ++I)
    if (NumLate || !passGate(G, 0))
      NumLate = 1;
  awaitArrivals(G, 1);
  updateBothWays();
  G->Open = 1;
#pragma omp taskwait
  EXPECT_EQ(NumLate, 0);
}

int main(int Argc, char **Argv) {
  Arguments = Argv;
  RUN_SCENARIO(Argv[1], SCENARIO(deepCopy), SCENARIO(besideFullGPU));
}
