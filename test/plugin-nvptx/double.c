// The double keeps the driver's rules, without which the other tests here would
// prove nothing.
//
// REQUIRES: double
// RUN: %cc %s -o %t
// RUN: %t checksContextsAndRanges
// RUN: %t freeStopsOtherThreads

#include "Inputs/Double.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <unistd.h>

enum { InvalidValue = 1, NotInitialized = 3, InvalidContext = 201 };

static uint64_t Block;

static int allocate(void) {
  return ((int (*)(uint64_t *, size_t))findInDriver("cuMemAlloc_v2"))(&Block,
                                                                      8);
}

static int download(void *Host, uint64_t Device, size_t Size) {
  return ((int (*)(void *, uint64_t, size_t, void *))findInDriver(
      "cuMemcpyDtoHAsync_v2"))(Host, Device, Size, NULL);
}

static void checksContextsAndRanges(void) {
  EXPECT_EQ(allocate(), NotInitialized);
  CALL_DRIVER("cuInit", (unsigned), 0);
  EXPECT_EQ(allocate(), InvalidContext);
  startDriver();
  EXPECT_EQ(allocate(), 0);
  uint64_t Fresh = 0;
  EXPECT_EQ(download(&Fresh, Block, 8), 0);
  EXPECT(Fresh == 0xa5a5a5a5a5a5a5a5);
  EXPECT_EQ(download(&Fresh, Block + 1, 8), InvalidValue);

  void *Other = NULL;
  CALL_DRIVER("cuDevicePrimaryCtxRetain", (void **, int), &Other, 1);
  CALL_DRIVER("cuCtxSetCurrent", (void *), Other);
  EXPECT_EQ(download(&Fresh, Block, 8), InvalidValue);
}

// The double's kernels can reach the host's memory.
static sem_t IsRunning, MayEnd;
static atomic_int NumReturned;

static void *runKernel(void *Unused) {
  sem_t *Running = &IsRunning, *End = &MayEnd;
#pragma omp target is_device_ptr(Running, End)
  {
    sem_post(Running);
    sem_wait(End);
  }
  return Unused;
}

static void *freeBlock(void *Unused) {
  startDriver();
  CALL_DRIVER("cuMemFree_v2", (uint64_t), Block);
  ++NumReturned;
  return Unused;
}

static void *copyByte(void *Device) {
  char Byte = 0;
  copyFromDevice(&Byte, Device, 1);
  ++NumReturned;
  return NULL;
}

static void freeStopsOtherThreads(void) {
  void *Device = omp_target_alloc(1, 0);
  startDriver();
  EXPECT_EQ(allocate(), 0);
  sem_init(&IsRunning, 0, 0);
  sem_init(&MayEnd, 0, 0);
  pthread_t Threads[3];
  pthread_create(&Threads[0], NULL, runKernel, NULL);
  sem_wait(&IsRunning);
  copyByte(Device);

  int64_t Stalls = tally("stalls");
  pthread_create(&Threads[1], NULL, freeBlock, NULL);
  while (tally("stalls") == Stalls)
    usleep(1000);
  pthread_create(&Threads[2], NULL, copyByte, Device);
  usleep(50000);
  EXPECT_EQ(NumReturned, 1);

  sem_post(&MayEnd);
  for (int I = 0; I < COUNT_OF(Threads); ++I)
    pthread_join(Threads[I], NULL);
  EXPECT_EQ(NumReturned, 3);
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(checksContextsAndRanges),
               SCENARIO(freeStopsOtherThreads));
}
