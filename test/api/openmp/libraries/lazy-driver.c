// The driver is left alone until the program needs a device, so the program can
// still choose its GPUs, as MPI ranks do.
//
// REQUIRES: cuda
// RUN: %cc -fPIC -shared %S/Inputs/counter.c -o %t.so
// RUN: %cc %s -o %t
//
// With an OMPT tool, as under ThreadSanitizer, libomp counts devices at
// start-up.
// RUN: export OMP_TOOL=disabled
// RUN: env CUDA_VISIBLE_DEVICES= %t %t.so
// RUN: env CUDA_VISIBLE_DEVICES= OMP_TARGET_OFFLOAD=default %t %t.so
// RUN: env CUDA_VISIBLE_DEVICES= OMP_DISPLAY_ENV=true %t %t.so

#include "Driver.h"
#include "Inputs/Library.h"
#include "Offload.h"

int Global = 1;
#pragma omp declare target to(Global)

int main(int Argc, char **Argv) {
  EXPECT_EQ(Argc, 2);
  int Threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : Threads)
  Threads += omp_is_initial_device();
  EXPECT_EQ(Threads, 2);
  unloadLibrary(openLibrary(Argv[1]), Argv[1]);
  EXPECT(!isDriverStarted());

  setenv("CUDA_VISIBLE_DEVICES", "0", 1);
  EXPECT_EQ(omp_get_num_devices(), 1);
  EXPECT(runsOnDevice());
  EXPECT(isDriverStarted());
}
