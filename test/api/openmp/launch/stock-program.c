// A program that plain clang built runs on Backhaul without a rebuild.
//
// The sanitized runtime would be preloaded into the symbolizer too.
// UNSUPPORTED: tsan
// RUN: %stock-cc %s -o %t
// RUN: %backhaul run -- %t

#define _GNU_SOURCE
#include "Offload.h"

#include <dlfcn.h>

int Scale = 3;
#pragma omp declare target to(Scale)

int main(void) {
  Dl_info Runtime;
  EXPECT(dladdr(dlsym(RTLD_DEFAULT, "__tgt_target_kernel"), &Runtime));
  EXPECT(strstr(Runtime.dli_fname, "/backhaul/lib"));

  // libomp answers these by looking for the runtime later in the search order.
  EXPECT(omp_get_num_devices() >= 1);
  EXPECT_EQ(omp_get_initial_device(), omp_get_num_devices());
  EXPECT(runsOnDevice());

  long Sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : Sum) nowait
  for (int I = 1; I <= 1000; ++I)
    Sum += Scale * I;
#pragma omp taskwait
  EXPECT_EQ(Sum, 1501500);
}
