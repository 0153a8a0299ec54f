//===- CPURuntime.cpp - What flang's code needs on the CPU device ---------===//
//
// Clang compiles a target region for the CPU device as ordinary host code.
// Flang compiles it as it would for a GPU: the kernel does the work of one
// team, and calls a device runtime that LLVM provides only for GPUs. This file
// is that runtime for the CPU. It runs the teams one after another, so a league
// can be as large as on a GPU, and takes each team's threads from libomp.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/flang/Libomp.h"

#include <algorithm>
#include <omp.h>
#include <utility>

using namespace backhaul::fortran;

// This file overrides these two routines of libomp. Clang's kernels in the same
// image still need the originals, which are reached by their symbol versions.
extern "C" int libompGetTeamNum();
extern "C" int libompGetNumTeams();
asm(".symver libompGetTeamNum, omp_get_team_num@OMP_4.0");
asm(".symver libompGetNumTeams, omp_get_num_teams@OMP_4.0");

namespace {

template <typename IndexTy> using LoopBodyTy = void (*)(IndexTy, void *Shared);

/// The position of a team in its league, or of a thread in its team.
struct MemberTy {
  uint64_t Number = 0;
  uint64_t Count = 1;
};

struct RangeTy {
  uint64_t Begin;
  uint64_t End;
};

struct ParallelRegionTy {
  ParallelBodyTy Body;
  void *Shared;
  const MemberTy *Team;
};

/// This thread's team, or null if it is not running one of flang's kernels.
thread_local const MemberTy *CurrentTeam = nullptr;

MemberTy getTeam() { return CurrentTeam ? *CurrentTeam : MemberTy(); }

MemberTy getThread(uint64_t NumThreads) {
  return {static_cast<uint64_t>(omp_get_thread_num()), NumThreads};
}

void joinRegion(int32_t *Thread, int32_t *Bound, void *Argument) {
  const auto &Region = *static_cast<const ParallelRegionTy *>(Argument);
  const MemberTy *Outer = std::exchange(CurrentTeam, Region.Team);
  Region.Body(Thread, Bound, Region.Shared);
  CurrentTeam = Outer;
}

/// Visits the chunks of \p Range that a static schedule gives to \p Member. If
/// \p Chunk is zero, each member gets one contiguous block.
void forEachChunk(RangeTy Range, uint64_t Chunk, MemberTy Member, auto Visit) {
  if (!Chunk)
    Chunk = (Range.End - Range.Begin + Member.Count - 1) / Member.Count;
  for (uint64_t First = Range.Begin + Member.Number * Chunk; First < Range.End;
       First += Member.Count * Chunk)
    Visit(RangeTy{First, std::min(First + Chunk, Range.End)});
}

template <typename IndexTy>
void runShare(LoopBodyTy<IndexTy> Body, void *Shared, uint64_t Count,
              MemberTy Team, uint64_t TeamChunk, MemberTy Thread,
              uint64_t ThreadChunk) {
  forEachChunk({0, Count}, TeamChunk, Team, [&](RangeTy OfTeam) {
    forEachChunk(OfTeam, ThreadChunk, Thread, [&](RangeTy OfThread) {
      for (uint64_t I = OfThread.Begin; I < OfThread.End; ++I)
        Body(static_cast<IndexTy>(I), Shared);
    });
  });
}

/// Runs \p Work as an undeferred task, because libomp keeps a thread limit
/// until the end of the task that set it.
void runWithThreadLimit(int32_t Limit, auto Work) {
  constexpr int32_t Tied = 1;
  constexpr uint64_t TaskSize = 5 * sizeof(void *);
  int32_t Thread = __kmpc_global_thread_num(nullptr);
  void *Task =
      __kmpc_omp_task_alloc(nullptr, Thread, Tied, TaskSize, 0, nullptr);
  __kmpc_omp_task_begin_if0(nullptr, Thread, Task);
  __kmpc_set_thread_limit(nullptr, Thread, Limit);
  Work();
  __kmpc_omp_task_complete_if0(nullptr, Thread, Task);
}

} // namespace

extern "C" {

/// The CPU plugin starts each of flang's kernels through this function, because
/// only the launch knows the values of num_teams and thread_limit. A
/// \p ThreadLimit of zero means no limit.
[[gnu::visibility("default")]] void
__backhaul_run_league(uint32_t NumTeams, uint32_t ThreadLimit,
                      void (*RunKernel)(void *Context), void *Context) {
  for (MemberTy Team = {0, NumTeams}; Team.Number < NumTeams; ++Team.Number) {
    CurrentTeam = &Team;
    runWithThreadLimit(static_cast<int32_t>(ThreadLimit),
                       [&] { RunKernel(Context); });
    CurrentTeam = nullptr;
  }
}

/// The result -1 tells the calling thread to run the target region.
int32_t __kmpc_target_init(void * /*Kernel*/, void * /*Launch*/) { return -1; }
void __kmpc_target_deinit() {}

/// libomp always returns 1. C gets 0 from a variant in <omp.h>, but Fortran has
/// no such variant.
int omp_is_initial_device() { return 0; }

int omp_get_team_num() {
  return CurrentTeam ? static_cast<int>(CurrentTeam->Number)
                     : libompGetTeamNum();
}

int omp_get_num_teams() {
  return CurrentTeam ? static_cast<int>(CurrentTeam->Count)
                     : libompGetNumTeams();
}

// A program calls these names if it declares the routines `external`.
int omp_is_initial_device_() { return omp_is_initial_device(); }
int omp_get_device_num_() { return omp_get_device_num(); }
int omp_get_team_num_() { return omp_get_team_num(); }
int omp_get_num_teams_() { return omp_get_num_teams(); }

void __kmpc_parallel_60(void *Location, int32_t Thread, int32_t Condition,
                        int32_t NumThreads, int32_t /*Binding*/,
                        ParallelBodyTy Body, void * /*Wrapper*/,
                        void **Arguments, int64_t NumArguments,
                        int32_t /*IsStrict*/) {
  if (!Condition || NumThreads > 0)
    __kmpc_push_num_threads(Location, Thread, Condition ? NumThreads : 1);
  ParallelRegionTy Region = {Body, NumArguments ? Arguments[0] : nullptr,
                             CurrentTeam};
  __kmpc_fork_call(Location, 1, joinRegion, &Region);
}

// Defines the entry points for `do`, `distribute parallel do` and `distribute`,
// for one width of the loop index. Flang emits no barrier after `do`, and does
// not say whether the loop has `nowait`.
#define BACKHAUL_DEFINE_LOOPS(Width, IndexTy)                                  \
  void __kmpc_for_static_loop_##Width(void *, LoopBodyTy<IndexTy> Body,        \
                                      void *Shared, IndexTy Count,             \
                                      IndexTy NumThreads, IndexTy Chunk) {     \
    runShare(Body, Shared, Count, {}, 0, getThread(NumThreads), Chunk);        \
    __kmpc_barrier(nullptr, __kmpc_global_thread_num(nullptr));                \
  }                                                                            \
  void __kmpc_distribute_for_static_loop_##Width(                              \
      void *, LoopBodyTy<IndexTy> Body, void *Shared, IndexTy Count,           \
      IndexTy NumThreads, IndexTy TeamChunk, IndexTy Chunk) {                  \
    runShare(Body, Shared, Count, getTeam(), TeamChunk, getThread(NumThreads), \
             Chunk);                                                           \
  }                                                                            \
  void __kmpc_distribute_static_loop_##Width(void *, LoopBodyTy<IndexTy> Body, \
                                             void *Shared, IndexTy Count,      \
                                             IndexTy TeamChunk) {              \
    runShare(Body, Shared, Count, getTeam(), TeamChunk, {}, 0);                \
  }
BACKHAUL_DEFINE_LOOPS(4u, uint32_t)
BACKHAUL_DEFINE_LOOPS(8u, uint64_t)

} // extern "C"
