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

/// The plugin makes one of these functions for each region that may fork. The
/// first argument is the requested number of threads.
using RegionTy = void (*)(void **Arguments);

/// What the main thread passes to the workers. A null region dismisses them.
struct ForkRequestTy {
  static constexpr uint32_t MaxArguments = 16;

  RegionTy Region;
  void **Arguments;
  ControlsTy Controls;
  uint32_t Level;
  void *ArgumentCopies[MaxArguments];
};
BACKHAUL_TEAM_VARIABLE(ForkRequestTy, forkRequest, __backhaul_fork_request)

/// Whether all threads of the block start and end a region in \p Parent.
static BACKHAUL_INLINE bool isWholeBlockIn(const TaskTy &Parent,
                                           int32_t Requested, uint32_t Flags) {
  KernelModeTy Mode = currentThread().Mode;
  if (Mode == KernelModeTy::SPMD)
    return !Parent.Level;
  return Mode == KernelModeTy::Generic && (Flags & RegionMayFork) &&
         !Parent.ActiveLevel && chooseTeamSize(Parent, Requested) > 1;
}

/// The workers of a generic kernel run this, and its main thread calls the next
/// function when it is done. The plugin removes both from a kernel that never
/// forks, and makes the calls direct where it knows all regions.
BACKHAUL_OUTLINED_ENTRY void __backhaul_serve_regions() {
  const ForkRequestTy &Request = forkRequest();
  TaskTy &Task = currentTask();
  for (;;) {
    hardware::barrier();
    if (!Request.Region)
      return;
    Task.Controls = Request.Controls;
    Task.Level = Request.Level;
    Request.Region(Request.Arguments);
  }
}

BACKHAUL_OUTLINED_ENTRY void __backhaul_dismiss_workers() {
  forkRequest().Region = nullptr;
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

/// Wakes the workers for \p Region if it is to have several threads. The caller
/// then calls \p Region itself, with the arguments that this returns.
BACKHAUL_ENTRY void **__backhaul_fork(RegionTy Region, void **Arguments,
                                      uint32_t NumArguments) {
  const TaskTy &Task = currentTask();
  auto Requested =
      static_cast<int32_t>(reinterpret_cast<intptr_t>(Arguments[0]));
  if (!mayFork() || chooseTeamSize(Task, Requested) == 1)
    return Arguments;
  ForkRequestTy &Request = forkRequest();
  // A longer list is passed by address, which makes the plugin move it off the
  // main thread's stack.
  if (NumArguments <= ForkRequestTy::MaxArguments) {
    __builtin_memcpy(Request.ArgumentCopies, Arguments,
                     NumArguments * sizeof(void *));
    Arguments = Request.ArgumentCopies;
  }
  Request.Region = Region;
  Request.Arguments = Arguments;
  Request.Controls = Task.Controls;
  Request.Level = Task.Level;
  hardware::barrier();
  return Arguments;
}

/// All threads of the block call this before a region. The plugin removes the
/// call if the region cannot use the counters.
BACKHAUL_OUTLINED_ENTRY void __backhaul_reset_counters() {
  // In an SPMD kernel, some threads may still be in the previous region.
  hardware::barrier();
  if (!hardware::threadId())
    teamCounters() = {};
  hardware::barrier();
}

/// Returns whether the thread runs the region's code. Either way it calls
/// __backhaul_end_parallel afterwards, with the same arguments.
BACKHAUL_ENTRY bool __backhaul_begin_parallel(TaskTy &Task, int32_t Requested,
                                              uint32_t Flags) {
  TaskTy &Parent = currentTask();
  bool IsWholeBlock = isWholeBlockIn(Parent, Requested, Flags);
  Task.Controls = Parent.Controls;
  Task.Level = Parent.Level + 1;
  Task.ActiveLevel = Parent.ActiveLevel;
  Task.ActiveSize = Parent.ActiveSize;
  Task.Team = TeamTy::alone();
  if (IsWholeBlock) {
    uint32_t Size = chooseTeamSize(Parent, Requested);
    TeamTy Group = getGroup();
    Task.Team = {Size, Group.Rank,
                 Size != Group.Size || (Flags & RegionIsCancellable)};
    Task.ActiveLevel = Size > 1 ? Task.Level : 0;
    Task.ActiveSize = Size;
    __backhaul_reset_counters();
    // After a fork, the main thread and the rest of its warp come from
    // different places. Joining them here makes them run the region as one.
    if (currentThread().Mode == KernelModeTy::Generic)
      hardware::syncLanes(TeamTy::wholeBlock().getLanes());
    else if (Flags & RegionNeedsBarriers)
      Group.barrier();
  }
  beginTask(Task, &Parent);
  return !Task.Team.IsRagged || Task.Team.Rank < Task.Team.Size;
}

BACKHAUL_ENTRY void __backhaul_end_parallel(TaskTy &Task, int32_t Requested,
                                            uint32_t Flags) {
  awaitEvents(Task);
  if (Task.Team.IsRagged)
    waitForRaggedTeam();
  else if (isWholeBlockIn(*Task.Parent, Requested, Flags) &&
           (currentThread().Mode == KernelModeTy::Generic ||
            (Flags & RegionNeedsBarriers)))
    Task.Team.barrier();
  currentThread().Task = Task.Parent;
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
