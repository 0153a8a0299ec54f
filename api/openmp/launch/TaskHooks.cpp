//===- TaskHooks.cpp - Taking target tasks from libomp --------------------===//

#include "api/openmp/launch/TaskHooks.h"

#include "api/openmp/Failure.h"
#include "api/openmp/launch/TargetTask.h"
#include "api/openmp/libraries/Exit.h"
#include "api/openmp/libraries/Lifetime.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/SaveAndRestore.h"

#include <omp.h>

namespace backhaul::omptarget {
namespace {

/// The runtime's state for a placeholder, stored just before the task's shared
/// variables.
struct PlaceholderTy {
  /// libomp never destroys this structure, so the last call of
  /// visitPlaceholder() drops this reference.
  llvm::IntrusiveRefCntPtr<TargetTaskTy> Task;
  bool HasDestructors;
  bool IsChildOfExplicitTask;
  BackoffTy Pacing = {};
};

PlaceholderTy &getPlaceholder(TaskTy *Record) {
  return static_cast<PlaceholderTy *>(Record->Shareds)[-1];
}

/// An empty task body. A task from clang's code is a placeholder if it has this
/// body.
int32_t skipBody(int32_t /*Thread*/, TaskTy * /*Record*/) { return 0; }

/// Returns an event that must be fulfilled before the placeholder completes.
void *detach(int32_t Thread, TaskTy *Record) {
  return __kmpc_task_allow_completion_event(nullptr, Thread, Record);
}

/// Tries to detach the placeholder, so that the worker that finishes the task
/// completes it. The child of an explicit task is not detached, since a barrier
/// waits for a detached task only if its parent is an implicit task.
bool tryHandOver(int32_t Thread, TaskTy *Record) {
  PlaceholderTy &Placeholder = getPlaceholder(Record);
  if (Placeholder.IsChildOfExplicitTask || Placeholder.Task->isDone())
    return false;
  void *Event = detach(Thread, Record);
  if (Placeholder.Task->fulfillWhenDone(Event))
    return true;
  fulfill(Event);
  return false;
}

/// Lets libomp run one of the team's other tasks, and then backs off. The other
/// task may be a placeholder that yields too, so the depth is limited.
void yieldFrom(int32_t Thread, PlaceholderTy &Placeholder) {
  constexpr unsigned MaxDepth = 64;
  static thread_local unsigned Depth = 0;
  llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  if (Depth < MaxDepth)
    __kmpc_omp_taskyield(nullptr, Thread, 0);
  if (!Placeholder.Task->isDone())
    Placeholder.Pacing.pause();
}

/// libomp calls this function, as the placeholder's destructors, each time that
/// it has run or cancelled the placeholder. If this function leaves the
/// placeholder's async handle set, libomp requeues the placeholder instead of
/// completing it.
int32_t visitPlaceholder(int32_t Thread, TaskTy *Record) {
  // libomp orders a task's visits, and those of the next task in the same
  // memory, with locks that ThreadSanitizer cannot see.
  TsanHappensAfter(Record);
  auto EndVisit = llvm::make_scope_exit([&] { TsanHappensBefore(Record); });
  PlaceholderTy &Placeholder = getPlaceholder(Record);
  TargetTaskTy &Task = *Placeholder.Task;
  void *&Handle = *__kmpc_omp_get_target_async_handle_ptr(Thread);
  Task.allowStart();
  if (Handle) {
    if (!Task.isDone()) {
      yieldFrom(Thread, Placeholder);
      return 0;
    }
    Handle = nullptr;
  } else if (Placeholder.IsChildOfExplicitTask && omp_get_num_threads() > 1) {
    // Wait here. With an async handle, the placeholder would go to another
    // thread's queue, and a barrier that has already counted that thread as
    // finished would not wait for it.
    while (!Task.isDone())
      yieldFrom(Thread, Placeholder);
  } else if (!tryHandOver(Thread, Record)) {
    // Even if the task is done, the placeholder must not complete now. libomp
    // would run its successor from there, and so recurse through a whole chain.
    if (canLibompResumeTasks()) {
      Handle = &Task;
      return 0;
    }
    waitUntil([&] { return Task.isDone(); });
    if (!Placeholder.IsChildOfExplicitTask)
      getTaskWorkers().post(std::bind_front(fulfill, detach(Thread, Record)));
  }
  Placeholder.Task = nullptr;
  return 0;
}

int32_t submitToLibomp(const IdentTy *Location, int32_t Thread, TaskTy *Record,
                       MutableArrayRef<DependenceTy> Dependences) {
  return __kmpc_omp_task_with_deps(Location, Thread, Record,
                                   static_cast<int32_t>(Dependences.size()),
                                   Dependences.data(), 0, nullptr);
}

/// Calls allowStart() once the host tasks that \p Task depends on are done.
/// libomp gets an empty task with the same \p Dependences, whose destructors
/// make the call, since those run even if the task is cancelled.
void allowStartAfter(MutableArrayRef<DependenceTy> Dependences, int32_t Thread,
                     TargetTaskTy &Task) {
  TaskTy *Signal = __kmpc_omp_task_alloc(
      nullptr, Thread, TaskTy::RunAtOnceFlag | TaskTy::DestructorsFlag,
      sizeof(TaskTy), sizeof(TargetTaskTy *), skipBody);
  Task.Retain();
  *static_cast<TargetTaskTy **>(Signal->Shareds) = &Task;
  Signal->Destructors = [](int32_t, TaskTy *Signal) {
    TargetTaskTy *Task = *static_cast<TargetTaskTy **>(Signal->Shareds);
    Task->allowStart();
    Task->Release();
    return 0;
  };
  submitToLibomp(nullptr, Thread, Signal, Dependences);
}

LoadedObjectTy::RedirectionTy getDependenceRedirection() {
  return {"__kmpc_omp_task_with_deps", submitTask};
}

/// Redirects task submission in all loaded objects, so that the graph learns of
/// every host task's dependences. libomp itself is included, as it creates the
/// tasks of code that GCC compiled. \p MayHaveMissedAny says that a newly
/// redirected object may have created tasks already.
void watchHostTasks(bool MayHaveMissedAny) {
  static std::atomic<uint64_t> NumLoadsSeen = 0;
  auto Watch = [&](const LoadedObjectTy &Object) {
    if (Object.getKey() == LoadedObjectTy::defining(submitTask).getKey())
      return;
    Expected<bool> HasChanged =
        Object.redirectImports(getDependenceRedirection());
    if (llvm::errorToBool(HasChanged.takeError()))
      getTaskGraph().distrustStamps();
    else if (*HasChanged && MayHaveMissedAny)
      getTaskGraph().noteUnseenHostTasks();
  };
  if (NumLoadsSeen == 0 && !getLibomp().imports([](StringRef Name) {
        return Name == getDependenceRedirection().Name;
      }))
    getTaskGraph().distrustStamps();
  LoadedObjectTy::forEachNew(NumLoadsSeen, Watch);
}

/// Has a non-null value in a thread that has created a target task outside any
/// parallel region.
pthread_key_t TaskCreatorKey;

// The key's destructor waits for those tasks when their thread ends. libomp
// would wait too, but while holding a lock that the tasks may need. This key is
// older than libomp's, so its destructor runs first.
[[gnu::constructor]] void createTaskCreatorKey() {
  pthread_key_create(&TaskCreatorKey, [](void *) {
    if (TargetTaskTy::areAnyOfThreadPending())
      __kmpc_barrier(nullptr, __kmpc_global_thread_num(nullptr));
  });
}

/// Whether a new target task must be an ordinary task of the encountering team,
/// rather than run on a worker.
bool staysWithTeam() {
  return TaskWorkersTy::isWorker() || getHostFunction() || omp_in_final() ||
         process::getPhase() != process::PhaseTy::Running ||
         (reverse::ServerTy::servesOnLauncher() &&
          !settings().AllowsHelperThreads);
}

int32_t submitTaskWithoutDependences(const IdentTy *Location, int32_t Thread,
                                     TaskTy *Record) {
  return Record->Body == skipBody
             ? submitTask(Location, Thread, Record, 0, nullptr, 0, nullptr)
             : __kmpc_omp_task(Location, Thread, Record);
}

} // namespace

TaskTy *allocateTargetTask(const IdentTy *Location, int32_t Thread,
                           int32_t Flags, size_t TaskSize, size_t SharedsSize,
                           TaskTy::RoutineTy Body, int64_t Device) {
  Flags = (Flags & ~TaskTy::TiedFlag) | TaskTy::TargetFlag;
  if (staysWithTeam()) {
    TargetTaskTy::leaveOwnConstruct();
    return __kmpc_omp_task_alloc(Location, Thread, Flags, TaskSize, SharedsSize,
                                 Body);
  }
  // This thread may later wait for the task while holding the loader's lock, in
  // a constructor or in dlclose. So start the device and load the images now,
  // so that the task does not need that lock.
  preloadDevice(Device);
  if (Error Err = getTaskWorkers().start())
    die(std::move(Err));
  finishWorkAtExit();
  if (omp_get_level() == 0)
    pthread_setspecific(TaskCreatorKey, &TaskCreatorKey);

  bool IsChildOfExplicitTask = omp_in_explicit_task();
  TaskTy *Record = __kmpc_omp_task_alloc(
      Location, Thread,
      Flags | TaskTy::DestructorsFlag | TaskTy::DetachableFlag |
          (IsChildOfExplicitTask ? 0 : TaskTy::RunAtOnceFlag),
      TaskSize, sizeof(PlaceholderTy) + SharedsSize, skipBody);
  Record->Shareds = new (Record->Shareds)
                        PlaceholderTy{new TargetTaskTy(*Record, Body),
                                      (Flags & TaskTy::DestructorsFlag) != 0,
                                      IsChildOfExplicitTask} +
                    1;
  return Record;
}

int32_t submitTask(const IdentTy *Location, int32_t Thread, TaskTy *Record,
                   int32_t NumDependences, DependenceTy *Dependences,
                   int32_t NumUnaliased, DependenceTy *Unaliased) {
  if (Record->Body != skipBody) {
    getTaskGraph().noteHostTask(ArrayRef(Dependences, NumDependences));
    getTaskGraph().noteHostTask(ArrayRef(Unaliased, NumUnaliased));
    return __kmpc_omp_task_with_deps(Location, Thread, Record, NumDependences,
                                     Dependences, NumUnaliased, Unaliased);
  }

  PlaceholderTy &Placeholder = getPlaceholder(Record);
  TargetTaskTy &Task = *Placeholder.Task;
  if (Placeholder.HasDestructors)
    Task.Destructors = Record->Destructors;
  Record->Destructors = visitPlaceholder;

  SmallVector<DependenceTy> All(ArrayRef(Dependences, NumDependences));
  llvm::append_range(All, ArrayRef(Unaliased, NumUnaliased));
  // Treat mutexinoutset as inout. libomp would exclude the other tasks only
  // while the placeholder runs, not while the real task does.
  for (DependenceTy &Dependence : All)
    if (Dependence.Kind == DependenceTy::MutuallyExclusive)
      Dependence.Kind = DependenceTy::InOut;
  if (!All.empty())
    watchHostTasks(/*MayHaveMissedAny=*/true);

  // The parent task's async handle is never used, but its address identifies
  // the parent.
  SmallVector<DependenceTy> Shared = getTaskGraph().add(
      Task, __kmpc_omp_get_target_async_handle_ptr(Thread), All);
  if (Shared.empty())
    Task.allowStart();
  else
    allowStartAfter(Shared, Thread, Task);
  if (All.empty())
    return __kmpc_omp_task(Location, Thread, Record);
  if (omp_get_num_threads() > 1 || Placeholder.IsChildOfExplicitTask)
    return submitToLibomp(Location, Thread, Record, All);

  // libomp takes a detached task off its parent's count before it releases the
  // task's successors. In a team of one, a host task that is created while that
  // count is zero is not counted, and no taskwait would wait for it. So an
  // empty successor keeps the count up.
  DependenceTy Link = {static_cast<intptr_t>(toAddress(Record)), 1,
                       DependenceTy::InOut};
  All.push_back(Link);
  int32_t Result = submitToLibomp(Location, Thread, Record, All);
  submitToLibomp(nullptr, Thread,
                 __kmpc_omp_task_alloc(nullptr, Thread, TaskTy::DetachableFlag,
                                       sizeof(TaskTy), 0, skipBody),
                 Link);
  return Result;
}

Error takeTargetTasksOf(const LoadedObjectTy &Object) {
  // At the first registration, no host task can have been missed, provided that
  // libomp was loaded after the registering object.
  static std::atomic<bool> IsFirst = true;
  if (IsFirst.exchange(false) && Object.wasLoadedBefore(getLibomp()))
    watchHostTasks(/*MayHaveMissedAny=*/false);
  // Redirect the allocation last, since a placeholder must never be submitted
  // to libomp directly.
  if (Error Err = Object
                      .redirectImports(
                          {getDependenceRedirection(),
                           {"__kmpc_omp_task", submitTaskWithoutDependences}})
                      .takeError())
    return Err;
  return Object
      .redirectImports({{"__kmpc_omp_target_task_alloc", allocateTargetTask}})
      .takeError();
}

void awaitTasksOfThread() {
  if (pthread_getspecific(TaskCreatorKey))
    __kmpc_barrier(nullptr, __kmpc_global_thread_num(nullptr));
}

// libomp calls this function instead of the body of a task that has an async
// handle. visitPlaceholder() runs afterwards, and does the work.
BACKHAUL_EXPORT void __tgt_target_nowait_query(void ** /*Handle*/) {}

} // namespace backhaul::omptarget
