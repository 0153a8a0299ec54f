// AddressSanitizer reports a kernel on the CPU device that overruns an array,
// even by one element and with another array of the same size beside it.
//
// REQUIRES: cpu, toolchain
// Debian's clang 22 is installed without the sanitizer's runtime.
// REQUIRES: wrappers
// UNSUPPORTED: by-clang22, asan, tsan
//
// DEFINE: %{flags} = -fopenmp %target-flags -I%source/test/include -g -fsanitize=address
// RUN: %wrapper-cc %{flags} -shared -fPIC %s -o %t.so
// RUN: %wrapper-cxx %{flags} %t.so -o %t.shared
// RUN: not %t.shared overrunsMapping 2>&1 | FileCheck %s --check-prefix=HEAP
//
// RUN: %wrapper-cc %{flags} %s -o %t
// RUN: %t staysInside 2>&1 | count 0
// RUN: not %t overrunsMapping 2>&1 | FileCheck %s --check-prefix=HEAP
// RUN: not %t overrunsAllocation 2>&1 | FileCheck %s --check-prefix=HEAP
// RUN: not %t usesUnmapped 2>&1 | FileCheck %s --check-prefix=FREED
// RUN: not %t overrunsGlobal 2>&1 | FileCheck %s --check-prefix=GLOBAL
//
// HEAP:   AddressSanitizer: heap-buffer-overflow
// HEAP:   #0 {{.*}}fill{{.*}}address-sanitizer.c
// HEAP:   0 bytes after 1024-byte region
// FREED:  AddressSanitizer: heap-use-after-free
// GLOBAL: AddressSanitizer: global-buffer-overflow

#include "Offload.h"

enum { Length = 256 };

int Global[Length];
#pragma omp declare target to(Global)

static void fill(int *Array, int Count) {
#pragma omp parallel for
  for (int I = 0; I < Count; ++I)
    Array[I] = I;
}

static void fillMapping(int Count) {
  int Array[Length], Neighbor[Length] = {0};
#pragma omp target map(from : Array) map(tofrom : Neighbor)
  fill(Array, Count);
  EXPECT_EQ(Array[Length - 1], Length - 1);
  EXPECT_EQ(Neighbor[0], 0);
}

static void fillAllocation(int Count) {
  int *Array = omp_target_alloc(Length * sizeof(int), 0);
#pragma omp target is_device_ptr(Array)
  fill(Array, Count);
  omp_target_free(Array, 0);
}

static void fillGlobal(int Count) {
#pragma omp target
  fill(Global, Count);
}

static void staysInside(void) {
  fillMapping(Length);
  fillAllocation(Length);
  fillGlobal(Length);
}

static void overrunsMapping(void) { fillMapping(Length + 1); }
static void overrunsAllocation(void) { fillAllocation(Length + 1); }
static void overrunsGlobal(void) { fillGlobal(Length + 1); }

static void usesUnmapped(void) {
  int Array[Length];
  int *Stale = NULL;
#pragma omp target data map(alloc : Array) use_device_addr(Array)
  Stale = Array;
#pragma omp target is_device_ptr(Stale)
  fill(Stale, 1);
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(staysInside), SCENARIO(overrunsMapping),
               SCENARIO(overrunsAllocation), SCENARIO(overrunsGlobal),
               SCENARIO(usesUnmapped));
}
