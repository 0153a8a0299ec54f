// While a kernel waits for the host, the runtime makes no driver call that
// waits for kernels. It makes those that it has put off when the kernel has
// ended.
//
// REQUIRES: double
// RUN: %cc -shared -fPIC %S/Inputs/library.c -o %t.so
// RUN: %cc %s -o %t
// RUN: cp %t.so %t.other.so
// RUN: env BACKHAUL_POOL_LIMIT=0 %t %t.so %t.other.so
// RUN: env BACKHAUL_POOL_LIMIT=0 BACKHAUL_REVERSE_TRANSPORT=copy %t %t.so %t.other.so

#pragma omp requires reverse_offload

#include "Inputs/Double.h"
#include "Inputs/Library.h"

#include <pthread.h>
#include <semaphore.h>

static sem_t IsWaiting, MayEnd;

static void *runWaitingKernel(void *Unused) {
#pragma omp target
  {
#pragma omp target device(ancestor : 1)
    {
      sem_post(&IsWaiting);
      sem_wait(&MayEnd);
    }
  }
  return Unused;
}

static int64_t countBlockingCalls(void) {
  return tally("cuMemFree") + tally("cuMemFreeHost") +
         tally("cuMemHostUnregister") + tally("cuModuleLoadData") +
         tally("cuModuleUnload") + tally("cuModuleGetFunction");
}

static void mapLargeArray(void) {
  static char Data[6 * MiB];
#pragma omp target map(tofrom : Data)
  ++Data[MiB];
  EXPECT_EQ(Data[MiB], 1);
}

int main(int Argc, char **Argv) {
  EXPECT_EQ(Argc, 3);
  sem_init(&IsWaiting, 0, 0);
  sem_init(&MayEnd, 0, 0);
  void *Library = openAndUse(Argv[1]);
  EXPECT_EQ(omp_pause_resource(omp_pause_soft, 0), 0);
  int64_t Modules = tally("live-modules");
  int64_t Bytes = tally("live-device-bytes");
  pthread_t Launcher;
  EXPECT_EQ(pthread_create(&Launcher, NULL, runWaitingKernel, NULL), 0);
  sem_wait(&IsWaiting);

  int64_t Before = countBlockingCalls();
  dlclose(Library);
  // Nothing needs this library yet, so its image need not be loaded.
  EXPECT(dlopen(Argv[2], RTLD_NOW));
  mapLargeArray();
  omp_target_free(omp_target_alloc(32 * MiB, 0), 0);
  omp_free(omp_alloc(64 * MiB, llvm_omp_target_host_mem_alloc),
           llvm_omp_target_host_mem_alloc);
  EXPECT_EQ(omp_pause_resource(omp_pause_soft, 0), 0);
  EXPECT_EQ(countBlockingCalls(), Before);

  sem_post(&MayEnd);
  pthread_join(Launcher, NULL);
  EXPECT_EQ(tally("live-modules"), Modules - 1);
  EXPECT(tally("live-device-bytes") < Bytes + 6 * MiB);
  EXPECT(tally("live-host-bytes") < 64 * MiB);
  openAndUse(Argv[2]);
}
