// What libomptarget 16 leaves to its plugin.
//
// REQUIRES: cuda
// RUN: %cxx16 %s -o %t
// RUN: %cxx16 -fPIC -shared -DLIBRARY %s -o %t.so
//
// RUN: %on-plugin LIBOMPTARGET_INFO=528 %t identity 2>&1 \
// RUN:   | FileCheck %s --check-prefix=IDENTITY
// IDENTITY: Backhaul's plugin loads an image
// IDENTITY: Launching kernel {{.*}} with 3 blocks and 64 threads in SPMD mode
// IDENTITY: multiprocessors, {{[0-9]+}} MiB, CUDA {{.*}}, Backhaul
//
// RUN: %on-plugin %t lifetime | FileCheck %s --check-prefix=LIFETIME
// LIFETIME:      main returns
// LIFETIME-NEXT: an exit handler offloads
// LIFETIME-NEXT: device destructor: 43
//
// DEFINE: %{slowly} = %on-plugin CUDA_DOUBLE_DELAY_US=200
// RUN: %{slowly} %t sharedUploads
// RUN: %{slowly} %t uploadBeforeKernel
// RUN: %{slowly} %t deferredUpdate
// RUN: %on-plugin KMP_WARNINGS=false %t reductions
// RUN: %on-plugin %t interop
// RUN: %on-plugin %t lockedMemory
// RUN: %on-plugin %t betweenDevices
// RUN: %if double %{ %on-plugin %t refusedCopy 2>&1 | FileCheck %s --check-prefix=COPY %}
// COPY: error: cuMemcpyDtoHAsync failed
// RUN: %on-plugin %t badMemory 2>&1 | FileCheck %s --check-prefix=MEMORY
// MEMORY: error: out of device memory
// MEMORY: error: cannot free 0x{{.*}}, which device 0 has not allocated
//
// RUN: %on-plugin CUDA_DOUBLE_FAIL_FUNCTION=cuStreamQuery \
// RUN:   CUDA_DOUBLE_FAIL_ERROR=700 not --crash %t fault 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FAULT
// FAULT: error: a kernel faulted: {{.*}}CUDA_ERROR_ILLEGAL_ADDRESS

#include "Driver.h"
#include "Gate.h"

#ifdef LIBRARY
extern "C" bool offloadFromLibrary() { return runsOnDevice(); }
#else

#include <initializer_list>
#include <thread>

extern "C" {
void *llvm_omp_target_lock_mem(void *Host, size_t Size, int Device);
void llvm_omp_target_unlock_mem(void *Host, int Device);
int __tgt_print_device_info(int64_t Device);
}

static void identity() {
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(64)
  for (int I = 0; I < 1000; ++I) {
  }
  __tgt_print_device_info(0);
}

#pragma omp begin declare target
struct Resource {
  Resource() : Value(omp_is_initial_device() ? 0 : 42) {}
  ~Resource() {
    if (Value > 42)
      printf("device destructor: %d\n", Value);
  }
  int Value;
} Object;
#pragma omp end declare target

// Closing the library makes libomptarget deinitialise a plugin that lets it.
static void lifetime() {
  atexit([] {
    if (runsOnDevice())
      puts("an exit handler offloads");
  });
  void *Library = dlopen("./t.so", RTLD_NOW);
  EXPECT(Library);
  EXPECT(reinterpret_cast<bool (*)()>(dlsym(Library, "offloadFromLibrary"))());
  EXPECT_EQ(dlclose(Library), 0);
#pragma omp target
  ++Object.Value;
  puts("main returns");
}

// Each thread finds mappings whose uploads another thread still holds back, and
// half of them meet the two arrays in the opposite order.
static void sharedUploads() {
  enum { Rounds = 100, Threads = 4 };
  static int Arrays[Rounds][2][64];
  for (int Round = 0; Round < Rounds; ++Round)
    Arrays[Round][0][63] = Arrays[Round][1][63] = Round + 1;
#pragma omp parallel num_threads(Threads)
  for (int Round = 0; Round < Rounds; ++Round) {
    int *First = Arrays[Round][omp_get_thread_num() % 2];
    int *Second = Arrays[Round][1 - omp_get_thread_num() % 2];
#pragma omp barrier
#pragma omp target enter data map(to : First[0 : 64], Second[0 : 64])
    int Sum = 0;
#pragma omp target map(from : Sum)
    Sum = First[63] + Second[63];
    EXPECT_EQ(Sum, 2 * (Round + 1));
  }
}

// A region that needs another's upload does not wait for that one's kernel.
static void uploadBeforeKernel() {
  Gate *G = createGate();
  int Shared[4] = {1, 2, 3, 4};
  int Passed = 0;
  // The first use of a stream may wait for running kernels.
#pragma omp parallel num_threads(4)
  EXPECT(runsOnDevice());
  std::thread Holder([&] {
#pragma omp target map(to : Shared) map(from : Passed) is_device_ptr(G)
    Passed = passGate(G, Shared[0]);
  });
  awaitArrivals(G, 1);
#pragma omp target enter data map(to : Shared)
  G->Open = 1;
  Holder.join();
  EXPECT_EQ(Passed, 1);
}

static void deferredUpdate() {
  int Data[4] = {};
  struct {
    int Tag;
    int *Pointer;
  } S = {1, Data};
#pragma omp target enter data map(to : S, S.Pointer[0 : 4])
  setDeviceCopy(&S.Tag, 2);
#pragma omp target update from(S) nowait
#pragma omp taskwait
  EXPECT_EQ(S.Tag, 2);
  EXPECT(S.Pointer == Data);
}

// One at a time: all launches share the scratch space of clang 16's code.
static void reductions() {
  for (long Count : {0, 1, 95, 4000, 12672, 1000000}) {
    long Flat = 5, Nested = 5;
#pragma omp target teams distribute parallel for reduction(+ : Flat)
    for (long I = 0; I < Count; ++I)
      Flat += I;
    EXPECT_EQ(Flat, 5 + Count * (Count - 1) / 2);
    // The teams' own code makes this a kernel of the generic mode.
#pragma omp target teams distribute reduction(+ : Nested) thread_limit(64)
    for (int Team = 0; Team < 3; ++Team) {
      long Part = 0;
#pragma omp parallel for reduction(+ : Part)
      for (long I = 0; I < Count; ++I)
        Part += I;
      Nested += Part;
    }
    EXPECT_EQ(Nested - 5, 3 * (Flat - 5));
  }
}

static void interop() {
  // libomptarget has no way to give a stream back, so these stay.
  static omp_interop_t Handles = omp_interop_none, Sync = omp_interop_none;
#pragma omp interop init(target : Handles)
#pragma omp interop init(targetsync : Sync)
  int Code = 0;
  EXPECT(omp_get_interop_ptr(Handles, omp_ipr_device_context, &Code) ==
         startDriver());
  void *Stream = omp_get_interop_ptr(Sync, omp_ipr_targetsync, &Code);
  EXPECT(Stream);
  int X = 42, Copy = 0;
#pragma omp target enter data map(to : X)
  CALL_DRIVER("cuMemcpyDtoHAsync_v2", (void *, void *, size_t, void *), &Copy,
              deviceAddressOf(&X), sizeof X, Stream);
  CALL_DRIVER("cuStreamSynchronize", (void *), Stream);
  EXPECT_EQ(Copy, 42);
}

static void lockedMemory() {
  alignas(4096) static int Page[1024];
  int *Locked = static_cast<int *>(llvm_omp_target_lock_mem(Page, 4096, 0));
  EXPECT(Locked);
#pragma omp target is_device_ptr(Locked)
  Locked[7] = 42;
  EXPECT_EQ(Page[7], 42);
  llvm_omp_target_unlock_mem(Page, 0);
  // The driver refuses to lock a page twice.
  EXPECT(llvm_omp_target_lock_mem(Page, 4096, 0));
}

static void betweenDevices() {
  const int Host = omp_get_initial_device(), Last = omp_get_num_devices() - 1;
  int Value = 42, Copy = 0;
  void *First = omp_target_alloc(sizeof Value, 0);
  void *Second = omp_target_alloc(sizeof Value, Last);
  EXPECT_EQ(omp_target_memcpy(First, &Value, sizeof Value, 0, 0, 0, Host), 0);
  EXPECT_EQ(omp_target_memcpy(Second, First, sizeof Value, 0, 0, Last, 0), 0);
  EXPECT_EQ(omp_target_memcpy(&Copy, Second, sizeof Value, 0, 0, Host, Last),
            0);
  EXPECT_EQ(Copy, 42);
}

// LLVM 16's omp_target_memcpy drops an error that comes from the wait.
static void refusedCopy() {
  EXPECT(runsOnDevice());
  const int64_t NumStreams = tally("live-streams");
  int Value = 0;
  omp_target_memcpy(&Value, reinterpret_cast<void *>(4096), sizeof Value, 0, 0,
                    omp_get_initial_device(), 0);
  EXPECT(runsOnDevice());
  EXPECT_EQ(tally("live-streams"), NumStreams);
}

static void badMemory() {
  EXPECT(!omp_target_alloc(size_t{1} << 50, 0));
  void *Memory = omp_target_alloc(8, 0);
  omp_target_free(Memory, 0);
  omp_target_free(Memory, 0);
  EXPECT(runsOnDevice());
}

// The double is told to report the fault.
static void fault() {
#pragma omp target
  if (inGPUCode())
    *reinterpret_cast<volatile int *>(8) = 0;
}

int main(int, char **Argv) {
  RUN_SCENARIO(Argv[1], SCENARIO(identity), SCENARIO(lifetime),
               SCENARIO(sharedUploads), SCENARIO(uploadBeforeKernel),
               SCENARIO(deferredUpdate), SCENARIO(reductions),
               SCENARIO(interop), SCENARIO(lockedMemory),
               SCENARIO(betweenDevices), SCENARIO(refusedCopy),
               SCENARIO(badMemory), SCENARIO(fault));
}
#endif
