//===- Tasks.cpp - Explicit tasks -----------------------------------------===//
//
// Every task is undeferred: the thread that creates it runs it at once, on its
// own stack. That satisfies all dependences, except those on a detached task.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/gpu/Partition.h"
#include "device-runtime/gpu/State.h"

namespace backhaul::device {

struct ClangTaskTy;
using TaskEntryTy = int32_t (*)(int32_t, ClangTaskTy *);

/// The start of the record that clang makes for a task. Its private variables
/// follow.
struct ClangTaskTy {
  void *Shared;
  TaskEntryTy Entry;
  int32_t Part;
  TaskEntryTy Destroy;
};

/// Lies TaskHeaderSize bytes before a ClangTaskTy.
struct TaskHeaderTy {
  enum FlagTy : uint32_t { IsTied = 1, IsFinal = 2, HasDestructors = 8 };

  uint32_t Flags;
  uint32_t Size;
  /// An untied task returns at each scheduling point, and asks to be run again.
  bool HasMoreParts;
  bool IsDetached;
  /// The state of the creating task.
  bool WasExplicit;
  bool WasFinal;
  ControlsTy SavedControls;
};
static_assert(sizeof(TaskHeaderTy) <= TaskHeaderSize);

static BACKHAUL_INLINE TaskHeaderTy &getHeader(ClangTaskTy &Record) {
  return *reinterpret_cast<TaskHeaderTy *>(reinterpret_cast<char *>(&Record) -
                                           TaskHeaderSize);
}

/// Takes the place of __kmpc_omp_task_alloc. The plugin provides the memory.
BACKHAUL_ENTRY void __backhaul_create_task(ClangTaskTy &Record, uint32_t Flags,
                                           uint32_t Size, void *Shared) {
  TaskHeaderTy &Header = getHeader(Record);
  Header.Flags = Flags;
  Header.Size = Size;
  Header.IsDetached = false;
  Record.Shared = Shared;
  Record.Part = 0;
}

BACKHAUL_ENTRY void __kmpc_omp_task_begin_if0(void *, int32_t,
                                              ClangTaskTy &Record) {
  TaskTy &Task = currentTask();
  TaskHeaderTy &Header = getHeader(Record);
  Header.WasExplicit = Task.IsExplicit;
  Header.WasFinal = Task.IsFinal;
  Header.SavedControls = Task.Controls;
  Header.HasMoreParts = false;
  ++Task.NumOpenTasks;
  Task.IsExplicit = true;
  Task.IsFinal |= (Header.Flags & TaskHeaderTy::IsFinal) != 0;
}

static BACKHAUL_INLINE void destroyPrivates(ClangTaskTy &Record,
                                            uint32_t Flags) {
  if (Flags & TaskHeaderTy::HasDestructors)
    Record.Destroy(0, &Record);
}

/// Takes the place of __kmpc_omp_task_complete_if0. \p Flags and \p Entry are
/// the task's own. As constants, they make its calls direct.
BACKHAUL_ENTRY void __backhaul_finish_task(ClangTaskTy &Record, uint32_t Flags,
                                           TaskEntryTy Entry) {
  TaskTy &Task = currentTask();
  TaskHeaderTy &Header = getHeader(Record);
  while (!(Flags & TaskHeaderTy::IsTied) && Header.HasMoreParts) {
    Header.HasMoreParts = false;
    Entry(0, &Record);
  }
  destroyPrivates(Record, Flags);
  --Task.NumOpenTasks;
  Task.IsExplicit = Header.WasExplicit;
  Task.IsFinal = Header.WasFinal;
  Task.Controls = Header.SavedControls;
}

/// An untied task calls this about itself.
BACKHAUL_ENTRY int32_t __kmpc_omp_task(void *, int32_t, ClangTaskTy &Record) {
  getHeader(Record).HasMoreParts = true;
  return 0;
}

/// All earlier tasks have run, so a dependence can only be on an event.
static BACKHAUL_INLINE void awaitDependences() {
  TaskTy &Task = currentTask();
  if (!Task.HasEventWithDependences)
    return;
  awaitEvents(Task);
}

BACKHAUL_ENTRY void __backhaul_run_task(ClangTaskTy &Record, uint32_t Flags,
                                        TaskEntryTy Entry,
                                        bool HasDependences) {
  if (HasDependences)
    awaitDependences();
  __kmpc_omp_task_begin_if0(nullptr, 0, Record);
  if (!currentTask().CancelledGroup)
    Entry(0, &Record);
  __backhaul_finish_task(Record, Flags, Entry);
  if (HasDependences && getHeader(Record).IsDetached)
    currentTask().HasEventWithDependences = true;
}

/// Runs each task of a taskloop in \p Copy, a copy of \p Pattern. \p Lower and
/// \p Upper are the bounds in \p Pattern. \p Kind is 1 if \p Amount is the
/// grain size, and 2 if it is the number of tasks.
BACKHAUL_ENTRY void __backhaul_run_taskloop(
    ClangTaskTy &Pattern, uint32_t Flags, TaskEntryTy Entry, ClangTaskTy &Copy,
    const int64_t &Lower, const int64_t &Upper, int32_t Kind, uint64_t Amount,
    bool IsStrict,
    void (*Duplicate)(ClangTaskTy *To, ClangTaskTy *From, int32_t IsLast)) {
  auto InCopy = [&](const int64_t &Bound) -> int64_t & {
    return *reinterpret_cast<int64_t *>(
        reinterpret_cast<char *>(&Copy) +
        (reinterpret_cast<const char *>(&Bound) -
         reinterpret_cast<char *>(&Pattern)));
  };
  uint64_t Count = Upper < Lower ? 0 : static_cast<uint64_t>(Upper) - Lower + 1;
  Amount = max<uint64_t>(Amount, 1);
  bool HasExactGrain = Kind == 1 && IsStrict;
  uint64_t NumTasks = HasExactGrain ? (Count - 1) / Amount + 1
                      : Kind == 1   ? max<uint64_t>(Count / Amount, 1)
                      : Kind == 2   ? Amount
                                    : 1;
  NumTasks = min(NumTasks, Count);
  for (uint64_t Index = 0; Index < NumTasks && !currentTask().CancelledGroup;
       ++Index) {
    RangeTy<uint64_t> Range = getBlock(Count, Index, NumTasks);
    if (HasExactGrain)
      Range = {Index * Amount, min(Amount, Count - Index * Amount)};
    __builtin_memcpy(&getHeader(Copy), &getHeader(Pattern),
                     TaskHeaderSize + getHeader(Pattern).Size);
    InCopy(Lower) = Lower + Range.Begin;
    InCopy(Upper) = Lower + Range.Begin + Range.Length - 1;
    if (Duplicate)
      Duplicate(&Copy, &Pattern, Index + 1 == NumTasks);
    __backhaul_run_task(Copy, Flags, Entry, /*HasDependences=*/false);
  }
  destroyPrivates(Pattern, Flags);
}

BACKHAUL_ENTRY int32_t __kmpc_omp_taskwait(void *, int32_t) {
  awaitEvents(currentTask());
  return 0;
}
BACKHAUL_ENTRY void __kmpc_omp_taskwait_deps_51(void *, int32_t, int32_t,
                                                void *, int32_t, void *,
                                                int32_t) {
  awaitDependences();
}
BACKHAUL_ENTRY void __kmpc_omp_wait_deps(void *, int32_t, int32_t, void *,
                                         int32_t, void *) {
  awaitDependences();
}
BACKHAUL_ENTRY int32_t __kmpc_omp_taskyield(void *, int32_t, int32_t) {
  hardware::sleep(0);
  return 0;
}
BACKHAUL_ENTRY int32_t __kmpc_omp_reg_task_with_affinity(void *, int32_t,
                                                         void *, int32_t,
                                                         void *) {
  return 0;
}

BACKHAUL_ENTRY void __kmpc_taskgroup(void *, int32_t) {
  ++currentTask().GroupDepth;
}

BACKHAUL_ENTRY void __kmpc_end_taskgroup(void *, int32_t) {
  TaskTy &Task = currentTask();
  awaitEvents(Task);
  if (Task.CancelledGroup == Task.GroupDepth--)
    Task.CancelledGroup = 0;
}

/// One variable of a task reduction. A task runs on the thread that creates it,
/// so it can update that thread's copy directly.
struct TaskReductionTy {
  void *Copy;
  void *Original;
  size_t Size;
  void *Functions[3];
  uint32_t Flags;
};

BACKHAUL_ENTRY void *__kmpc_taskred_init(int32_t, int32_t, TaskReductionTy *) {
  return nullptr;
}

BACKHAUL_ENTRY void *
__kmpc_taskred_modifier_init(void *, int32_t, int32_t, int32_t Count,
                             const TaskReductionTy *Items) {
  TaskTy &Task = currentTask();
  Task.TaskReductions = Items;
  Task.NumTaskReductions = Count;
  return nullptr;
}

BACKHAUL_ENTRY void __kmpc_task_reduction_modifier_fini(void *, int32_t,
                                                        int32_t) {
  awaitEvents(currentTask());
  currentTask().NumTaskReductions = 0;
}

BACKHAUL_ENTRY void *__kmpc_task_reduction_get_th_data(int32_t, void *,
                                                       void *Variable) {
  const TaskTy &Task = currentTask();
  for (uint32_t Index = 0; Index < Task.NumTaskReductions; ++Index)
    if (Task.TaskReductions[Index].Original == Variable)
      return Task.TaskReductions[Index].Copy;
  return Variable;
}

/// A thread with detached tasks claims one of these. It is zero while it is
/// free, and otherwise one more than the number of unfulfilled events. It is
/// also the handle of those events.
static constexpr uint32_t NumEventCounters = 4096;
extern "C" {
[[gnu::weak]] uint64_t __backhaul_event_counters[NumEventCounters] = {};
}

BACKHAUL_ENTRY void *__kmpc_task_allow_completion_event(void *, int32_t,
                                                        ClangTaskTy &Record) {
  TaskTy &Task = currentTask();
  uint32_t Index = hardware::blockId() * 61 + hardware::threadId();
  while (!Task.EventCounter) {
    Index = (Index + 1) % NumEventCounters;
    if (!hardware::compareAndSwap(__backhaul_event_counters[Index], 0, 1))
      Task.EventCounter = Index + 1;
    hardware::sleep(0);
  }
  getHeader(Record).IsDetached = true;
  uint64_t &Counter = __backhaul_event_counters[Task.EventCounter - 1];
  hardware::add(Counter, 1);
  return &Counter;
}

/// Has release order, and awaitEventCounter() has acquire order.
BACKHAUL_ENTRY void omp_fulfill_event(uint64_t &Counter) {
  hardware::fence();
  hardware::add(Counter, ~uint64_t{0});
}

[[gnu::noinline]] void awaitEventCounter(uint32_t Counter, bool IsAlone) {
  uint64_t &Word = __backhaul_event_counters[Counter - 1];
  while (hardware::load(Word) != 1) {
    if (IsAlone)
      fail("a thread waits for the event of a detached task, and no other "
           "thread can fulfil it. Tasks run when they are created, so fulfil "
           "the event before creating a task that depends on it");
    hardware::sleep(100);
  }
  hardware::fence();
  hardware::store(Word, 0);
}

} // namespace backhaul::device
