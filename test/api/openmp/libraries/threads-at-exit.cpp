// Threads that exit waits for may still use the devices.
//
// The thread sanitizer's OMPT tool has the runtime end earlier.
// UNSUPPORTED: tsan
// RUN: %host-cc -fPIC -shared %S/Inputs/joiner.c -o %t.so
// RUN: %cxx %s -o %t
// RUN: %t threadLocalObjects | FileCheck %s --check-prefixes=CHECK,TEAM
// RUN: %t threadSpecificData | FileCheck %s --check-prefixes=CHECK,TEAM
// RUN: %t libraryDestructor %t.so | FileCheck %s
//
// CHECK: released
// TEAM-COUNT-2: released

#include "Inputs/Library.h"
#include "Offload.h"

#include <pthread.h>

static const char *Path;

static void release(void *Memory) {
  int Value = 0;
  // libomp cannot tell the default device to a thread that it is ending.
  EXPECT_EQ(omp_target_memcpy(&Value, Memory, sizeof Value, 0, 0,
                              omp_get_initial_device(), 0),
            0);
  EXPECT_EQ(Value, 7);
  omp_target_free(Memory, 0);
  puts("released");
}

static void *acquire() {
  int Value = 7;
  void *Memory = omp_target_alloc(sizeof Value, 0);
  copyToDevice(Memory, &Value, sizeof Value);
  return Memory;
}

static void threadLocalObjects() {
  struct ScratchTy {
    void *Memory = acquire();
    ~ScratchTy() { release(Memory); }
  };
#pragma omp parallel num_threads(3)
  {
    static thread_local ScratchTy Scratch;
    EXPECT(Scratch.Memory);
  }
}

/// The main thread never runs the destructors of its keys.
static void threadSpecificData() {
  static pthread_key_t Key;
  EXPECT_EQ(pthread_key_create(&Key, release), 0);
#pragma omp parallel num_threads(4)
  pthread_setspecific(Key, acquire());
}

static void libraryDestructor() {
  using JobTy = void *(*)(void *);
  EXPECT(runsOnDevice());
  reinterpret_cast<void (*)(JobTy)>(
      findInLibrary(openLibrary(Path), "runJobAtEnd"))([](void *Unused) {
    EXPECT(runsOnDevice());
    release(acquire());
    return Unused;
  });
}

int main(int Argc, char **Argv) {
  Path = Argv[Argc - 1];
  RUN_SCENARIO(Argv[1], SCENARIO(threadLocalObjects),
               SCENARIO(threadSpecificData), SCENARIO(libraryDestructor));
}
