// What a host function may do, and the errors for what it may not.
//
// RUN: %cxx %s -o %t
// RUN: %t memoryRoutines
// RUN: env BACKHAUL_REVERSE_TRANSPORT=copy %t memoryRoutines
// RUN: env BACKHAUL_REVERSE_THREAD=launcher %t memoryRoutines
// RUN: env BACKHAUL_REVERSE_POOL=1M %t exhaustedPool
// RUN: %t caughtException
// RUN: %t teamUsesMemoryRoutines
//
// RUN: %t exitsWithZero | FileCheck %s --check-prefix=EXIT
// RUN: env BACKHAUL_REVERSE_TRANSPORT=copy %t exitsWithZero \
// RUN:   | FileCheck %s --check-prefix=EXIT
// RUN: env BACKHAUL_REVERSE_THREAD=launcher %t exitsWithZero \
// RUN:   | FileCheck %s --check-prefix=EXIT
// RUN: (%t exitsAmongCallers; echo "status $?") 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=EXIT,STATUS --implicit-check-not=omptarget
//
// RUN: not %t throwsStandard 2>&1 | FileCheck %s --check-prefix=STANDARD
// RUN: env BACKHAUL_REVERSE_THREAD=launcher not %t throwsStandard 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STANDARD
// RUN: not %t throwsInteger 2>&1 | FileCheck %s --check-prefix=INTEGER
// RUN: not %t launchesKernel 2>&1 | FileCheck %s --check-prefix=NESTED
// RUN: env BACKHAUL_REVERSE_THREAD=launcher not %t launchesKernel 2>&1 \
// RUN:   | FileCheck %s --check-prefix=NESTED
// RUN: not %t teamLaunchesKernel 2>&1 | FileCheck %s --check-prefix=NESTED
// RUN: not %t mapsData 2>&1 | FileCheck %s --check-prefix=NESTED
// RUN: not %t violatesPresent 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PRESENT --implicit-check-not='region ran'

#pragma omp requires reverse_offload

#include "Expect.h"

#include <numeric>
#include <omp.h>
#include <stdexcept>
#include <vector>

static void (*HostFunction)();

static void dispatch() { HostFunction(); }

static void callFromKernel(void (*Function)()) {
  HostFunction = Function;
#pragma omp target
  {
#pragma omp target device(ancestor : 1)
    dispatch();
  }
}

constexpr int Length = 50001;
static int Device;

static void copy(void *To, int ToDevice, const void *From, int FromDevice) {
  EXPECT_EQ(omp_target_memcpy(To, From, Length * sizeof(int), 0, 0, ToDevice,
                              FromDevice),
            0);
}

static int *allocateBlock() {
  void *Block = omp_target_alloc(Length * sizeof(int), Device);
  EXPECT(Block);
  return static_cast<int *>(Block);
}

static std::vector<int> countFrom(int First) {
  std::vector<int> Numbers(Length);
  std::iota(Numbers.begin(), Numbers.end(), First);
  return Numbers;
}

/// Carries a device address through a map clause as plain data.
struct HandleTy {
  int *Block;
};

/// Takes the long way, to copy within the device as well.
static HandleTy makeInput() {
  int *Draft = allocateBlock(), *Input = allocateBlock();
  copy(Draft, Device, countFrom(0).data(), omp_get_initial_device());
  copy(Input, Device, Draft, Device);
  omp_target_free(Draft, Device);
  return {Input};
}

static void checkAndFree(HandleTy Handle) {
  std::vector<int> Output(Length);
  copy(Output.data(), omp_get_initial_device(), Handle.Block, Device);
  EXPECT(Output == countFrom(7));
  omp_target_free(Handle.Block, Device);
}

static void memoryRoutines() {
  Device = omp_get_default_device();
  HandleTy Survivor;
#pragma omp target map(from : Survivor)
  for (int Round = 0; Round < 2; ++Round) {
    HandleTy Handle;
#pragma omp target device(ancestor : 1) map(from : Handle)
    Handle = makeInput();
    for (int I = 0; I < Length; ++I)
      Handle.Block[I] += 7;
    if (Round == 0) {
#pragma omp target device(ancestor : 1) firstprivate(Handle)
      checkAndFree(Handle);
    }
    Survivor = Handle;
  }
  // Such memory outlives the kernel, like any from omp_target_alloc.
  checkAndFree(Survivor);
}

static void exhaustedPool() {
  Device = omp_get_default_device();
  callFromKernel([] {
    EXPECT(!omp_target_alloc(2 << 20, Device));
    // Many times the pool in all, so this works only if frees take effect.
    for (int I = 0; I < 100; ++I)
      omp_target_free(allocateBlock(), Device);
  });
}

/// The threads of a host function's team, and their tasks, share its reserve
/// and its waiting thread. Afterwards they are ordinary threads again.
static void teamUsesMemoryRoutines() {
  Device = omp_get_default_device();
  callFromKernel([] {
    int *Blocks[8] = {}, A = 1, B = 2, C = 3, D = 4, E = 5, F = 6;
#pragma omp parallel for num_threads(4)
    for (int I = 0; I < COUNT_OF(Blocks); ++I) {
#pragma omp task shared(Blocks, A, B, C, D, E, F)
      {
        Blocks[I] = allocateBlock();
        copy(Blocks[I], Device, countFrom(A + B + C + D + E + F - 14).data(),
             omp_get_initial_device());
      }
    }
    for (int *Block : Blocks)
      checkAndFree({Block});
  });
#pragma omp parallel num_threads(4)
#pragma omp target
  {
  }
}

static void caughtException() {
  static bool Caught;
  callFromKernel([] {
    try {
      throw std::runtime_error("stays inside");
    } catch (const std::runtime_error &) {
      Caught = true;
    }
  });
  EXPECT(Caught);
}

// EXIT:        left in the buffer
// EXIT-NEXT:   exit handler
// EXIT-NOT:    {{.}}
// STATUS-NEXT: status 7
static void leave(int Status) {
  atexit([] { puts("exit handler"); });
  puts("left in the buffer");
  exit(Status);
}

static void exitsWithZero() {
  callFromKernel([] { leave(0); });
  abort();
}

static void exitsAmongCallers() {
#pragma omp target teams distribute parallel for
  for (int I = 0; I < 100000; ++I) {
#pragma omp target device(ancestor : 1) firstprivate(I)
    if (I == 100)
      leave(7);
  }
  abort();
}

// STANDARD: fatal error 1: {{.*}} in callFromKernel: an exception escaped (the disk is full)
static void throwsStandard() {
  callFromKernel([] { throw std::runtime_error("the disk is full"); });
}

// INTEGER: fatal error 1: {{.*}} in callFromKernel: an exception escaped;
static void throwsInteger() {
  callFromKernel([] { throw 42; });
}

// NESTED: fatal error 1: a target {{(data )?}}construct is not allowed in {{.*}} in callFromKernel
static void launchesKernel() {
  callFromKernel([] {
#pragma omp target
    {
    }
  });
}

static void teamLaunchesKernel() {
  callFromKernel([] {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) {
#pragma omp target
      {
      }
    }
  });
}

static void mapsData() {
  callFromKernel([] {
#pragma omp target enter data map(to : Device)
  });
}

static void violatesPresent() {
#pragma omp target
  {
    int Stranger = 1;
// PRESENT: fatal error 1: {{.*}}.cpp:[[@LINE+1]]:{{.*}} 'Stranger' has the 'present' modifier
#pragma omp target device(ancestor : 1) map(present, to : Stranger)
    printf("the region ran with %d\n", Stranger);
  }
}

int main(int Argc, char **Argv) {
  RUN_SCENARIO(Argv[Argc - 1], SCENARIO(memoryRoutines),
               SCENARIO(exhaustedPool), SCENARIO(caughtException),
               SCENARIO(exitsWithZero), SCENARIO(exitsAmongCallers),
               SCENARIO(throwsStandard), SCENARIO(throwsInteger),
               SCENARIO(launchesKernel), SCENARIO(mapsData),
               SCENARIO(teamUsesMemoryRoutines), SCENARIO(teamLaunchesKernel),
               SCENARIO(violatesPresent));
  return 0;
}
