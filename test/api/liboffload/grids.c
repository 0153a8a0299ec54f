// Cubins, fatbins and PTX from nvcc, with what only a GPU has: grids, shared
// memory, clusters and printf.
//
// REQUIRES: gpu
// RUN: %host-cc %s %liboffload -o %t
// RUN: %nvcc -cubin %S/Inputs/grids.cu -o %t.cubin
// RUN: %nvcc -fatbin %S/Inputs/grids.cu -o %t.fatbin
// RUN: %nvcc -ptx %S/Inputs/grids.cu -o %t.ptx
// RUN: %t %t.cubin | FileCheck %s
// RUN: %t %t.fatbin | FileCheck %s
// RUN: %t %t.ptx | FileCheck %s
//
// CHECK:      kernel 1
// CHECK-NEXT: after the queue
// CHECK-NEXT: kernel 2
// CHECK-NEXT: after the event
// CHECK-NEXT: kernel 3
// CHECK-NEXT: after the launch

#include "Inputs/Fixture.h"

static void number(ol_symbol_handle_t Kernel, unsigned SharedBytes) {
  enum { NumThreads = 2 * 3 * 4 * 8 * 4 * 2 };
  unsigned *Numbers = (unsigned *)allocateWords(NumThreads);
  ol_kernel_launch_size_args_t Sizes = {3, {2, 3, 4}, {8, 4, 2}, SharedBytes};
  Word Arguments[] = {(Word)Numbers, SharedBytes / 4 - 8 * 4 * 2};
  OK(olLaunchKernel(Queue, Device, Kernel, Arguments, sizeof Arguments,
                    &Sizes));
  OK(olSyncQueue(Queue));
  for (unsigned I = 0; I <= NumThreads; ++I)
    EXPECT_EQ(Numbers[I], I % NumThreads);
  size_t GroupSize = 0;
  OK(olCalculateOptimalOccupancy(Device, Kernel, SharedBytes, &GroupSize));
  EXPECT(GroupSize >= 32 && GroupSize <= 1024);
}

/// Repeated launches go through graphs, which other kernels have used before.
static void measureClusters(ol_program_handle_t Program) {
  ol_symbol_handle_t Kernel;
  if (olGetSymbol(Program, "measureCluster", OL_SYMBOL_KIND_KERNEL, &Kernel))
    return; // Before sm_90.
  ol_kernel_launch_size_args_t Sizes = {1, {4, 1, 1}, {1, 1, 1}, 0};
  for (int Round = 0; Round < 3; ++Round) {
    long *Size = allocateWords(1);
    OK(olLaunchKernel(NULL, Device, Kernel, (void *)&Size, 8, &Sizes));
    EXPECT_EQ(*Size, 2);
  }
  // A graph that kept the cluster's size would round this grid up.
  Sizes.NumGroups.x = 3;
  for (int Round = 0; Round < 40; ++Round) {
    long *Count = allocateWords(1);
    OK(olLaunchKernel(NULL, Device, getKernel(Program, "countBlocks"),
                      (void *)&Count, 8, &Sizes));
    EXPECT_EQ(*Count, 3);
  }
}

static void greet(ol_symbol_handle_t Kernel) {
  OK(LAUNCH(Queue, Kernel, 1));
  OK(olSyncQueue(Queue));
  puts("after the queue");
  OK(LAUNCH(Queue, Kernel, 2));
  OK(olSyncEvent(createEvent(Queue)));
  puts("after the event");
  OK(LAUNCH(NULL, Kernel, 3));
  puts("after the launch");
}

int main(int Argc, char **Argv) {
  start();
  ol_program_handle_t Program = loadOn(Device, Argv[1]);
  for (unsigned Size = 256; Size <= 64 * KiB; Size *= 16)
    number(getKernel(Program, "number"), Size);
  measureClusters(Program);
  greet(getKernel(Program, "greet"));
  OK(olShutDown());
}
