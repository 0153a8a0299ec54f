//===- State.h - One thread's OpenMP state ----------------------*- C++ -*-===//
//
// The state is on the thread's stack. Where the plugin sees all code that a
// kernel can reach, the state becomes registers and constants, and what the
// kernel does not use disappears. Otherwise the kernel publishes the state's
// address through hardware::threadState().
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_DEVICE_RUNTIME_GPU_STATE_H
#define BACKHAUL_DEVICE_RUNTIME_GPU_STATE_H

#include "abi/DeviceCalls.h"
#include "abi/DeviceRuntime.h"
#include "abi/KernelDescriptor.h"
#include "device-runtime/gpu/Team.h"

namespace backhaul::device {

/// The values of omp_sched_t.
enum ScheduleKindTy : uint32_t {
  StaticSchedule = 1,
  DynamicSchedule,
  GuidedSchedule,
  AutoSchedule,
  MonotonicSchedule = 0x80000000
};

/// The control variables that a task inherits from the task that creates it.
struct ControlsTy {
  /// Zero stands for all threads of the block.
  uint32_t NumThreads;
  uint32_t MaxActiveLevels;
  uint32_t Schedule;
  uint32_t Chunk;
  /// An omp_allocator_handle_t.
  uintptr_t DefaultAllocator;
};

/// A loop whose chunks the thread asks for one by one. Iterations are counted
/// from zero.
struct DispatchTy {
  enum KindTy : uint8_t { Done, Blocked, Cyclic, Dynamic, Guided };

  uint64_t Lower;
  uint64_t Count;
  uint64_t MinChunk;
  /// The first iteration of the next chunk, or of the current round of chunks.
  uint64_t Next;
  /// The size and number of the chunks in the current round.
  uint64_t RoundChunk;
  uint32_t RoundLength;
  /// The current iteration's value of TeamCountersTy::NextTurn.
  uint32_t Turn;
  KindTy Kind;
  bool IsOrdered;
  bool HasPassedTurn;
};

struct DoacrossTy;
struct TaskReductionTy;

/// A thread's part in one parallel region, or in the code outside all of them.
/// An explicit task runs at once, and borrows this record meanwhile.
struct TaskTy {
  /// Only functions that are never inlined may follow this, because a forked
  /// region without such calls may leave it undefined.
  TaskTy *Parent;
  ControlsTy Controls;
  TeamTy Team;
  uint32_t Level;
  /// At most one enclosing region has several threads. These are its level and
  /// its size, or 0 and 1.
  uint32_t ActiveLevel;
  uint32_t ActiveSize;
  uint32_t NumBarriers;
  /// The values of the team's counters at the start of the current round of
  /// chunks, and of the current ordered loop.
  uint32_t FirstTicket;
  uint32_t FirstTurn;
  /// A ticket that the thread has drawn, but that belongs to a later loop.
  uint32_t HeldTicket;
  /// The number of open taskgroups, and the outermost that is cancelled or 0.
  uint16_t GroupDepth;
  uint16_t CancelledGroup;
  /// One more than the index of the counter of unfulfilled events, or zero.
  uint16_t EventCounter;
  uint16_t NumTaskReductions;
  /// The number of unfinished explicit tasks that borrow this record.
  uint16_t NumOpenTasks;
  bool HoldsTicket;
  bool HasEventWithDependences;
  bool IsExplicit;
  bool IsFinal;
  const TaskReductionTy *TaskReductions;
  DoacrossTy *Doacross;
  DispatchTy Dispatch;
};
static_assert(sizeof(TaskTy) <= TaskStorageSize);

struct ThreadTy {
  BACKHAUL_INLINE bool maySplit() const {
    return reinterpret_cast<uintptr_t>(Launch) & MaySplitBit;
  }
  BACKHAUL_INLINE LaunchEnvironmentTy &getLaunch() const {
    return *reinterpret_cast<LaunchEnvironmentTy *>(
        reinterpret_cast<char *>(Launch) - (maySplit() ? MaySplitBit : 0));
  }

  TaskTy *Task;
  LaunchEnvironmentTy *Launch;
  KernelModeTy Mode;
  /// The plugin can split a block into groups of 2^GroupShift neighbouring
  /// threads, each of which acts as a block. See Groups.cpp.
  bool IsSplit;
  uint8_t GroupShift;
};
static_assert(sizeof(ThreadTy) <= ThreadStorageSize);

BACKHAUL_INLINE ThreadTy &currentThread() {
  return *static_cast<ThreadTy *>(hardware::threadState());
}

BACKHAUL_INLINE TaskTy &currentTask() { return *currentThread().Task; }

/// Makes \p Task the thread's current task. The caller sets the team, the
/// levels and the control variables. Members that are always written before
/// they are read stay undefined, which saves stores where the state is not
/// optimised away.
BACKHAUL_INLINE void beginTask(TaskTy &Task, TaskTy *Parent) {
  Task.Parent = Parent;
  Task.NumBarriers = Task.FirstTicket = Task.FirstTurn = 0;
  Task.GroupDepth = Task.CancelledGroup = 0;
  Task.EventCounter = Task.NumTaskReductions = Task.NumOpenTasks = 0;
  Task.HoldsTicket = Task.HasEventWithDependences = false;
  Task.IsExplicit = Task.IsFinal = false;
  Task.Dispatch.Kind = DispatchTy::Done;
  currentThread().Task = &Task;
}

/// Waits until the events of the thread's detached tasks are fulfilled.
void awaitEventCounter(uint32_t Counter, bool IsAlone);

BACKHAUL_INLINE void awaitEvents(TaskTy &Task) {
  if (!Task.EventCounter)
    return;
  awaitEventCounter(Task.EventCounter, Task.ActiveSize == 1);
  Task.EventCounter = 0;
  Task.HasEventWithDependences = false;
}

/// Whether the thread is the main thread of a generic kernel, and the workers
/// are free. Only then can a parallel region have several threads there.
BACKHAUL_INLINE bool mayFork() {
  return currentThread().Mode == KernelModeTy::Generic &&
         !currentTask().ActiveLevel && !hardware::threadId();
}

/// The thread's group, which is its whole block unless that is split.
BACKHAUL_INLINE TeamTy getGroup() {
  const ThreadTy &Thread = currentThread();
  if (!Thread.IsSplit)
    return TeamTy::wholeBlock();
  uint32_t Size = 1U << Thread.GroupShift;
  return {Size, hardware::threadId() & (Size - 1), false};
}

/// The size of a new team, if the group's threads are free for it. \p Requested
/// is not positive without a num_threads clause, and 1 if an `if` clause fails.
BACKHAUL_INLINE uint32_t chooseTeamSize(const TaskTy &Parent,
                                        int32_t Requested) {
  if (!Parent.Controls.MaxActiveLevels)
    return 1;
  uint32_t Wanted = Requested > 0 ? Requested : Parent.Controls.NumThreads;
  return Wanted ? min(Wanted, getGroup().Size) : getGroup().Size;
}

/// The threads that run the code outside parallel regions together.
BACKHAUL_INLINE TeamTy getSequentialTeam() {
  return currentThread().Mode == KernelModeTy::SPMD ? TeamTy::wholeBlock()
                                                    : TeamTy::alone();
}

extern "C" {
extern DeviceSettingsTy __backhaul_device_settings;
extern DeviceEnvironmentTy BACKHAUL_CONSTANT __omp_rtl_device_environment;
}

} // namespace backhaul::device

#endif // BACKHAUL_DEVICE_RUNTIME_GPU_STATE_H
