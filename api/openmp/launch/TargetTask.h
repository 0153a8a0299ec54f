//===- TargetTask.h - Running a deferred construct --------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_LAUNCH_TARGETTASK_H
#define BACKHAUL_API_OPENMP_LAUNCH_TARGETTASK_H

#include "api/openmp/launch/TargetRegion.h"
#include "api/openmp/launch/TaskGraph.h"
#include "api/openmp/launch/TaskWorkers.h"

#include <pthread.h>

namespace backhaul::omptarget {

/// A child of fork() gets new, empty ones.
TaskGraphTy &getTaskGraph();
TaskWorkersTy &getTaskWorkers();

/// A task that the runtime's workers run. Make it on the thread that meets the
/// construct.
class TargetTaskTy final : public TaskNodeTy {
public:
  /// \p Record holds the task's private variables until the task is done.
  TargetTaskTy(TaskTy &Record, TaskTy::RoutineTy Body);

  /// Clang's code to destroy the private variables; null if there is none.
  TaskTy::RoutineTy Destructors = nullptr;

  /// Tells that no host task stands in the way. Further calls do nothing.
  void allowStart();

  bool isDone() const { return Completion == this; }

  /// Has \p Event fulfilled once the task is done. Returns false, and does
  /// nothing, if it is done already.
  bool fulfillWhenDone(void *Event) {
    void *None = nullptr;
    return Completion.compare_exchange_strong(None, Event);
  }

  /// Where a region that this thread is about to launch can be left to finish
  /// later. Null if the thread has to wait for the region.
  static std::unique_ptr<TargetRegionTy> *findPlaceFor(const TargetRegionTy &);

  /// The regions that this thread meets from now on are not its task's own.
  static void leaveOwnConstruct();

  /// Whether any task that this thread has created is pending.
  static bool areAnyOfThreadPending();

  /// Waits for the tasks that exist now. Gives up on one that takes longer than
  /// \p Patience, and returns how many are left.
  static size_t awaitAll(DurationTy Patience);

  /// Waits for the tasks whose code lies in a library that is about to go.
  /// Drops those that cannot start, and returns how many they were.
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
  /// Null, then perhaps libomp's event, and in the end this object.
  std::atomic<void *> Completion = nullptr;
  /// Set while the task's kernel is running.
  std::unique_ptr<TargetRegionTy> Region;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LAUNCH_TARGETTASK_H
