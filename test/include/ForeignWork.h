// Work that the program gives the GPU itself, as its CUDA code would.

#ifndef BACKHAUL_TEST_FOREIGNWORK_H
#define BACKHAUL_TEST_FOREIGNWORK_H

#include "Driver.h"

#include <unistd.h>

struct SlowCopy {
  unsigned *To;
  const unsigned *From;
  uint64_t Nanoseconds;
};

struct ForeignStream {
  void *Handle;
  /// Null on the driver double, where a host function stands in for it.
  void *Kernel;
};

static inline struct ForeignStream createForeignStream(void) {
  static const char Code[] =
      ".version 7.0\n.target sm_70\n.address_size 64\n"
      ".entry slow_copy(.param .u64 To, .param .u64 From, .param .u64 Time) {\n"
      "  .reg .u64 A, End, Now; .reg .u32 Word; .reg .pred Early;\n"
      "  ld.param.u64 A, [Time]; mov.u64 End, %globaltimer;\n"
      "  add.u64 End, End, A;\n"
      "Wait:\n"
      "  mov.u64 Now, %globaltimer; setp.lt.u64 Early, Now, End;\n"
      "  @Early bra Wait;\n"
      "  ld.param.u64 A, [From]; ld.volatile.u32 Word, [A];\n"
      "  ld.param.u64 A, [To]; st.volatile.u32 [A], Word;\n"
      "}\n";
  enum { NonBlocking = 1 };
  struct ForeignStream Stream = {NULL, NULL};
  startDriver();
  CALL_DRIVER("cuStreamCreate", (void **, unsigned), &Stream.Handle,
              NonBlocking);
  if (dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cudaDoubleCount"))
    return Stream;
  void *Module = NULL;
  CALL_DRIVER("cuModuleLoadData", (void **, const void *), &Module, Code);
  CALL_DRIVER("cuModuleGetFunction", (void **, void *, const char *),
              &Stream.Kernel, Module, "slow_copy");
  return Stream;
}

static inline void runSlowCopy(void *Argument) {
  struct SlowCopy *Copy = (struct SlowCopy *)Argument;
  usleep(Copy->Nanoseconds / 1000);
  *Copy->To = *Copy->From;
  free(Copy);
}

/// Launches a kernel that waits, and then copies one word of device memory.
static inline void startSlowCopy(struct ForeignStream Stream,
                                 struct SlowCopy Copy) {
  if (Stream.Kernel) {
    void *Parameters[] = {(void *)&Copy.To, (void *)&Copy.From,
                          &Copy.Nanoseconds};
    CALL_DRIVER(
        "cuLaunchKernel",
        (void *, int, int, int, int, int, int, int, void *, void **, void **),
        Stream.Kernel, 1, 1, 1, 1, 1, 1, 0, Stream.Handle, Parameters, NULL);
    return;
  }
  struct SlowCopy *Kept = (struct SlowCopy *)malloc(sizeof Copy);
  EXPECT(Kept);
  *Kept = Copy;
  CALL_DRIVER("cuLaunchHostFunc", (void *, void (*)(void *), void *),
              Stream.Handle, runSlowCopy, Kept);
}

static inline void awaitForeignWork(struct ForeignStream Stream) {
  CALL_DRIVER("cuStreamSynchronize", (void *), Stream.Handle);
}

/// In the default mode, in which the calls of any thread can ruin the capture.
static inline void beginCapture(struct ForeignStream Stream) {
  CALL_DRIVER("cuStreamBeginCapture_v2", (void *, int), Stream.Handle, 0);
}

static inline void expectCaptureIntact(struct ForeignStream Stream) {
  void *Graph = NULL;
  CALL_DRIVER("cuStreamEndCapture", (void *, void **), Stream.Handle, &Graph);
}

static inline void setStackLimit(size_t Bytes) {
  CALL_DRIVER("cuCtxSetLimit", (int, size_t), 0, Bytes);
}

#pragma omp begin declare target
/// Takes at least 256 bytes of stack for each level, and returns `Depth`.
__attribute__((noinline)) static int recurse(int Depth) {
  volatile int Frame[64];
  Frame[Depth % 64] = 1;
  return Depth == 0 ? 0 : recurse(Depth - 1) + Frame[Depth % 64];
}
#pragma omp end declare target

#endif // BACKHAUL_TEST_FOREIGNWORK_H
