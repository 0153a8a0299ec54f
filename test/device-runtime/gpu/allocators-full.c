// When the device heap runs out, the program learns which setting to raise, and
// raising it helps.
//
// REQUIRES: gpu
// RUN: %cc -O2 %s -o %t
// RUN: %cc -O2 -DSHARED_ARRAY %s -o %t.array
// RUN: not %t.array sharedArray 2>&1 | FileCheck %s
// RUN: not %t abortFallback 2>&1 | FileCheck %s
// RUN: %t refused 2>&1 | FileCheck %s
// RUN: env LIBOMPTARGET_HEAP_SIZE=3G %t granted
//
// CHECK-NOT: illegal
// CHECK:     the device heap is full; set LIBOMPTARGET_HEAP_SIZE
// CHECK-NOT: illegal

#include "Offload.h"

/// More than one thread gets by default on a device with up to 256 GiB.
static size_t Size = (size_t)5 << 29;

/// Together the teams need 1 TiB. Each waits until all have their array. The
/// array enlarges the heap for all kernels of its program, so the other
/// scenarios are built without it.
static void sharedArray(void) {
#ifdef SHARED_ARRAY
  enum { Teams = 1024 };
  int NumArrived = 0;
#pragma omp target teams num_teams(Teams) thread_limit(32) map(NumArrived)
  {
    volatile char Array[1 << 30];
#pragma omp parallel
    Array[omp_get_thread_num()] = 1;
    __atomic_fetch_add(&NumArrived, Array[0], __ATOMIC_RELAXED);
    while (__atomic_load_n(&NumArrived, __ATOMIC_RELAXED) < Teams) {
    }
  }
#endif
}

static bool canAllocate(omp_uintptr_t Fallback) {
  bool IsGranted = false;
#pragma omp target map(from : IsGranted)
  {
    omp_alloctrait_t Trait = {omp_atk_fallback, Fallback};
    volatile char *Block =
        omp_alloc(Size, omp_init_allocator(omp_default_mem_space, 1, &Trait));
    IsGranted = Block != NULL;
    if (Block)
      Block[0] = Block[Size - 1] = 1;
  }
  return IsGranted;
}

static void abortFallback(void) { canAllocate(omp_atv_abort_fb); }
static void refused(void) { EXPECT(!canAllocate(omp_atv_default_mem_fb)); }
static void granted(void) { EXPECT(canAllocate(omp_atv_default_mem_fb)); }

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(sharedArray), SCENARIO(abortFallback),
               SCENARIO(refused), SCENARIO(granted));
}
