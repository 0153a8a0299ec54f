// An image that would wait for the RPC server of LLVM's libc is refused by
// name. Clang 22 leaves the client in many cubins that never use it. Those come
// from nvlink, as ours do without LTO.
//
// RUN: %cc -DUSED %s -o %t.used
// RUN: %cc -fno-offload-lto %s -o %t.unused
// RUN: %if cuda %{ %t.unused %}
//
// The double's images do not show what their code uses.
// RUN: %if !double %{ not %t.used 2>&1 | FileCheck %s %}
// RUN: %if !double %{ not %backhaul info %t.used | grep "not fit: it needs the RPC" %}
// CHECK: omptarget fatal error 1: {{.*}}RPC server of LLVM's libc (__llvm_rpc_client)

#include "Offload.h"

long Client[8] __asm__("__llvm_rpc_client");
#pragma omp declare target to(Client)

#ifdef USED
void callServer(void) {
#pragma omp target
  ++Client[0];
}
#endif

int main(void) { return !runsOnDevice(); }
