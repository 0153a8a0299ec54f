//===- GraphPool.cpp - Repeated launches as CUDA graphs -------------------===//

#include "plugin-nvptx/GraphPool.h"

namespace backhaul::nvptx {

void GraphPoolTy::ReturnTy::operator()(GraphTy *Graph) const {
  Graph->IsInUse.store(false, std::memory_order_release);
}

// All come from one template, which has to stay, as it owns the nodes' handles.
Error GraphPoolTy::create(size_t Length, const LaunchTy &Launch) {
  Placeholder = Launch;
  CUgraph Template = nullptr;
  if (Error Err = Context.check(CUDA_CALL(cuGraphCreate, &Template, 0)))
    return Err;
  SmallVector<NodeTy, 2> Nodes;
  while (Nodes.size() < Length) {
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
  while (Graphs.size() < NumGraphs) {
    GraphTy &Graph = Graphs.emplace_back();
    Graph.Nodes = Nodes;
    if (Error Err = Context.check(
            CUDA_CALL(cuGraphInstantiate, &Graph.Executable, Template, 0)))
      return Err;
  }
  return Error::success();
}

/// Prefers the graph that needs the least change, and then the least used.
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
        (!Best || Rank(Graph) > Rank(*Best)))
      Best = &Graph;
  if (Best) {
    Best->IsInUse.store(true, std::memory_order_relaxed);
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

Expected<GraphPoolTy::LoanTy>
GraphPoolTy::tryLaunch(CUstream Stream, ArrayRef<const LaunchTy *> Launches) {
  LoanTy Graph = acquire(Stream, *Launches.front());
  if (!Graph)
    return nullptr;
  if (Error Err = retarget(*Graph, Launches))
    return Err;
  if (Error Err =
          Context.check(CUDA_CALL(cuGraphLaunch, Graph->Executable, Stream)))
    return Err;
  return Graph;
}

Error GraphPoolTy::forget(CUmodule Module) {
  for (GraphTy &Graph : Graphs) {
    // A thread that is using the graph is about to point it elsewhere.
    LoanTy Loan;
    waitUntil([&] {
      std::lock_guard Guard(Lock);
      if (Graph.Module != Module)
        return true;
      Loan.reset(Graph.IsInUse.exchange(true) ? nullptr : &Graph);
      return Loan || Context.hasFaulted();
    });
    if (Error Err = Loan ? retarget(Graph, &Placeholder) : Error::success())
      return Err;
  }
  return Error::success();
}

} // namespace backhaul::nvptx
