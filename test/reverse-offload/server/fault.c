// A device fault in the middle of a call ends the program with one message,
// although the host function has not returned.
//
// RUN: %cc %s -o %t
// RUN: not %t besideBlockedCall 2>&1 | FileCheck %s
// RUN: not %t inNowaitKernel 2>&1 | FileCheck %s
// RUN: not %t inPayload 2>&1 | FileCheck %s
// RUN: env BACKHAUL_REVERSE_TRANSPORT=copy not %t besideBlockedCall 2>&1 \
// RUN:   | FileCheck %s
//
// CHECK-NOT: the region ran
// CHECK:     omptarget fatal error 1: {{.*}}{{CUDA_ERROR_ILLEGAL_ADDRESS|SIGSEGV}}
// CHECK-SAME: in flight: {{.*}}{{besideBlockedCall|inNowaitKernel|inPayload}}
// CHECK-NOT: omptarget

#pragma omp requires reverse_offload

#include "Inputs/Calls.h"

/// No allocation is ever this low.
static char *const Nowhere = (char *)4096;

static void awaitBlockedCall(void) { AWAIT(CallsAtGate == 1); }

/// The gate never opens. A second warp faults once the first waits there.
static void blockOrFault(char *Address) {
  if (omp_get_thread_num() == 0) {
#pragma omp target device(ancestor : 1)
    waitAtGate();
  } else if (omp_get_thread_num() == 32) {
#pragma omp target device(ancestor : 1)
    awaitBlockedCall();
    *Address = 1;
  }
}

static void besideBlockedCall(void) {
  char *Address = Nowhere;
#pragma omp target parallel num_threads(64) is_device_ptr(Address)
  blockOrFault(Address);
}

static void inNowaitKernel(void) {
  char *Address = Nowhere;
#pragma omp target parallel num_threads(64) is_device_ptr(Address) nowait
  blockOrFault(Address);
#pragma omp taskwait
}

static void inPayload(void) {
  char *Address = Nowhere;
#pragma omp target is_device_ptr(Address)
  {
#pragma omp target device(ancestor : 1) map(to : Address[0 : 1 << 20])
    fprintf(stderr, "the region ran with %d\n", Address[0]);
  }
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(besideBlockedCall),
               SCENARIO(inNowaitKernel), SCENARIO(inPayload));
  return 0;
}
