// The message for a fault gives the next step, and names the pointers that the
// kernel got with no mapping.
//
// The sanitizers have signal handlers of their own.
// UNSUPPORTED: asan, tsan
// RUN: %cc -gline-tables-only %s -o %t
// RUN: device=%if cpu %{CPU%} %else %{CUDA%}
// DEFINE: %{check} = 2>&1 | FileCheck %s --check-prefixes=CHECK,$device
// RUN: not %t synchronous %{check},NAMES
// RUN: not %t deferred %{check},DEFERRED
// RUN: not %t allMapped %{check},NONE
// RUN: %cc %s -o %t.plain
// RUN: not %t.plain synchronous %{check},PLAIN
//
// CHECK:     omptarget fatal error 1: device 0: a kernel faulted:
// CPU-SAME:  ; run under gdb or build with -fsanitize=address
// CUDA-SAME: ; run under compute-sanitizer
// CHECK-SAME: ; in flight:
// NONE-NOT:  pointers to

#include "Offload.h"

/// No allocation is ever this low, even on a device that reaches the host's
/// memory.
static int *const Wild = (int *)0x10;

static void synchronous(void) {
  int Array[2] = {0};
  int *Mapped = Array, *Forgotten = Wild, *Unset = NULL;
  int *Allocated = omp_target_alloc(sizeof(int), omp_get_default_device());
  // NAMES-SAME: on the device: 'Forgotten' (0x10) in synchronous:[[#@LINE+4]],
  // NAMES-SAME: {{^}} 'Unset' (null) in synchronous:[[#@LINE+3]]{{$}}
  // PLAIN-SAME: on the device: item {{[0-9]}} (0x10) in synchronous:
#pragma omp target data map(Array)
#pragma omp target
  *Forgotten = *Mapped + *Allocated + (Unset != NULL);
}

static void deferred(void) {
  int *Forgotten = Wild;
  // DEFERRED-SAME: on the device: 'Forgotten' (0x10) in deferred:[[#@LINE+1]]{{$}}
#pragma omp target nowait
  *Forgotten = 1;
#pragma omp taskwait
}

static void allMapped(void) {
  // The pointer of a kernel that has ended is no suspect.
  int *Unused = Wild, IsSet = 0;
#pragma omp target map(IsSet)
  IsSet = Unused != NULL;
#pragma omp target map(IsSet)
  *(volatile int *)0x10 = IsSet;
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(synchronous), SCENARIO(deferred),
               SCENARIO(allMapped));
}
