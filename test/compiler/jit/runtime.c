// The runtime compiles an image in any state of the process, and survives
// whatever LLVM makes of it.
//
// REQUIRES: cuda
// RUN: %jit-cc %s -o %t
// RUN: %cc -fopenmp-target-jit %s -o %t.own-target
//
// The double runs no real PTX, so there the module on file shows the success.
// RUN: %if double %{ export OMP_TARGET_OFFLOAD=default %}
// DEFINE: %{run} = rm -f post.ll; LIBOMPTARGET_JIT_POST_OPT_IR_MODULE=post.ll %t
// DEFINE: %{compiled} = 2> errors | grep -x 'sum: 4950' && \
// DEFINE:   grep 'define.*__omp_offloading' post.ll && not grep 'JIT image' errors
// RUN: %{run} plain %{compiled}
// RUN: %{run} threads %{compiled}
// RUN: %{run} atExit %{compiled}
// RUN: %{run} ignoringChildren %{compiled}
// RUN: %{run} withoutInput %{compiled}
//
// An edited copy of the module takes its place.
// RUN: LIBOMPTARGET_JIT_PRE_OPT_IR_MODULE='pre opt.ll' %t plain
// RUN: sed 's/^\(@Scale = .* i32\) 1/\1 2/' 'pre opt.ll' > edited.ll
// RUN: LIBOMPTARGET_JIT_REPLACEMENT_MODULE=edited.ll \
// RUN:   LIBOMPTARGET_JIT_POST_OPT_IR_MODULE=post.ll %t plain > sum
// RUN: grep '^@Scale = .* i32 2' post.ll
// RUN: %if gpu %{ grep -x 'sum: 9900' sum %}
//
// DEFINE: %{falls-back} = OMP_TARGET_OFFLOAD=default %t plain 2>&1 \
// DEFINE:   | FileCheck %s --check-prefixes=HOST
// RUN: LIBOMPTARGET_JIT_REPLACEMENT_MODULE=%S/Inputs/unselectable.ll %{falls-back},FATAL
// FATAL: warning: {{.*}}cannot compile the JIT image for sm_{{[0-9]+}}: {{.*}}Cannot select
// RUN: LIBOMPTARGET_JIT_REPLACEMENT_MODULE=absent.ll %{falls-back},ABSENT
// ABSENT: warning: {{.*}}cannot read the replacement module 'absent.ll'
// RUN: LIBOMPTARGET_JIT_PRE_OPT_IR_MODULE=absent/pre.ll %{falls-back},UNWRITABLE
// UNWRITABLE: warning: {{.*}}'absent/pre.ll': No such file or directory
// RUN: mkdir broken && touch broken/libLLVM.so.19.1
// RUN: LD_LIBRARY_PATH=broken:$LD_LIBRARY_PATH %{falls-back},LIBRARY
// LIBRARY: warning: {{.*}}libLLVM.so.19.1{{.*}}JIT images need {{.*}}libllvm19
// HOST: sum: 4950
//
// RUN: %if double %{ not env OMP_TARGET_OFFLOAD=mandatory %t.own-target plain 2>&1 | FileCheck %s --check-prefix=X86 %}
// X86: the JIT image is for x86_64-pc-linux-gnu, and only those for NVIDIA GPUs

#include "Expect.h"

#include <signal.h>
#include <unistd.h>

int Scale = 1;
#pragma omp declare target to(Scale)

static void plain(void) {
  int Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum)
  for (int I = 0; I < 100; ++I)
    Sum += Scale * I;
  printf("sum: %d\n", Sum);
}

static void threads(void) {
#pragma omp parallel num_threads(4)
  plain();
}

static void atExit(void) { atexit(plain); }

static void ignoringChildren(void) {
  signal(SIGCHLD, SIG_IGN);
  plain();
}

static void withoutInput(void) {
  close(STDIN_FILENO);
  plain();
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(plain), SCENARIO(threads), SCENARIO(atExit),
               SCENARIO(ignoringChildren), SCENARIO(withoutInput));
}
