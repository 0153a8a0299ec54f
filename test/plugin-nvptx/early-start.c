// The GPU starts before main if the program cannot notice, or if the user asks.
// The double's log shows when. Looking at its tallies would need dlopen.
//
// REQUIRES: double
// A sanitizer's runtime imports dlsym.
// UNSUPPORTED: asan, tsan
// RUN: export CUDA_DOUBLE_LOG=1
// DEFINE: %{check} = 2>&1 | FileCheck %s --implicit-check-not=omptarget \
// DEFINE:   --implicit-check-not=cuInit --implicit-check-not=cuDevicePrimaryCtxRetain \
// DEFINE:   --check-prefixes
//
// RUN: %cc %s -o %t
// RUN: %t %{check} EARLY,FIRST
// RUN: env OMP_DEFAULT_DEVICE=1 %t %{check} EARLY,SECOND
// RUN: env BACKHAUL_EARLY_START=off %t %{check} LATE
// RUN: env OMP_TARGET_OFFLOAD=DISABLED BACKHAUL_EARLY_START=on %t quit %{check} NEVER
// RUN: %stock-cc %s -o %t.stock
// RUN: %backhaul run -- %t.stock %{check} EARLY
//
// EARLY: cuInit
// EARLY: cuDevicePrimaryCtxRetain
// EARLY: main begins
// FIRST: cuLaunchKernelEx on device 0
// SECOND: cuLaunchKernelEx on device 1
// LATE:  main begins
// LATE:  cuInit
// LATE:  cuDevicePrimaryCtxRetain
// NEVER: main begins
//
// A program that never offloads ends cleanly, and hears of no failure.
// RUN: env CUDA_DOUBLE_LOG=0 %t quit %{check} NEVER
// RUN: env CUDA_DOUBLE_LOG=0 CUDA_DOUBLE_FAIL_FUNCTION=cuCtxGetId %t quit %{check} NEVER
// RUN: env CUDA_DOUBLE_LOG=0 CUDA_VISIBLE_DEVICES= %t quit %{check} NEVER
// RUN: not env CUDA_DOUBLE_FAIL_FUNCTION=cuCtxGetId %t 2>&1 | FileCheck %s --check-prefix=FAILED
// FAILED: main begins
// FAILED: omptarget fatal error 1: device 0 does not start: cuCtxGetId failed
//
// RUN: %cc -DUSES=fork %s -o %t.fork
// RUN: %t.fork %{check} LATE
// RUN: env BACKHAUL_EARLY_START=true %t.fork %{check} EARLY
// RUN: env LIBOMPTARGET_DEBUG=1 %t.fork quit 2>&1 | FileCheck %s --check-prefix=REASON
// REASON: starts on first use, as the program uses fork; set BACKHAUL_EARLY_START
// RUN: %cc -DUSES=setenv %s -o %t.setenv
// RUN: %t.setenv %{check} LATE
// RUN: %cc -DUSES=sigprocmask %s -o %t.mask
// RUN: %t.mask %{check} LATE
//
// A pointer in static data counts, as does a variable that the loader copies.
// RUN: %cc -DUSES=fork -DIN_DATA %s -o %t.table
// RUN: %t.table %{check} LATE
// RUN: %cc -DUSES=__environ -fno-pic -no-pie %s -o %t.copy
// RUN: %t.copy %{check} LATE
//
// A library's imports count too.
// RUN: %host-cc -DUSES=dlopen -DONLY_USE -fPIC -shared %s -o %t.so
// RUN: env LD_PRELOAD=%t.so %t %{check} LATE
//
// Which of several GPUs this program will use is not known.
// RUN: %cc -DUSES=omp_set_default_device %s -o %t.choose
// RUN: %t.choose %{check} DRIVER
// RUN: env CUDA_VISIBLE_DEVICES=0 %t.choose %{check} EARLY
// RUN: env BACKHAUL_EARLY_START=true %t.choose %{check} ALL
// DRIVER:      cuInit
// DRIVER:      main begins
// DRIVER:      cuDevicePrimaryCtxRetain
// ALL:         cuInit
// ALL-COUNT-2: cuDevicePrimaryCtxRetain
// ALL:         main begins

#ifdef USES
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#ifndef ONLY_USE
#include <omp.h>
#endif

#ifdef IN_DATA
void *Imported = (void *)USES;
#else
void *importFunction(void) { return (void *)USES; }
#endif
#endif

#ifndef ONLY_USE
#include "Offload.h"

static bool HasOffloaded;

/// The driver must outlive this function, however early it has started.
__attribute__((destructor)) static void offloadAtExit(void) {
  EXPECT(!HasOffloaded || runsOnDevice());
}

int main(int Argc, char **Argv) {
  fputs("main begins\n", stderr);
  if (Argc > 1)
    return 0;
  EXPECT(runsOnDevice());
  HasOffloaded = true;
}
#endif
