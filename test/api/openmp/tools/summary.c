// The summary accounts for the whole run, times each kernel, and points out
// data that is mapped again at every step.
//
// RUN: %cc -gline-tables-only %s -o %t
// RUN: env BACKHAUL_SUMMARY=1 %t mapsEachStep 2> %t.log
// RUN: %python %S/Inputs/adds-up.py < %t.log
// RUN: FileCheck %s --check-prefixes=CHECK,AGAIN%if gpu %{,GPU%} < %t.log
// RUN: env BACKHAUL_SUMMARY=1 %t mapsOnce 2> %t.log
// RUN: FileCheck %s --check-prefixes=CHECK,ONCE --implicit-check-not="mapped again" < %t.log
//
// Threads and deferred regions overlap, but each moment counts once.
// RUN: env BACKHAUL_SUMMARY=1 %t overlaps 2> %t.log
// RUN: %python %S/Inputs/adds-up.py < %t.log
// RUN: FileCheck %s --check-prefix=OVERLAP < %t.log
//
// A kernel has its name and line without debugging information too.
// RUN: %cc %s -o %t.plain
// RUN: env BACKHAUL_SUMMARY=1 %t.plain mapsEachStep 2>&1 | FileCheck %s --check-prefixes=CHECK,PLAIN
//
// Only the summary makes and reads timers.
// RUN: %if double %{ env CUDA_DOUBLE_REPORT=1 BACKHAUL_SUMMARY=1 %t mapsOnce 2>&1 \
// RUN:   | grep -x 'cuda-double: cuEventElapsedTime = 20' %}
// RUN: %if double %{ env CUDA_DOUBLE_REPORT=1 %t mapsOnce 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OFF --implicit-check-not=cuEventElapsedTime %}
// OFF: cuda-double: cuInit

#include "Offload.h"

/// The summary leaves out waste that is a small part of the run. So the copies
/// are large and the kernel is short.
enum { Count = 1 << 21, NumSteps = 20 };
static double Grid[Count];

static void step(void) {
  // A time that leaves out some launches would begin with ">".
  // CHECK:   device (ms) launches grid registers spills occupancy mode kernel
  // CHECK-NEXT: {{^ +[0-9.]+ +20 }}
  // GPU-SAME: {{[0-9]+x[0-9]+ +[1-9][0-9]* +[0-9]+ +[1-9][0-9]*% +SPMD}}
  // CHECK-SAME: step:[[#LINE:@LINE+1]]
#pragma omp target teams distribute parallel for map(tofrom : Grid)
  for (int I = 0; I < 1024; ++I)
    ++Grid[I];
}

// AGAIN: 20 320.0 MiB copies to the device
// ONCE:  1 16.0 MiB copies to the device
// CHECK: 100.0% the whole run
// AGAIN: Data is mapped again
// AGAIN: summary.c:[[#LINE]]:1: 19 repeated mappings copy 608.0 MiB (Grid)
// PLAIN: step:[[#LINE]]: 19 repeated mappings copy 608.0 MiB{{$}}
static void mapsEachStep(void) {
  for (int Step = 0; Step < NumSteps; ++Step)
    step();
}

static void mapsOnce(void) {
#pragma omp target data map(tofrom : Grid)
  mapsEachStep();
}

static void overlaps(void) {
#pragma omp parallel num_threads(4)
  for (int Step = 0; Step < NumSteps; ++Step) {
    // OVERLAP: {{^ +[0-9.]+}} 80 {{.*}} overlaps:[[#@LINE+1]]
#pragma omp target nowait
    for (volatile int I = 0; I < 1000; ++I) {
    }
  }
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(mapsEachStep), SCENARIO(mapsOnce),
               SCENARIO(overlaps));
}
