// compute-sanitizer finds nothing in the examples. Without pooling, it finds an
// overrun of a small mapping.
//
// REQUIRES: gpu, compute-sanitizer
// RUN: %cc -gline-tables-only %s -o %t
// RUN: %cc %source/examples/heat.c -lm -o %t.heat
// RUN: %cc %source/examples/word-count.c -o %t.word-count
// RUN: %nvcc %source/examples/work-queue.cu -o %t.work-queue
// RUN: %if mpi %{ %cc %source/examples/mpi-halo.c %mpi-flags -lm -o %t.mpi-halo %}
//
// DEFINE: %{check} = env LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD=0 \
// DEFINE:   compute-sanitizer --error-exitcode=9
// DEFINE: %{is-clean} = | grep -Fx '========= ERROR SUMMARY: 0 errors'
// RUN: %{check} %t 9 %{is-clean}
// RUN: %{check} %t.heat -n 100 -c %t.checkpoint %{is-clean}
// RUN: %{check} %t.word-count %s %{is-clean}
// RUN: %{check} %t.work-queue %{is-clean}
// RUN: %if mpi %{ %mpirun -n 2 --host localhost:2 -x BACKHAUL_REVERSE_THREAD=launcher \
// RUN:   %{check} %t.mpi-halo %{is-clean} %}
//
// RUN: not %{check} %t 10 2>&1 | FileCheck %s
// CHECK: Invalid __global__ write of size 4 bytes
// CHECK: sanitizer.c:[[#@LINE+15]]
// CHECK: is 1 bytes after the nearest allocation at {{.*}} of size 40 bytes

#include "Expect.h"

int main(int Argc, char **Argv) {
  const int Index = toInt(Argv[1]);
  int Numbers[10] = {0};
  // Odd sizes, and enough of them for the runtime to copy them with a kernel.
  char A[1] = {1}, B[3] = {2}, C[5] = {3}, D[7] = {4}, E[17] = {5};
  // The later launches go as graphs.
  for (int Round = 0; Round < 3; ++Round) {
#pragma omp target map(tofrom : Numbers, A, B, C, D, E)
    {
      const int Sum = A[0]++ + B[0] + C[0] + D[0] + E[0];
      Numbers[Index] = Sum;
    }
  }
  EXPECT_EQ(Numbers[9], 17);
}
