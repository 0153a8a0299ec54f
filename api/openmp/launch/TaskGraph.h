//===- TaskGraph.h - The order of target tasks ------------------*- C++ -*-===//
//
// libomp releases a task's successors only when a thread of its team reaches a
// scheduling point. But a chain of target tasks has to go on while that thread
// computes. So this graph orders target tasks among themselves, and libomp is
// asked only about the dependences that host tasks may share.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_LAUNCH_TASKGRAPH_H
#define BACKHAUL_API_OPENMP_LAUNCH_TASKGRAPH_H

#include "common/process/Libomp.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"
#include "llvm/ADT/simple_ilist.h"

#include <atomic>
#include <mutex>

namespace backhaul::omptarget {

/// A target task's place in the graph.
class TaskNodeTy : public llvm::ThreadSafeRefCountedBase<TaskNodeTy>,
                   public llvm::ilist_node<TaskNodeTy> {
public:
  virtual ~TaskNodeTy() = default;

  /// Removes one obstacle, and returns whether the task may now start. Besides
  /// its predecessors, a new task has one obstacle that its creator removes.
  bool unblock() { return --NumObstacles == 0; }

  /// Whether the graph's owner is done with the task.
  bool isRetired() const { return IsRetired; }

private:
  friend class TaskGraphTy;

  std::atomic<unsigned> NumObstacles = 1;
  std::atomic<bool> IsRetired = false;
  // The graph's lock guards these.
  bool IsFinished = false;
  SmallVector<TaskNodeTy *, 2> Successors;
};

using TaskNodeRefTy = llvm::IntrusiveRefCntPtr<TaskNodeTy>;

/// Safe from any thread.
class TaskGraphTy {
public:
  /// Call before libomp gets any task that is not in this graph. It takes no
  /// lock.
  void noteHostTask(ArrayRef<DependenceTy> Dependences);
  /// Host tasks with any dependences may have been created unnoticed so far.
  void noteUnseenHostTasks() { stamp(AllMemoryStamp); }
  /// The same goes for the future.
  void distrustStamps() { AllMemoryStamp = UINT64_MAX; }

  /// Orders \p Task after its earlier siblings, the tasks with the same
  /// \p Parent. Returns the dependences that may also lead to host tasks.
  SmallVector<DependenceTy> add(TaskNodeTy &Task, const void *Parent,
                                ArrayRef<DependenceTy> Dependences);

  /// Returns the tasks that waited for \p Task. Each has to be unblocked.
  SmallVector<TaskNodeTy *, 2> finish(TaskNodeTy &Task);

  /// Comes after finish(), and may destroy the task.
  void retire(TaskNodeTy &Task);

  /// The tasks that have not been retired, oldest first.
  std::vector<TaskNodeRefTy> listPending();

private:
  /// The latest target tasks that have named one address.
  struct AccessesTy {
    TaskNodeRefTy Writer;
    /// The value of Clock when Writer was added.
    uint64_t WriteTime = 0;
    SmallVector<TaskNodeRefTy, 2> Readers;
  };

  void stamp(std::atomic<uint64_t> &Stamp) const;
  std::atomic<uint64_t> &getStamp(const DependenceTy &Dependence);

  // These need Lock.
  static void addEdge(TaskNodeTy *Before, TaskNodeTy &After);
  static void addReader(AccessesTy &Accesses, TaskNodeTy &Task);
  void forgetFinished();

  /// Counts the target tasks, from one. It changes under Lock.
  std::atomic<uint64_t> Clock = 1;
  /// When a host task last named an address with this hash, or zero. Addresses
  /// that collide only cause needless questions to libomp.
  std::array<std::atomic<uint64_t>, 4096> Stamps = {};
  std::atomic<uint64_t> AllMemoryStamp = 0;

  /// Guards the fields below.
  std::mutex Lock;
  /// By parent and address.
  llvm::DenseMap<std::pair<const void *, intptr_t>, AccessesTy> Frontier;
  size_t FrontierLimit = 0;
  /// Holds a reference to each.
  llvm::simple_ilist<TaskNodeTy> Pending;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LAUNCH_TASKGRAPH_H
