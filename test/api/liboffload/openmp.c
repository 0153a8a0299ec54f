// A process that uses OpenMP and liboffload has one runtime, whichever of them
// starts it.
//
// UNSUPPORTED: by-other-clang
// RUN: %cc %s %liboffload %if cpu && asan %{ -DNO_POOL %} -o %t
// RUN: env LIBOMPTARGET_DEBUG=1 %t openmp 2>&1 | FileCheck %s
// RUN: env LIBOMPTARGET_DEBUG=1 %t liboffload 2>&1 | FileCheck %s
//
// CHECK:     Starting {{.*}} ({{sm_[0-9]+|x86-64}})
// CHECK-NOT: Starting {{.*}} ({{sm_[0-9]+|x86-64}})
// CHECK:     passed
//
// OpenMP's faults end the process, but those of liboffload are still results.
// RUN: %if cpu %{ %x86-kernels %S/Inputs/kernels.cu -o %t.image %}
// RUN: %if cpu && !asan && !tsan %{ %t openmp %t.image 2>&1 | grep -x survived %}

#include "Inputs/Fixture.h"

#include <omp.h>

static void doubleInPlace(long *OnDevice) {
#pragma omp target is_device_ptr(OnDevice)
  *OnDevice *= 2;
}

static void surviveFault(const char *ImagePath) {
  start();
  ol_symbol_handle_t Append = getKernel(loadOn(Device, ImagePath), "append");
  EXPECT(says(LAUNCH(NULL, Append, 8, 0), "a kernel faulted"));
  fputs("survived\n", stderr);
  _Exit(0);
}

int main(int Argc, char **Argv) {
  long Mapped = 1;
  if (strcmp(Argv[1], "liboffload") == 0)
    start();
#pragma omp target enter data map(to : Mapped)
  if (!Queue)
    start();

  // Each uses the other's memory.
  long *Allocated = allocate(OL_ALLOC_TYPE_DEVICE, 8);
  OK(olMemcpy(NULL, Allocated, Device, omp_get_mapped_ptr(&Mapped, 0), Device,
              8));
  doubleInPlace(Allocated);
  EXPECT_EQ(readWord(Allocated), 2);

  // They share one pool, but under AddressSanitizer the CPU device has none.
  OK(olMemFree(Allocated));
  long *Again = omp_target_alloc(8, 0);
#ifndef NO_POOL
  EXPECT(Again == Allocated);
#endif

  // The device outlives the session.
  writeWord(Again, 21);
  OK(olShutDown());
  doubleInPlace(Again);
#pragma omp target is_device_ptr(Again) map(always, from : Mapped)
  Mapped = *Again;
  EXPECT_EQ(Mapped, 42);
  fputs("passed\n", stderr);
  if (Argc > 2)
    surviveFault(Argv[2]);
}
