// The allocator routines, with a full GPU and far more memory than the driver's
// heap of 8 MiB has.
//
// REQUIRES: gpu
// RUN: %cc -fopenmp-version=52 -O0 %s -o %t-O0.exe
// RUN: %cc -fopenmp-version=52 -O2 %s -o %t-O2.exe
// RUN: %{run-each}

#include "Offload.h"

#include <stdint.h>

enum { Teams = 4096, Threads = 128, Everyone = Teams * Threads };

static void fill(int *Block, long Count, int Mark) {
  for (long I = 0; I < Count; ++I)
    ((volatile int *)Block)[I] = Mark;
}

static bool holds(const int *Block, long Count, int Mark) {
  for (long I = 0; I < Count; ++I)
    if (((const volatile int *)Block)[I] != Mark)
      return false;
  return true;
}

/// The threads of a warp take different paths, sizes and allocators.
static void everyThreadAllocates(void) {
  int NumWrong = 0;
#pragma omp target teams distribute parallel for num_teams(Teams)              \
    thread_limit(Threads) reduction(+ : NumWrong)
  for (int Id = 0; Id < Everyone; ++Id) {
    for (int Round = 0; Round <= Id % 3; ++Round) {
      int Count = Id % 101 ? 1 + Id % 200 : 3000;
      omp_allocator_handle_t Allocator = omp_default_mem_alloc + Id % 8;
      int *Block = omp_alloc(Count * sizeof(int), Allocator);
      if (Block)
        fill(Block, Count, Id);
      NumWrong += !Block || !holds(Block, Count, Id);
      omp_free(Block, Allocator);
    }
  }
  EXPECT_EQ(NumWrong, 0);
}

/// 256 MiB stay allocated between the kernels, and other threads free them.
static void memoryOutlivesItsKernel(void) {
  enum { Count = 128 };
  int **Blocks =
      omp_target_alloc(Everyone * sizeof(int *), omp_get_default_device());
  int NumWrong = 0;
#pragma omp target teams distribute parallel for is_device_ptr(Blocks)
  for (int Id = 0; Id < Everyone; ++Id) {
    Blocks[Id] = omp_alloc(Count * sizeof(int), omp_default_mem_alloc);
    if (Blocks[Id])
      fill(Blocks[Id], Count, Id);
  }
#pragma omp target teams distribute parallel for is_device_ptr(Blocks)         \
    reduction(+ : NumWrong)
  for (int Id = 0; Id < Everyone; ++Id) {
    int Owner = Everyone - 1 - Id;
    NumWrong += !Blocks[Owner] || !holds(Blocks[Owner], Count, Owner);
    omp_free(Blocks[Owner], omp_null_allocator);
  }
  EXPECT_EQ(NumWrong, 0);
  omp_target_free(Blocks, omp_get_default_device());
}

static void oneLargeBlock(void) {
  enum { Count = 12 << 20 };
  long Sum = 0;
#pragma omp target map(tofrom : Sum)
  {
    int *Block = omp_alloc(Count * sizeof(int), omp_large_cap_mem_alloc);
#pragma omp parallel for
    for (int I = 0; I < Count; ++I)
      Block[I] = 2;
#pragma omp parallel for reduction(+ : Sum)
    for (int I = 0; I < Count; ++I)
      Sum += Block[Count - 1 - I];
    omp_free(Block, omp_large_cap_mem_alloc);
  }
  EXPECT_EQ(Sum, 2 * Count);
}

static void traitsCallocAndRealloc(void) {
  int NumWrong = 0;
#pragma omp target teams distribute parallel for reduction(+ : NumWrong)
  for (int Id = 0; Id < 10000; ++Id) {
    omp_alloctrait_t Traits[] = {{omp_atk_alignment, 256},
                                 {omp_atk_pool_size, 1000},
                                 {omp_atk_fallback, omp_atv_null_fb}};
    omp_allocator_handle_t Pool =
        omp_init_allocator(omp_default_mem_space, COUNT_OF(Traits), Traits);
    omp_set_default_allocator(Pool);
    int *Block = omp_aligned_calloc(1024, 50, sizeof(int), omp_null_allocator);
    NumWrong += (uintptr_t)Block % 1024 || !holds(Block, 50, 0);
    fill(Block, 50, Id);
    Block = omp_realloc(Block, 700, omp_null_allocator, omp_null_allocator);
    NumWrong += (uintptr_t)Block % 256 || !holds(Block, 50, Id);
    NumWrong += omp_alloc(301, omp_get_default_allocator()) != NULL;
    omp_free(Block, Pool);
    omp_set_default_allocator(omp_default_mem_alloc);
    omp_destroy_allocator(Pool);
  }
  EXPECT_EQ(NumWrong, 0);
}

/// Each team shares an array that is too large for shared memory.
static void sharedArraysOfAFullGPU(void) {
  enum { Count = 1 << 15 };
  int NumWrong = 0;
#pragma omp target teams distribute num_teams(Teams) reduction(+ : NumWrong)
  for (int Team = 0; Team < Teams; ++Team) {
    int Array[Count];
#pragma omp parallel for
    for (int I = 0; I < Count; ++I)
      Array[I] = Team;
#pragma omp parallel for reduction(+ : NumWrong)
    for (int I = 0; I < Count; ++I)
      NumWrong += Array[Count - 1 - I] != Team;
  }
  EXPECT_EQ(NumWrong, 0);
}

int main(void) {
  // The first kernel needs little, so the heap grows for the second.
  oneLargeBlock();
  everyThreadAllocates();
  memoryOutlivesItsKernel();
  traitsCallocAndRealloc();
  sharedArraysOfAFullGPU();
}
