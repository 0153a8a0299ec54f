//===- GraphPool.h - Repeated launches as CUDA graphs -----------*- C++ -*-===//
//
// A graph that has run before starts two microseconds sooner than a plain
// launch, and a second kernel in it costs next to nothing. Pointing a graph at
// another kernel only loses that gain once. Making a graph may wait for running
// kernels, though, so a fixed number are made when the device starts.
//
// A node keeps two things that a plain launch would take anew. It keeps the
// cluster shape of any kernel that it has had, so kernels with clusters must
// not be given to it. And it keeps the stack limit until it is pointed at
// another kernel, so it takes a detour when that changes. A node whose limit is
// above the context's makes the device fault, even if its kernel uses no stack.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_PLUGIN_NVPTX_GRAPHPOOL_H
#define BACKHAUL_PLUGIN_NVPTX_GRAPHPOOL_H

#include "plugin-nvptx/Launch.h"

#include <deque>

namespace backhaul::nvptx {

/// Graphs of one length: that many kernels, one after the other. Safe from any
/// thread; members need a current context.
class GraphPoolTy {
  struct GraphTy;
  struct ReturnTy {
    void operator()(GraphTy *Graph) const;
  };

  using LoanTy = std::unique_ptr<GraphTy, ReturnTy>;

  /// The graph was given this kernel and geometry last.
  struct HeldGraphTy {
    LoanTy Graph;
    CUfunction Function;
    LaunchGeometryTy Geometry;
  };

  static constexpr size_t MaxHeld = 4;

public:
  /// The graphs that one stream has launched. It keeps them until it is idle,
  /// and meanwhile launches them again, which takes two thirds of the time of a
  /// plain launch.
  using HeldTy = SmallVector<HeldGraphTy, MaxHeld>;

  explicit GraphPoolTy(ContextTy &Context) : Context(Context) {}

  /// \p Placeholder is any launch that stays valid. It is never run.
  Error create(size_t Length, const LaunchTy &Placeholder);

  /// Queues the launches; or returns false, having queued nothing, if no graph
  /// is free or can take them. With two launches, it sets \p FirstEnd to an
  /// event that is reached when the first has ended.
  Expected<bool> tryLaunch(CUstream Stream, ArrayRef<const LaunchTy *> Launches,
                           HeldTy &Held, CUevent &FirstEnd);

  /// Call before unloading \p Module. Launches so far are not affected.
  Error forget(CUmodule Module);

private:
  static constexpr size_t NumGraphs = 16;

  struct NodeTy {
    CUgraphNode Handle = nullptr;
    LaunchTy Launch;
  };

  struct GraphTy {
    /// Its launches would wait for one another, so it serves one stream.
    std::atomic<bool> IsInUse = false;
    /// Until it is cleared, its setter alone may touch the executable and the
    /// nodes. Setting it needs the lock or the loan.
    std::atomic<bool> IsClaimed = false;
    CUgraphExec Executable = nullptr;
    SmallVector<NodeTy, 2> Nodes;
    CUevent FirstEnd = nullptr;
    /// The context's limit when the first node last changed its kernel.
    size_t StackLimit = 0;
    /// That of the first node's kernel.
    std::atomic<CUmodule> Module = nullptr;
    CUstream LastStream = nullptr;
    uint64_t LastUse = 0;
  };

  Error build(GraphTy &Graph, size_t Length);
  LoanTy acquire(CUstream Stream, const LaunchTy &First);
  GraphTy *claim(CUstream Stream, const LaunchTy &First, HeldTy &Held);
  Expected<size_t> readStackLimit();
  std::optional<size_t> findUsableStackLimit();
  Error retarget(GraphTy &Graph, ArrayRef<const LaunchTy *> Launches);

  ContextTy &Context;
  LaunchTy Placeholder;
  /// A second node always has the same kernel, and so keeps this limit.
  size_t FirstStackLimit = 0;
  std::atomic<bool> IsAskingDriver = false;
  /// Held while a graph that is neither in use nor claimed is looked at.
  std::mutex Lock;
  std::deque<GraphTy> Graphs;
  uint64_t NumUses = 0;
};

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_GRAPHPOOL_H
