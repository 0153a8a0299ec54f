//===- TaskGraph.h - The order of target tasks ------------------*- C++ -*-===//
//
// libomp releases a task's successors only when a thread of its team reaches a
// scheduling point. But a chain of target tasks has to make progress while that
// thread computes. So this graph orders target tasks among themselves, and
// libomp is asked only about the dependences that host tasks may share.
//
// To find those dependences, each host task stamps the addresses in its depend
// clauses with the current value of a clock. A target task needs libomp for an
// address only if the address has a stamp, and no target task has written the
// address since.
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

  /// Decrements the count of things that the task waits for, and returns
  /// whether it may now start. The count is one for each unfinished
  /// predecessor, plus one for host tasks and the task's own submission.
  bool unblock() { return --NumObstacles == 0; }

  /// Whether TaskGraphTy::retire() has been called, which is a task's last
  /// step.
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

/// The dependences among the process's target tasks. Thread-safe.
class TaskGraphTy {
public:
  /// Stamps a host task's dependences, without taking a lock. Call this before
  /// libomp gets any task that is not in this graph.
  void noteHostTask(ArrayRef<DependenceTy> Dependences);
  /// Assumes that host tasks with arbitrary dependences have been created so
  /// far without noteHostTask().
  void noteUnseenHostTasks() { stamp(AllMemoryStamp); }
  /// Assumes the same for all future host tasks, so that libomp is asked about
  /// every dependence.
  void distrustStamps() { AllMemoryStamp = UINT64_MAX; }

  /// Orders \p Task after its earlier siblings, the tasks with the same \p
  /// Parent. Returns the dependences on which it may also have to wait for host
  /// tasks.
  SmallVector<DependenceTy> add(TaskNodeTy &Task, const void *Parent,
                                ArrayRef<DependenceTy> Dependences);

  /// Records that \p Task has finished, and returns its successors. The caller
  /// must unblock() each of them.
  SmallVector<TaskNodeTy *, 2> finish(TaskNodeTy &Task);

  /// Removes a finished task from the graph, which may destroy the task.
  void retire(TaskNodeTy &Task);

  /// The tasks that have not been retired, oldest first.
  std::vector<TaskNodeRefTy> listPending();

private:
  /// The last target task that wrote an address, and the readers since then.
  struct AccessesTy {
    TaskNodeRefTy Writer;
    /// The value of Clock when Writer was added.
    uint64_t WriteTime = 0;
    SmallVector<TaskNodeRefTy, 2> Readers;
  };

  void stamp(std::atomic<uint64_t> &Stamp) const;
  std::atomic<uint64_t> &getStamp(const DependenceTy &Dependence);

  // The caller of these must hold Lock.
  static void addEdge(TaskNodeTy *Before, TaskNodeTy &After);
  static void addReader(AccessesTy &Accesses, TaskNodeTy &Task);
  void forgetFinished();

  /// Starts at one, and is incremented under Lock for each target task.
  std::atomic<uint64_t> Clock = 1;
  /// The value of Clock when a host task last named an address with this hash,
  /// or zero. A collision only makes a target task ask libomp needlessly.
  std::array<std::atomic<uint64_t>, 4096> Stamps = {};
  /// A stamp that applies to every address.
  std::atomic<uint64_t> AllMemoryStamp = 0;

  /// Guards the fields below.
  std::mutex Lock;
  /// The latest accesses, by parent task and address.
  llvm::DenseMap<std::pair<const void *, intptr_t>, AccessesTy> Frontier;
  /// The size of Frontier above which finished tasks are pruned from it.
  size_t FrontierLimit = 0;
  /// The tasks that are not retired. The list holds a reference to each.
  llvm::simple_ilist<TaskNodeTy> Pending;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LAUNCH_TASKGRAPH_H
