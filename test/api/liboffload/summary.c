// The summary shows the calls, copies and kernels of a liboffload program, and
// gives advice about kernels that the OpenMP compilers have built.
//
// RUN: %host-cc %s %liboffload -o %t
// RUN: %if gpu %{ %nvcc -cubin %} %else %{ %x86-kernels %} \
// RUN:   %S/Inputs/kernels.cu -o %t.image
// RUN: %if double %{ %disguise %t.image %}
//
// RUN: %backhaul run --summary %t work %t.image 2> %t.log
// RUN: FileCheck %s --implicit-check-not=Info --implicit-check-not=advice \
// RUN:   --check-prefixes=CHECK,%if cpu %{CPU%} %else %{CUDA%} < %t.log
// RUN: %python %source/test/api/openmp/tools/Inputs/adds-up.py < %t.log
// RUN: %if gpu %{ FileCheck %s --check-prefix=GPU < %t.log %}
// CHECK:     Backhaul summary of t
// CHECK-DAG: 1 t+0x{{[0-9a-f]+}} olCreateProgram
// CHECK-DAG: 1 64.0 KiB allocate
// CUDA-DAG:  1 64.0 KiB to device
// CUDA-DAG:  1 64.0 KiB from device
// CHECK-DAG: 3 solver.c:12:3 olLaunchKernel
// CHECK-DAG: 3 kernel add
// CHECK:     device (ms) launches grid
// CPU-DAG:   {{^ +[0-9.]+}} 3 - - - - - add
// CUDA-DAG:  {{^ +[0-9.]+}} 3 1x1 {{.*}} add
// CHECK-DAG: {{^ +[0-9.]+}} 1 {{.*}} copyWhenTold
// CHECK:     waiting for queues
// GPU:       {{ 3 +1x1 +[1-9][0-9]* +0 +[1-9][0-9]*% +- +add}}
//
// With the summary off, no kernel is timed.
// RUN: %if double %{ env CUDA_DOUBLE_REPORT=1 %t work %t.image 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OFF --implicit-check-not=cuEventElapsed \
// RUN:     --implicit-check-not=cuOccupancy %}
// OFF: cuda-double: add = 3
//
// RUN: %if double %{ %x86-kernels -I%source %S/Inputs/regions.cpp -o %t.regions %}
// RUN: %if double %{ %disguise %t.regions %}
// RUN: %if double %{ env BACKHAUL_SUMMARY=1 %t regions %t.regions 2> %t.log %}
// RUN: %if double %{ FileCheck %s --check-prefix=MODES < %t.log %}
// RUN: %if double %{ sed -n '/advice/,$p' %t.log > %t.advice && ! grep relax %t.advice %}
// RUN: %if double %{ for prefix in ONE GENERIC STOCK FIXED; do \
// RUN:   FileCheck %s --check-prefix=$prefix < %t.advice || exit; done %}
// RUN: %if double %{ grep ':7 at ' %t.advice | count 5 %}
// MODES-DAG:    2 8x1024 - - 50% SPMD Grid::relax:7
// MODES-DAG:    1 2x32 - - 1% Generic generic:7
// ONE:          have one team
// ONE-NEXT:     Share their loops
// ONE-NEXT:     more iterations
// ONE-NEXT:     serial:7 at t+0x
// GENERIC:      run in generic mode
// GENERIC:      -Rpass-missed
// GENERIC-NEXT: generic:7 at
// STOCK:        without Backhaul's passes
// STOCK-NEXT:   backhaul-cc
// STOCK-NEXT:   stock:7 at
// FIXED:        could not choose the grid
// FIXED:        leave alone
// FIXED-DAG:    observer:7 at
// FIXED-DAG:    chunked:7 at

#include "Inputs/Fixture.h"

static ol_program_handle_t Program;

static void work(void) {
  enum { Count = 16 * KiB };
  static int Values[Count];
  void *OnDevice = allocate(OL_ALLOC_TYPE_DEVICE, sizeof Values);
  ol_queue_handle_t ForCopies = Device == Host ? NULL : Queue;
  OK(olMemcpy(ForCopies, OnDevice, Device, Values, Host, sizeof Values));
  Word Arguments[] = {(Word)OnDevice, Count, 2};
  ol_code_location_t Location = {"solve", "source/solver.c", 12, 3};
  for (int Step = 0; Step < 3; ++Step)
    OK(olLaunchKernelWithCodeLoc(Queue, Device, getKernel(Program, "add"),
                                 Arguments, sizeof Arguments, &OneThread,
                                 &Location));
  if (!ForCopies)
    OK(olSyncQueue(Queue));
  OK(olMemcpy(ForCopies, Values, Host, OnDevice, Device, sizeof Values));
  EXPECT_EQ(Values[Count - 1], 6);

  // A launch still returns while its kernel runs.
  long *Words = allocateWords(3);
  OK(LAUNCH(Queue, getKernel(Program, "copyWhenTold"), (Word)Words,
            (Word)(Words + 1), (Word)(Words + 2)));
  raiseFlag(Words);
  OK(olSyncQueue(Queue));
}

static void launchRegion(const char *Function, unsigned NumBlocks,
                         unsigned NumThreads) {
  char Name[64];
  snprintf(Name, sizeof Name, "__omp_offloading_1_2_%s_l7", Function);
  ol_kernel_launch_size_args_t Sizes = {
      1, {NumBlocks, 1, 1}, {NumThreads, 1, 1}, 0};
  OK(olLaunchKernel(Queue, Device, getKernel(Program, Name), NULL, 0, &Sizes));
}

/// olShutDown is the only call that waits for these kernels.
static void regions(void) {
  launchRegion("stock", 2, 32);
  launchRegion("generic", 2, 32);
  launchRegion("observer", 2, 32);
  launchRegion("chunked", 2, 32);
  launchRegion("serial", 1, 32);
  launchRegion("_ZN4Grid5relaxEv", 8, 1024);
  launchRegion("_ZN4Grid5relaxEv", 1, 32);
}

int main(int Argc, char **Argv) {
  start();
  Program = loadOn(Device, Argv[2]);
  RUN_SCENARIO(Argv[1], SCENARIO(work), SCENARIO(regions));
  OK(olShutDown());
}
