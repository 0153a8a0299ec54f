//===- TaskGraph.cpp - The order of target tasks --------------------------===//

#include "api/openmp/launch/TaskGraph.h"

namespace backhaul::omptarget {

// Relaxed order is enough: only stamps of sibling tasks matter, and siblings
// are created one after another. Other threads can only move a stamp forward,
// which is harmless.
void TaskGraphTy::stamp(std::atomic<uint64_t> &Stamp) const {
  uint64_t Now = Clock.load(std::memory_order_relaxed);
  for (uint64_t Old = Stamp.load(std::memory_order_relaxed);
       Old < Now &&
       !Stamp.compare_exchange_weak(Old, Now, std::memory_order_relaxed);) {
  }
}

std::atomic<uint64_t> &TaskGraphTy::getStamp(const DependenceTy &Dependence) {
  return Dependence.isOnAllMemory()
             ? AllMemoryStamp
             : Stamps[llvm::hash_value(Dependence.Address) % Stamps.size()];
}

void TaskGraphTy::noteHostTask(ArrayRef<DependenceTy> Dependences) {
  for (const DependenceTy &Dependence : Dependences)
    stamp(getStamp(Dependence));
}

void TaskGraphTy::addEdge(TaskNodeTy *Before, TaskNodeTy &After) {
  if (!Before || Before == &After || Before->IsFinished)
    return;
  ++After.NumObstacles;
  Before->Successors.push_back(&After);
}

void TaskGraphTy::addReader(AccessesTy &Accesses, TaskNodeTy &Task) {
  auto &Readers = Accesses.Readers;
  // Pruning finished readers only when the list is full keeps the amortized
  // cost per task constant.
  if (Readers.size() == Readers.capacity()) {
    llvm::erase_if(Readers, [](const TaskNodeRefTy &Reader) {
      return Reader->IsFinished;
    });
    Readers.reserve(2 * Readers.size());
  }
  Readers.emplace_back(&Task);
}

/// Prunes the addresses whose tasks have all finished. This is not done
/// eagerly, since an entry's WriteTime can save asking libomp.
void TaskGraphTy::forgetFinished() {
  constexpr size_t MinLimit = 1024;
  auto IsFinished = [](const TaskNodeRefTy &Task) {
    return !Task || Task->IsFinished;
  };
  decltype(Frontier) Kept;
  for (auto &[Key, Accesses] : Frontier)
    if (!IsFinished(Accesses.Writer) ||
        !llvm::all_of(Accesses.Readers, IsFinished))
      Kept.try_emplace(Key, std::move(Accesses));
  Frontier = std::move(Kept);
  FrontierLimit = MinLimit + 2 * size_t{Frontier.size()};
}

SmallVector<DependenceTy> TaskGraphTy::add(TaskNodeTy &Task, const void *Parent,
                                           ArrayRef<DependenceTy> Dependences) {
  SmallVector<DependenceTy> Shared;
  std::lock_guard Guard(Lock);
  Task.Retain();
  Pending.push_back(Task);
  if (Frontier.size() > FrontierLimit)
    forgetFinished();
  uint64_t Now = ++Clock;
  for (const DependenceTy &Dependence : Dependences) {
    // omp_all_memory and inoutset are rare, and are left to libomp, as if this
    // were a host task.
    if (Dependence.isOnAllMemory() || Dependence.Kind > DependenceTy::InOut) {
      stamp(getStamp(Dependence));
      Shared.push_back(Dependence);
      continue;
    }
    if (!Dependence.Address)
      continue;
    AccessesTy &Accesses = Frontier[{Parent, Dependence.Address}];
    // The last writer has waited for all earlier host tasks, so only a later
    // stamp matters. That does not help if this task is itself the writer.
    if (uint64_t Stamp =
            std::max<uint64_t>(getStamp(Dependence), AllMemoryStamp);
        Stamp && (Stamp >= Accesses.WriteTime || Accesses.Writer == &Task))
      Shared.push_back(Dependence);
    addEdge(Accesses.Writer.get(), Task);
    if (Dependence.Kind == DependenceTy::In) {
      addReader(Accesses, Task);
      continue;
    }
    for (const TaskNodeRefTy &Reader : Accesses.Readers)
      addEdge(Reader.get(), Task);
    Accesses = {&Task, Now, {}};
  }
  return Shared;
}

SmallVector<TaskNodeTy *, 2> TaskGraphTy::finish(TaskNodeTy &Task) {
  std::lock_guard Guard(Lock);
  BACKHAUL_ASSERT(Task.NumObstacles == 0 && !Task.IsFinished,
                  "a task runs once, after its predecessors");
  Task.IsFinished = true;
  return std::move(Task.Successors);
}

void TaskGraphTy::retire(TaskNodeTy &Task) {
  {
    std::lock_guard Guard(Lock);
    Pending.remove(Task);
  }
  Task.IsRetired = true;
  Task.Release();
}

std::vector<TaskNodeRefTy> TaskGraphTy::listPending() {
  std::lock_guard Guard(Lock);
  std::vector<TaskNodeRefTy> Nodes;
  for (TaskNodeTy &Node : Pending)
    Nodes.emplace_back(&Node);
  return Nodes;
}

} // namespace backhaul::omptarget
