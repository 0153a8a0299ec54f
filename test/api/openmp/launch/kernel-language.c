// Bare kernels get exactly the grid they ask for, and kernels get dynamic
// shared memory, also beyond the 48 KiB that need no opting in.
//
// REQUIRES: gpu
// RUN: %cc %s -o %t
// RUN: %t bare
// RUN: %t clause
// RUN: env LIBOMPTARGET_SHARED_MEMORY_SIZE=4096 %t setting
// RUN: not %t tooMuch 2>&1 | FileCheck %s
//
// CHECK: omptarget fatal error 1: {{.*}}shared memory

#include "Offload.h"

#include <ompx.h>

static void bare(void) {
  enum { Blocks = 5, Threads = 70 };
  int Seen[Blocks * Threads] = {0};
#pragma omp target teams ompx_bare num_teams(Blocks) thread_limit(Threads)
  {
    int Index = ompx_block_id_x() * ompx_block_dim_x() + ompx_thread_id_x();
    if (Index < Blocks * Threads)
      Seen[Index] = 1000 * ompx_grid_dim_x() + ompx_block_dim_x();
  }
  for (int I = 0; I < COUNT_OF(Seen); ++I)
    EXPECT_EQ(Seen[I], 1000 * Blocks + Threads);
}

/// Each thread of a team reads what others wrote.
static int countWrongWords(int Bytes) {
  int *Shared = llvm_omp_target_dynamic_shared_alloc();
  int Words = Bytes / (int)sizeof(int), Wrong = 0;
  for (int I = omp_get_thread_num(); I < Words; I += omp_get_num_threads())
    Shared[I] = I + omp_get_team_num();
#pragma omp barrier
  for (int I = 0; I < Words; ++I)
    Wrong += Shared[I] != I + omp_get_team_num();
  return Wrong;
}

static void useSharedMemory(int Requested, int Used) {
  int Wrong[4] = {-1, -1, -1, -1};
#pragma omp target teams num_teams(4) ompx_dyn_cgroup_mem(Requested)
#pragma omp parallel
  {
    int Count = countWrongWords(Used);
    if (omp_get_thread_num() == 0)
      Wrong[omp_get_team_num()] = Count;
  }
  for (int I = 0; I < COUNT_OF(Wrong); ++I)
    EXPECT_EQ(Wrong[I], 0);
}

static void clause(void) {
  useSharedMemory(256, 256);
  useSharedMemory(56 << 10, 56 << 10);
  useSharedMemory(1024, 1024);
}

static void setting(void) { useSharedMemory(0, 4096); }
static void tooMuch(void) { useSharedMemory(16 << 20, 4); }

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(bare), SCENARIO(clause), SCENARIO(setting),
               SCENARIO(tooMuch));
}
