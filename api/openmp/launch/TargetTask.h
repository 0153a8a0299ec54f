//===- TargetTask.h - Running a deferred construct --------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_LAUNCH_TARGETTASK_H
#define BACKHAUL_API_OPENMP_LAUNCH_TARGETTASK_H

#include "api/openmp/launch/TargetRegion.h"
#include "api/openmp/launch/TaskGraph.h"
#include "api/openmp/launch/TaskWorkers.h"

#include <pthread.h>

namespace backhaul::omptarget {

/// The process's task graph and workers. A child of fork() gets new, empty
/// ones.
TaskGraphTy &getTaskGraph();
TaskWorkersTy &getTaskWorkers();

/// Fulfills the libomp event of a detached task.
void fulfill(void *Event);

/// A target task, which the runtime's workers run. Construct it on the thread
/// that encounters the construct, as it records that thread and its default
/// device.
class TargetTaskTy final : public TaskNodeTy {
public:
  /// \p Record holds the task's private variables until the task is done.
  TargetTaskTy(TaskTy &Record, TaskTy::RoutineTy Body);

  /// Clang's code to destroy the private variables; null if there is none.
  TaskTy::RoutineTy Destructors = nullptr;

  /// Signals that the task no longer waits for any host task. The task starts
  /// once its predecessors in the graph are done too. Further calls do nothing.
  void allowStart();

  bool isDone() const { return Completion == this; }

  /// Arranges for libomp's \p Event to be fulfilled when the task is done.
  /// Returns false, and does nothing, if the task is done already.
  bool fulfillWhenDone(void *Event) {
    void *None = nullptr;
    return Completion.compare_exchange_strong(None, Event);
  }

  /// Returns the slot in which the running task can keep a region after its
  /// launch, so that the worker need not block on the kernel. Returns null if
  /// this thread has to wait for the region.
  static std::unique_ptr<TargetRegionTy> *findPlaceFor(const TargetRegionTy &);

  /// Makes findPlaceFor() return null for the rest of the running task. Call
  /// this when later regions on this thread may belong to a nested task.
  static void leaveOwnConstruct();

  /// Whether any task that this thread has created is pending.
  static bool areAnyOfThreadPending();

  /// Waits for the tasks that exist now. Gives up on one that takes longer than
  /// \p Patience, and returns how many are left.
  static size_t awaitAll(DurationTy Patience);

  /// Waits for the tasks whose code lies in [Begin, End), a library that is
  /// about to be unmapped. Drops the tasks that cannot start, and returns their
  /// number.
  static size_t awaitLibrary(uintptr_t Begin, uintptr_t End);

private:
  static std::vector<llvm::IntrusiveRefCntPtr<TargetTaskTy>> listPending();
  void startIfUnblocked();
  void start();
  bool isRegionDone();
  void finish();

  TaskTy &Record;
  /// Null once the task has started or has been dropped.
  std::atomic<TaskTy::RoutineTy> Body;
  const uintptr_t CodeAddress;
  const pthread_t Creator;
  const int DefaultDevice;
  std::atomic<bool> IsStartAllowed = false;
  /// Null at first, libomp's event after fulfillWhenDone(), and `this` once the
  /// task is done.
  std::atomic<void *> Completion = nullptr;
  /// Set while the task's kernel is running.
  std::unique_ptr<TargetRegionTy> Region;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LAUNCH_TARGETTASK_H
