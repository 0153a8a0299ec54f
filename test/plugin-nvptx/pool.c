// Device memory is pooled, within a limit, and given back when it is needed.
//
// REQUIRES: double
// RUN: %cc %s -o %t
// RUN: %t steadyLoop
// RUN: %t keepsLittleIdleByDefault
// RUN: env BACKHAUL_POOL_LIMIT=40M %t keepsLittleIdle
// RUN: env CUDA_DOUBLE_MEMORY_MIB=4000 BACKHAUL_POOL_LIMIT=1% %t keepsLittleIdle
// RUN: env LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD=0 %t keepsNothing
//
// compute-sanitizer turns the pool off, unless the user says otherwise. A
// profiler does not.
// RUN: env NV_SANITIZER_INJECTION_PORT_BASE=49152 %t keepsNothing
// RUN: env NV_SANITIZER_INJECTION_PORT_BASE=49152 %t allocatesExactly
// RUN: env NV_SANITIZER_INJECTION_PORT_BASE=49152 \
// RUN:   LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD=1G %t steadyLoop
// RUN: env CUDA_INJECTION64_PATH=libprofiler.so %t steadyLoop
//
// RUN: %t pauseGivesBack
// RUN: %t wastesLittle
// RUN: %t alignsForTextures
// RUN: env CUDA_DOUBLE_MEMORY_MIB=64 BACKHAUL_POOL_LIMIT=1G %t retriesWhenFull 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=omptarget
// CHECK: omptarget error: omp_target_alloc: out of device memory

#include "Inputs/Double.h"

static char Data[4 * MiB];

static void mapBytes(int Size) {
#pragma omp target map(tofrom : Data[0 : Size])
  Data[Size - 1] = 1;
  EXPECT_EQ(Data[Size - 1], 1);
}

static void useEverySize(void) {
  for (int Size = 1; Size <= COUNT_OF(Data); Size *= 4)
    mapBytes(Size);
}

static int64_t countSlowCalls(void) {
  return tally("cuMemAlloc") + tally("cuMemFree") + tally("cuMemHostAlloc") +
         tally("cuMemFreeHost") + tally("cuStreamCreate") +
         tally("cuEventCreate") + tally("cuModuleGetFunction");
}

static void steadyLoop(void) {
  useEverySize();
  int64_t Before = countSlowCalls();
  for (int Round = 0; Round < 5; ++Round)
    useEverySize();
  EXPECT_EQ(countSlowCalls(), Before);
}

static void allocateAndFree(int Count, size_t Size) {
  void *Blocks[Count];
  for (int I = 0; I < Count; ++I)
    EXPECT(Blocks[I] = omp_target_alloc(Size, 0));
  for (int I = 0; I < Count; ++I)
    omp_target_free(Blocks[I], 0);
}

static void keepsLittleIdle(void) {
  allocateAndFree(10, 8 * MiB);
  EXPECT_EQ(tally("live-device-bytes") / MiB, 40);
}

static void keepsLittleIdleByDefault(void) {
  allocateAndFree(10, 64 * MiB);
  EXPECT_EQ(tally("live-device-bytes") / MiB, 256);
}

/// An idle block that is too large for a request stays idle.
static void wastesLittle(void) {
  allocateAndFree(1, 100 * MiB);
  void *Smaller = omp_target_alloc(90 * MiB, 0);
  EXPECT_EQ(omp_pause_resource(omp_pause_soft, 0), 0);
  EXPECT_EQ(tally("live-device-bytes") / MiB, 90);
  omp_target_free(Smaller, 0);
}

static void alignsForTextures(void) {
  for (int Size = 1; Size < 4 * MiB; Size += Size / 2 + 1)
    for (int I = 0; I < 3; ++I)
      EXPECT_EQ((uintptr_t)omp_target_alloc(Size, 0) % 512, 0);
}

/// Returns the bytes that the image keeps: some, if a sanitizer has given it a
/// constructor.
static int64_t loadImage(void) {
#pragma omp target
  ;
  return tally("live-device-bytes");
}

static void keepsNothing(void) {
  int64_t ForImage = loadImage();
  useEverySize();
  EXPECT_EQ(tally("live-device-bytes"), ForImage);
}

/// The driver sees the bounds of each array.
static void allocatesExactly(void) {
  int64_t ForImage = loadImage();
#pragma omp target data map(to : Data[0 : 800], Data[MiB : 24])
  EXPECT_EQ(tally("live-device-bytes") - ForImage, 824);
}

static void pauseGivesBack(void) {
  int64_t ForImage = loadImage();
  int Kept = 7;
#pragma omp target data map(to : Kept)
  {
    int64_t InUse = tally("live-device-bytes");
    useEverySize();
    EXPECT(tally("live-device-bytes") > InUse);
    EXPECT_EQ(omp_pause_resource(omp_pause_soft, 0), 0);
    EXPECT_EQ(tally("live-device-bytes"), InUse);
    EXPECT_EQ(deviceCopyOf(&Kept), 7);
  }
  EXPECT_EQ(omp_pause_resource_all(omp_pause_soft), 0);
  EXPECT_EQ(tally("live-device-bytes"), ForImage);
  useEverySize();
}

static void retriesWhenFull(void) {
  useEverySize();
  allocateAndFree(4, 8 * MiB);
  EXPECT(tally("live-device-bytes") > 32 * MiB);
  allocateAndFree(1, 60 * MiB);
  EXPECT(!omp_target_alloc(65 * MiB, 0));
  useEverySize();
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(steadyLoop), SCENARIO(keepsLittleIdle),
               SCENARIO(keepsLittleIdleByDefault), SCENARIO(wastesLittle),
               SCENARIO(alignsForTextures), SCENARIO(keepsNothing),
               SCENARIO(allocatesExactly), SCENARIO(pauseGivesBack),
               SCENARIO(retriesWhenFull));
}
