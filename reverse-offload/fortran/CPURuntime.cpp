//===- CPURuntime.cpp - What flang's code needs on the CPU device ---------===//
//
// Clang compiles a region for the CPU device as host code. Flang compiles it as
// for a GPU, with calls of a device runtime that LLVM has only for GPUs. These
// are those calls, for a league of one team whose threads come from libomp.
//
//===----------------------------------------------------------------------===//

#include <algorithm>
#include <cstdint>
#include <omp.h>

namespace {

/// Flang packs a parallel region's variables into at most one argument.
using ParallelBodyTy = void (*)(int32_t *Thread, int32_t *Bound, void *Shared);

template <typename IndexTy> using LoopBodyTy = void (*)(IndexTy, void *Shared);

/// Runs the share of \p Thread. A \p Chunk of zero gives each thread one block.
template <typename IndexTy>
void runShare(LoopBodyTy<IndexTy> Body, void *Shared, uint64_t Count,
              uint64_t Chunk, uint64_t Thread, uint64_t NumThreads) {
  if (!Chunk)
    Chunk = (Count + NumThreads - 1) / NumThreads;
  for (uint64_t First = Thread * Chunk; First < Count;
       First += NumThreads * Chunk)
    for (uint64_t I = First, End = std::min(First + Chunk, Count); I < End; ++I)
      Body(static_cast<IndexTy>(I), Shared);
}

} // namespace

extern "C" {

void __kmpc_push_num_threads(void *Location, int32_t Thread, int32_t Count);
void __kmpc_fork_call(void *Location, int32_t NumArguments, ParallelBodyTy Body,
                      ...);

/// The result tells the calling thread to run the region.
int32_t __kmpc_target_init(void * /*Kernel*/, void * /*Launch*/) { return -1; }
void __kmpc_target_deinit() {}

/// C gets this answer from <omp.h>; libomp's own is always 1.
int omp_is_initial_device() { return 0; }

void __kmpc_parallel_60(void *Location, int32_t Thread, int32_t Condition,
                        int32_t NumThreads, int32_t /*Binding*/,
                        ParallelBodyTy Body, void * /*Wrapper*/,
                        void **Arguments, int64_t NumArguments,
                        int32_t /*IsStrict*/) {
  if (!Condition || NumThreads > 0)
    __kmpc_push_num_threads(Location, Thread, Condition ? NumThreads : 1);
  __kmpc_fork_call(Location, 1, Body, NumArguments ? Arguments[0] : nullptr);
}

// `do`, `distribute parallel do` and `distribute`, for each width of index.
#define BACKHAUL_DEFINE_LOOPS(Width, IndexTy)                                  \
  void __kmpc_for_static_loop_##Width(void *, LoopBodyTy<IndexTy> Body,        \
                                      void *Shared, IndexTy Count,             \
                                      IndexTy NumThreads, IndexTy Chunk) {     \
    runShare(Body, Shared, Count, Chunk, omp_get_thread_num(), NumThreads);    \
  }                                                                            \
  void __kmpc_distribute_for_static_loop_##Width(                              \
      void *, LoopBodyTy<IndexTy> Body, void *Shared, IndexTy Count,           \
      IndexTy NumThreads, IndexTy /*TeamChunk*/, IndexTy Chunk) {              \
    runShare(Body, Shared, Count, Chunk, omp_get_thread_num(), NumThreads);    \
  }                                                                            \
  void __kmpc_distribute_static_loop_##Width(void *, LoopBodyTy<IndexTy> Body, \
                                             void *Shared, IndexTy Count) {    \
    runShare(Body, Shared, Count, 0, 0, 1);                                    \
  }
BACKHAUL_DEFINE_LOOPS(4u, uint32_t)
BACKHAUL_DEFINE_LOOPS(8u, uint64_t)

} // extern "C"
