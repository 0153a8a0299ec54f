//===- GraphPool.cpp - Repeated launches as CUDA graphs -------------------===//

#include "plugin-nvptx/GraphPool.h"

#include "plugin-nvptx/OtherCode.h"

#include "llvm/ADT/ScopeExit.h"

namespace backhaul::nvptx {

void GraphPoolTy::ReturnTy::operator()(GraphTy *Graph) const {
  Graph->IsInUse.store(false, std::memory_order_release);
}

// The template graph is never destroyed, as it owns the nodes' handles. Each
// executable graph has its own, since the driver does not let threads share
// one.
Error GraphPoolTy::build(GraphTy &Graph, size_t Length) {
  CUgraph Template = nullptr;
  if (Error Err = Context.check(CUDA_CALL(cuGraphCreate, &Template, 0)))
    return Err;
  for (auto &Nodes = Graph.Nodes; Nodes.size() < Length;) {
    NodeTy Node = {nullptr, Placeholder};
    if (Error Err =
            Placeholder.asNode([&](const CUDA_KERNEL_NODE_PARAMS &Kernel) {
              return Context.check(
                  CUDA_CALL(cuGraphAddKernelNode, &Node.Handle, Template,
                            Nodes.empty() ? nullptr : &Nodes.back().Handle,
                            !Nodes.empty(), &Kernel));
            }))
      return Err;
    Nodes.push_back(std::move(Node));
  }
  if (Length > 1) {
    CUgraphNode Record = nullptr;
    if (Error Err = Context.createEvent(Graph.FirstEnd))
      return Err;
    if (Error Err = Context.check(
            CUDA_CALL(cuGraphAddEventRecordNode, &Record, Template,
                      &Graph.Nodes.front().Handle, 1, Graph.FirstEnd)))
      return Err;
  }
  return Context.check(
      CUDA_CALL(cuGraphInstantiate, &Graph.Executable, Template, 0));
}

Error GraphPoolTy::create(size_t Length, const LaunchTy &Launch) {
  Placeholder = Launch;
  if (Error Err = Stack.read().moveInto(FirstStackLimit))
    return Err;
  while (Graphs.size() < NumGraphs)
    if (Error Err = build(Graphs.emplace_back(), Length))
      return Err;
  return Error::success();
}

/// Takes the free graph that needs the least change, and among equals the least
/// recently used. Returns null if none is free.
GraphPoolTy::LoanTy GraphPoolTy::acquire(CUstream Stream,
                                         const LaunchTy &First) {
  auto Rank = [&](const GraphTy &Graph) {
    bool HasShape = Graph.Nodes.front().Launch.hasShapeOf(First);
    return std::tuple(HasShape, HasShape && Graph.LastStream == Stream,
                      ~Graph.LastUse);
  };
  std::lock_guard Guard(Lock);
  GraphTy *Best = nullptr;
  for (GraphTy &Graph : Graphs)
    if (!Graph.IsInUse.load(std::memory_order_acquire) &&
        !Graph.IsClaimed.load(std::memory_order_acquire) &&
        (!Best || Rank(Graph) > Rank(*Best)))
      Best = &Graph;
  if (Best) {
    Best->IsInUse.store(true, std::memory_order_relaxed);
    Best->IsClaimed.store(true, std::memory_order_relaxed);
    Best->LastStream = Stream;
    Best->LastUse = ++NumUses;
  }
  return LoanTy(Best);
}

Error GraphPoolTy::retarget(GraphTy &Graph,
                            ArrayRef<const LaunchTy *> Launches) {
  for (auto [Node, Launch] : llvm::zip(Graph.Nodes, Launches)) {
    if (Node.Launch == *Launch)
      continue;
    if (Error Err = Launch->asNode([&, Handle = Node.Handle](
                                       const CUDA_KERNEL_NODE_PARAMS &Kernel) {
          return Context.check(CUDA_CALL(cuGraphExecKernelNodeSetParams,
                                         Graph.Executable, Handle, &Kernel));
        }))
      return Err;
    Node.Launch = *Launch;
    Graph.Module = Graph.Nodes.front().Launch.Module;
  }
  return Error::success();
}

/// Returns a value that changes with the context's stack limit. Returns nothing
/// if a replay would be unsafe, or slower than a plain launch.
std::optional<size_t> GraphPoolTy::findUsableStackLimit() {
  constexpr size_t DefaultStackLimit = 1024;
  if (!mayOtherCodeUseDriver())
    return Stack.getRaised();
  // Concurrent queries block each other in the driver, so only one thread asks,
  // and the others launch without a graph.
  if (IsAskingDriver.exchange(true, std::memory_order_relaxed))
    return std::nullopt;
  std::optional<size_t> Limit = llvm::expectedToOptional(Stack.read());
  IsAskingDriver.store(false, std::memory_order_relaxed);
  // CUDA code that has raised the limit may lower it again at any moment, even
  // between this check and the launch.
  return Limit >= FirstStackLimit && Limit <= DefaultStackLimit ? Limit
                                                                : std::nullopt;
}

GraphPoolTy::GraphTy *GraphPoolTy::claim(CUstream Stream, const LaunchTy &First,
                                         HeldTy &Held) {
  for (auto &[Graph, Function, Geometry] : Held)
    if (Function == First.Function && Geometry == First.Geometry)
      return Graph->IsClaimed.exchange(true) ? nullptr : Graph.get();
  LoanTy Graph = Held.size() < MaxHeld ? acquire(Stream, First) : nullptr;
  if (!Graph)
    return nullptr;
  Held.push_back({std::move(Graph), First.Function, First.Geometry});
  return Held.back().Graph.get();
}

Expected<bool> GraphPoolTy::tryLaunch(CUstream Stream,
                                      ArrayRef<const LaunchTy *> Launches,
                                      HeldTy &Held, CUevent &FirstEnd) {
  std::optional<size_t> StackLimit = findUsableStackLimit();
  if (!StackLimit)
    return false;
  GraphTy *Graph = claim(Stream, *Launches.front(), Held);
  if (!Graph)
    return false;
  auto Unclaim = llvm::make_scope_exit(
      [Graph] { Graph->IsClaimed.store(false, std::memory_order_release); });
  if (Graph->StackLimit != *StackLimit &&
      llvm::errorToBool(retarget(*Graph, &Placeholder)))
    return false;
  Graph->StackLimit = *StackLimit;
  bool ChangesKernel =
      Graph->Nodes.front().Launch.Function != Launches.front()->Function;
  // An update can fail: for example, a node cannot change to a kernel that
  // launches kernels. If the launch itself is invalid, the plain launch will
  // report that.
  if (llvm::errorToBool(retarget(*Graph, Launches)))
    return false;
  // The node has then read the limit itself, and another thread may have
  // changed the limit just before that.
  if (ChangesKernel && findUsableStackLimit() != StackLimit) {
    Graph->StackLimit.reset();
    return false;
  }
  FirstEnd = Graph->FirstEnd;
  if (Error Err =
          Context.check(CUDA_CALL(cuGraphLaunch, Graph->Executable, Stream)))
    return Err;
  return true;
}

Error GraphPoolTy::forget(CUmodule Module) {
  for (GraphTy &Graph : Graphs) {
    // A thread that has claimed the graph may be changing its kernel. Wait
    // until the graph has left the module, or can be claimed.
    bool IsOurs = false;
    waitUntil([&] {
      std::lock_guard Guard(Lock);
      return Graph.Module != Module ||
             (IsOurs = !Graph.IsClaimed.exchange(true));
    });
    if (!IsOurs)
      continue;
    Error Err = retarget(Graph, &Placeholder);
    Graph.IsClaimed.store(false, std::memory_order_release);
    if (Err)
      return Err;
  }
  return Error::success();
}

} // namespace backhaul::nvptx
