// An image that would wait for the RPC server of LLVM's libc is refused by
// name.
//
// RUN: %cc %s -o %t
// RUN: not %t 2>&1 | FileCheck %s
// CHECK: omptarget fatal error 1: {{.*}}RPC server of LLVM's libc (__llvm_rpc_client)

#include "Offload.h"

long Client[8] __asm__("__llvm_rpc_client");
#pragma omp declare target to(Client)

int main(void) { return !runsOnDevice(); }
