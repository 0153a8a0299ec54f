// Regions with only plain code between them need no wait, and the program
// cannot tell. The kernels are slow, so that a missing wait shows.
//
// REQUIRES: wrappers
// RUN: %cxx %s -o %t
// ThreadSanitizer makes a call of the store between the regions, which ends a
// chain. The CPU device needs no chains, as the host's thread runs its kernels.
// RUN: %if !tsan && !cpu %{ %t hostRunsAhead %}
// RUN: %t kernelsKeepTheirOrder
// RUN: %t copiesAreComplete
// RUN: %t hostMemoryIsWaitedFor
// RUN: %if !gpu %{ %t unmappedMemoryIsWaitedFor %}
// RUN: %t otherConstructsFollow
// RUN: %t manyThreads
// RUN: %t exitDuringChain 2>&1 | count 0
//
// RUN: not %t earlierKernelFaults 2>&1 | FileCheck %s --check-prefix=FAULT
// FAULT-NOT: not reached
// FAULT: fatal error {{.*}}trapIf
//
// A trace shows each region's end before the next one's start.
// RUN: env LIBOMPTARGET_INFO=0x12 %t twoRegions 2>&1 \
// RUN:   | FileCheck %s --check-prefix=TRACE
// TRACE: Launching kernel
// TRACE: decremented
// TRACE: Launching kernel

#include "Offload.h"

#include <pthread.h>
#include <unistd.h>

extern "C" void *llvm_omp_target_alloc_host(size_t Size, int Device);

/// Returns `Value` after a few milliseconds.
static int slowly(int Value) {
  for (volatile int Left = inGPUCode() ? 100000 : 5000000; Left > 0;)
    Left = Left - 1;
  return Value;
}

[[gnu::noinline]] static void doubleSlowly(int *Cell) {
#pragma omp target
  *Cell = slowly(2 * *Cell);
}

[[gnu::noinline]] static void add(int *Cell, int Amount) {
#pragma omp target
  *Cell += Amount;
}

static int Cells[2];
static int IsHostAhead;

static void *releaseKernel(void *) {
  while (!__atomic_load_n(&IsHostAhead, __ATOMIC_RELAXED))
    usleep(100);
  setDeviceCopy(&Cells[0], 1);
  return nullptr;
}

/// The first kernel ends only after the store that follows its region. That is
/// a race, which is the only way to see a chain.
static void hostRunsAhead() {
#pragma omp target data map(Cells)
  {
    pthread_t Helper;
    EXPECT_EQ(pthread_create(&Helper, nullptr, releaseKernel, nullptr), 0);
    volatile int *Flag = Cells;
#pragma omp target
    while (!*Flag) {
    }
    IsHostAhead = 1;
    add(&Cells[1], 5);
    EXPECT_EQ(pthread_join(Helper, nullptr), 0);
  }
  EXPECT_EQ(Cells[1], 5);
}

static void twoRegions() {
  int Value = 3;
#pragma omp target data map(Value)
  {
    doubleSlowly(&Value);
    add(&Value, 1);
  }
  EXPECT_EQ(Value, 7);
}

/// The loop is longer than a chain can be.
static void kernelsKeepTheirOrder() {
  twoRegions();
  unsigned Hash[1] = {0}, Expected = 0, Steps[4] = {};
#pragma omp target data map(Hash)
  for (unsigned Step = 0; Step < 1000; ++Step) {
    Steps[Step % 4] = Step;
#pragma omp target firstprivate(Steps)
    Hash[0] = 31 * Hash[0] + Steps[Step % 4];
    Steps[Step % 4] = 0;
    Expected = 31 * Expected + Step;
  }
  EXPECT_EQ(Hash[0], Expected);
}

static void copiesAreComplete() {
  static int Large[100000];
  int Resident[1] = {0}, Fresh[1] = {0}, Seen[3];
#pragma omp target data map(to : Resident)
  {
    add(Resident, 1);
#pragma omp target map(Fresh)
    Fresh[0] = slowly(Resident[0]);
    Seen[0] = Fresh[0];
#pragma omp target map(always, from : Resident)
    Resident[0] = slowly(2);
    Seen[1] = Resident[0];

    // A mapping that outlived its region would hide the new value.
#pragma omp target map(to : Fresh)
    Resident[0] = slowly(Fresh[0]);
    Fresh[0] = 10;
#pragma omp target map(to : Fresh)
    Resident[0] += Fresh[0];

    doubleSlowly(Resident);
    Large[99999] = 100;
#pragma omp target firstprivate(Large)
    Resident[0] += Large[99999];
    Large[99999] = 0;
#pragma omp target map(from : Fresh)
    Fresh[0] = Resident[0];
    Seen[2] = Fresh[0];
  }
  EXPECT_EQ(Seen[0], 1);
  EXPECT_EQ(Seen[1], 2);
  EXPECT_EQ(Seen[2], 122);
  EXPECT(!isPresent(Fresh) && !isPresent(Resident));
}

static void hostMemoryIsWaitedFor() {
  int Device = omp_get_default_device();
  auto *Pinned =
      static_cast<int *>(llvm_omp_target_alloc_host(sizeof(int), Device));
  int Alias[1], Seen[3];
  EXPECT_EQ(omp_target_associate_ptr(Alias, Pinned, sizeof(int), 0, Device), 0);
  struct {
    int *Pointer;
  } Holder = {Pinned};
  *Pinned = 0;
#pragma omp target data map(to : Holder)
  {
#pragma omp target is_device_ptr(Pinned)
    *Pinned = slowly(1);
    Seen[0] = *Pinned;
#pragma omp target map(to : Holder)
    *Holder.Pointer = slowly(2);
    Seen[1] = *Pinned;
#pragma omp target
    Alias[0] = slowly(3);
    Seen[2] = *Pinned;
    add(Alias, 1);
  }
  for (int I = 0; I < 3; ++I)
    EXPECT_EQ(Seen[I], I + 1);
}

/// Some devices can reach all host memory, even without a `requires` directive.
static void unmappedMemoryIsWaitedFor() {
  int Value = 3;
  doubleSlowly(&Value);
  int Seen = Value;
  add(&Value, 1);
  EXPECT_EQ(Seen, 6);
}

struct Span {
  int *Data;
};

static int lengthAfterChain(int *Data) {
  // A mapper may run more than once, and its expressions may observe anything.
  EXPECT_EQ(deviceCopyOf(Data) % 2, 0);
  return 1;
}

#pragma omp declare mapper(Span S) map(S, S.Data[ : lengthAfterChain(S.Data)])

static void otherConstructsFollow() {
  int Value = 1, Other = 0, Last = omp_get_num_devices() - 1;
  Span Whole = {&Value};
#pragma omp target data map(Value)
  {
    doubleSlowly(&Value);
#pragma omp target map(to : Whole)
    Whole.Data[0] += 0;
    doubleSlowly(&Value);
#pragma omp target device(Last) map(Other)
    Other = 1;
    doubleSlowly(&Value);
    add(&Value, 1);
#pragma omp target nowait map(Value)
    Value *= 10;
#pragma omp taskwait
  }
  EXPECT_EQ(Value, 90);
  EXPECT_EQ(Other, 1);
}

static void manyThreads() {
  int Shared[1] = {2};
#pragma omp parallel num_threads(4)
  for (int Round = 0; Round < 20; ++Round) {
    int Mine[1] = {0};
#pragma omp target data map(Mine)
    for (int Step = 0; Step < 10; ++Step) {
      // Any of the threads may be the one that creates or removes this mapping.
#pragma omp target map(to : Shared)
      Mine[0] += Shared[0];
    }
    EXPECT_EQ(Mine[0], 20);
  }
  EXPECT(!isPresent(Shared));
}

static void *chainForEver(void *) {
#pragma omp target enter data map(to : Cells)
  for (;;)
    add(Cells, 1);
}

/// Exit would complain of a chain that it had to give up waiting for.
static void exitDuringChain() {
  pthread_t Thread;
  EXPECT_EQ(pthread_create(&Thread, nullptr, chainForEver, nullptr), 0);
  while (!isPresent(Cells) || deviceCopyOf(Cells) < 200)
    usleep(100);
}

[[gnu::noinline]] static void trapIf(int *Cell) {
#pragma omp target
  if (slowly(*Cell))
    __builtin_trap();
}

static void earlierKernelFaults() {
  int Value[1] = {1};
#pragma omp target data map(Value)
  {
    trapIf(Value);
#pragma omp target
    ++Value[0];
    puts("not reached");
  }
}

int main(int, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(hostRunsAhead), SCENARIO(twoRegions),
               SCENARIO(kernelsKeepTheirOrder), SCENARIO(copiesAreComplete),
               SCENARIO(hostMemoryIsWaitedFor),
               SCENARIO(unmappedMemoryIsWaitedFor),
               SCENARIO(otherConstructsFollow), SCENARIO(manyThreads),
               SCENARIO(exitDuringChain), SCENARIO(earlierKernelFaults));
}
