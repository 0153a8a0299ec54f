//===- Kernel.cpp - Kernels and parallel regions --------------------------===//
//
// A team is a block. In an SPMD kernel all its threads reach each outermost
// parallel region by themselves. In a generic kernel, thread 0 runs the
// sequential code and wakes the other threads for a region; it takes part as
// the region's thread 0. A region inside one that has several threads gets one
// thread.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/gpu/State.h"

namespace backhaul::device {

extern "C" {
[[gnu::weak,
  gnu::visibility("protected")]] DeviceSettingsTy __backhaul_device_settings = {
    DeviceSettingsVersion, 0, 0, 0, 0};
[[gnu::weak,
  gnu::visibility("protected")]] DeviceEnvironmentTy BACKHAUL_CONSTANT
    __omp_rtl_device_environment = {};
}

/// The plugin makes one of these functions for each region that may fork.
using RegionTy = void (*)();

/// The region that the workers are woken for. Null dismisses them.
BACKHAUL_TEAM_VARIABLE(RegionTy, forkRequest, __backhaul_fork_request)

/// All that the threads of a forked region need to know of the main thread.
struct ForkTy {
  static constexpr uint32_t MaxArguments = 16;

  ControlsTy Controls;
  uint32_t Level;
  uint32_t TeamSize;
  /// Holds the arguments, or the address of a list that is too long for that.
  void *Arguments[MaxArguments];
};
BACKHAUL_TEAM_VARIABLE(ForkTy, currentFork, __backhaul_current_fork)

/// The workers of a generic kernel run this, and its main thread calls the next
/// function when it is done. The plugin removes both from a kernel that never
/// forks, and makes the calls direct where it knows all regions.
BACKHAUL_OUTLINED_ENTRY void __backhaul_serve_regions() {
  for (;;) {
    hardware::barrier();
    RegionTy Region = forkRequest();
    if (!Region)
      return;
    Region();
  }
}

BACKHAUL_OUTLINED_ENTRY void __backhaul_dismiss_workers() {
  forkRequest() = nullptr;
  hardware::barrier();
}

/// Every kernel calls this first. Returns whether the thread runs its code.
BACKHAUL_ENTRY bool __backhaul_begin_kernel(ThreadTy &Thread, TaskTy &Task,
                                            KernelModeTy Mode,
                                            LaunchEnvironmentTy *Launch) {
  constexpr uintptr_t DefaultMemoryAllocator = 1;
  hardware::threadState() = &Thread;
  Thread.Mode = Mode;
  Thread.Launch = Launch;
  Thread.IsSplit = false;
  Task.Controls = {0, 1, StaticSchedule, 1, DefaultMemoryAllocator};
  Task.Team = TeamTy::alone();
  Task.Level = Task.ActiveLevel = 0;
  Task.ActiveSize = 1;
  beginTask(Task, nullptr);
  if (Mode != KernelModeTy::Generic || !hardware::threadId())
    return true;
  __backhaul_serve_regions();
  return false;
}

BACKHAUL_ENTRY void __backhaul_end_kernel(KernelModeTy Mode) {
  awaitEvents(currentTask());
  if (Mode == KernelModeTy::Generic)
    __backhaul_dismiss_workers();
}

/// Precedes each region with several threads. In an SPMD kernel all threads
/// call it, and some may still be in the previous region. The plugin removes
/// the call if the region cannot use the counters.
BACKHAUL_OUTLINED_ENTRY void __backhaul_reset_counters(bool IsSPMD) {
  if (IsSPMD)
    hardware::barrier();
  if (!hardware::threadId())
    teamCounters() = {};
  if (IsSPMD)
    hardware::barrier();
}

/// Makes \p Task one of \p Size threads in the only active region.
static BACKHAUL_INLINE void joinTeam(TaskTy &Task, uint32_t Size,
                                     bool IsRagged) {
  Task.Team = {Size, getGroup().Rank, IsRagged};
  Task.ActiveLevel = Size > 1 ? Task.Level : 0;
  Task.ActiveSize = Size;
}

static BACKHAUL_INLINE bool isInTeam(const TaskTy &Task) {
  return !Task.Team.IsRagged || Task.Team.Rank < Task.Team.Size;
}

static BACKHAUL_INLINE void leaveTeam(TaskTy &Task, bool NeedsBarrier) {
  awaitEvents(Task);
  if (Task.Team.IsRagged)
    waitForRaggedTeam();
  else if (NeedsBarrier)
    Task.Team.barrier();
  currentThread().Task = Task.Parent;
}

BACKHAUL_ENTRY bool __backhaul_may_fork() { return mayFork(); }

/// Starts a region in a thread that may fork, and wakes the workers if it is to
/// have several threads. The caller then calls \p Region itself.
BACKHAUL_ENTRY void __backhaul_fork(RegionTy Region, int32_t Requested,
                                    void **Arguments, uint32_t NumArguments) {
  const TaskTy &Task = currentTask();
  uint32_t Size = chooseTeamSize(Task, Requested);
  ForkTy &Fork = currentFork();
  Fork.Controls = Task.Controls;
  Fork.Level = Task.Level + 1;
  Fork.TeamSize = Size;
  // Passing the list's address makes the plugin move it off the stack.
  if (NumArguments > ForkTy::MaxArguments)
    Fork.Arguments[0] = static_cast<void *>(Arguments);
  else
    __builtin_memcpy(static_cast<void *>(Fork.Arguments),
                     static_cast<void *>(Arguments),
                     NumArguments * sizeof(void *));
  if (Size == 1)
    return;
  __backhaul_reset_counters(/*IsSPMD=*/false);
  forkRequest() = Region;
  hardware::barrier();
}

/// A region must read its arguments before it runs any of its own code, which
/// may fork again if the region has one thread.
BACKHAUL_ENTRY void **__backhaul_get_fork_arguments(uint32_t NumArguments) {
  void **Arguments = currentFork().Arguments;
  return NumArguments > ForkTy::MaxArguments ? static_cast<void **>(*Arguments)
                                             : Arguments;
}

/// A RegionTy starts with this, which returns whether the thread runs the
/// region's code. Either way it calls __backhaul_end_forked afterwards.
///
/// This sets all of the thread's state that inlined code can read. So the
/// plugin may give the region a ThreadTy of its own, which folds into
/// registers.
BACKHAUL_ENTRY bool __backhaul_begin_forked(TaskTy &Task, uint32_t Flags) {
  const ForkTy &Fork = currentFork();
  ThreadTy &Thread = currentThread();
  Thread.Mode = KernelModeTy::Generic;
  Thread.IsSplit = false;
  Task.Controls = Fork.Controls;
  Task.Level = Fork.Level;
  uint32_t Size = Fork.TeamSize;
  joinTeam(Task, Size,
           Size > 1 && (Size != hardware::blockSize() ||
                        (Flags & RegionIsCancellable)));
  // The main thread and the rest of its warp come from different places.
  // Joining them here makes them run the region as one.
  if (Size > 1)
    hardware::syncLanes(TeamTy::wholeBlock().getLanes());
  beginTask(Task, Thread.Task);
  return isInTeam(Task);
}

BACKHAUL_ENTRY void __backhaul_end_forked(TaskTy &Task) {
  leaveTeam(Task, /*NeedsBarrier=*/true);
}

/// Starts a region without a fork. It has one thread, unless it is an outermost
/// region of an SPMD kernel. Returns whether the thread runs the region's code.
/// Either way it calls __backhaul_end_parallel afterwards.
BACKHAUL_ENTRY bool __backhaul_begin_parallel(TaskTy &Task, int32_t Requested,
                                              uint32_t Flags) {
  TaskTy &Parent = currentTask();
  Task.Controls = Parent.Controls;
  Task.Level = Parent.Level + 1;
  Task.ActiveLevel = Parent.ActiveLevel;
  Task.ActiveSize = Parent.ActiveSize;
  Task.Team = TeamTy::alone();
  if (currentThread().Mode == KernelModeTy::SPMD && !Parent.Level) {
    uint32_t Size = chooseTeamSize(Parent, Requested);
    TeamTy Group = getGroup();
    joinTeam(Task, Size, Size != Group.Size || (Flags & RegionIsCancellable));
    // A split block uses no counters, and its groups meet at no barrier.
    if (!currentThread().IsSplit)
      __backhaul_reset_counters(/*IsSPMD=*/true);
    if (Flags & RegionNeedsBarriers)
      Group.barrier();
  }
  beginTask(Task, &Parent);
  return isInTeam(Task);
}

BACKHAUL_ENTRY void __backhaul_end_parallel(TaskTy &Task, uint32_t Flags) {
  leaveTeam(Task, Flags & RegionNeedsBarriers);
}

// Clang has already decided these, or they have no meaning on a GPU.
BACKHAUL_ENTRY int32_t __kmpc_global_thread_num(void *) { return 0; }
BACKHAUL_ENTRY void __kmpc_push_proc_bind(void *, int32_t, int32_t) {}
BACKHAUL_ENTRY void __kmpc_set_thread_limit(void *, int32_t, int32_t) {}

BACKHAUL_ENTRY int32_t __kmpc_get_hardware_num_threads_in_block() {
  return hardware::blockSize();
}

BACKHAUL_ENTRY void __kmpc_error(void *, int32_t Severity,
                                 const char *Message) {
  constexpr int32_t Warning = 1;
  if (!Message)
    Message = "the program reached an error directive";
  if (Severity != Warning)
    fail(Message);
  hardware::print("OpenMP warning: ", Message);
}

/// Returns the device's version of an `indirect` function that \p Pointer may
/// be the host's address of. The plugin calls this before each indirect call.
BACKHAUL_ENTRY void *__llvm_omp_indirect_call_lookup(void *Pointer) {
  const auto *Table = static_cast<const IndirectCallTy *>(
      __omp_rtl_device_environment.IndirectCalls);
  uint32_t Begin = 0;
  uint32_t End = __omp_rtl_device_environment.NumIndirectCalls;
  while (Begin < End) {
    uint32_t Middle = (Begin + End) / 2;
    if (Table[Middle].Host == Pointer)
      return Table[Middle].Device;
    if (Table[Middle].Host < Pointer)
      Begin = Middle + 1;
    else
      End = Middle;
  }
  return Pointer;
}

} // namespace backhaul::device
