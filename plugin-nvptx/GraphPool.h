//===- GraphPool.h - Repeated launches as CUDA graphs -----------*- C++ -*-===//
//
// A graph that has run before starts two microseconds sooner than a plain
// launch, and a second kernel in it costs next to nothing. Updating a graph to
// run another kernel loses that gain for one launch only. Creating a graph may
// wait for running kernels, so a fixed number are created when the device
// starts.
//
// A kernel node keeps two settings that a plain launch would read anew:
// - The cluster shape of any kernel that it has run. So kernels with clusters
//   must never be given to a graph.
// - The stack limit, until the node gets another kernel. A node whose limit is
//   above the context's faults, even if its kernel uses no stack. So when the
//   limit changes, the node is switched to a placeholder kernel and back.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_PLUGIN_NVPTX_GRAPHPOOL_H
#define BACKHAUL_PLUGIN_NVPTX_GRAPHPOOL_H

#include "plugin-nvptx/Launch.h"
#include "plugin-nvptx/StackLimit.h"

#include <deque>

namespace backhaul::nvptx {

/// A pool of graphs that each run the same number of kernels in sequence. Safe
/// from any thread; member functions need a current context.
class GraphPoolTy {
  struct GraphTy;
  struct ReturnTy {
    void operator()(GraphTy *Graph) const;
  };

  using LoanTy = std::unique_ptr<GraphTy, ReturnTy>;

  /// A graph that a stream holds, with the kernel and geometry that the stream
  /// launches through it.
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

  GraphPoolTy(ContextTy &Context, StackLimitTy &Stack)
      : Context(Context), Stack(Stack) {}

  /// Creates the graphs. \p Placeholder is any launch that stays valid; unused
  /// nodes refer to it, but it is never run.
  Error create(size_t Length, const LaunchTy &Placeholder);

  /// Queues the launches; or returns false, having queued nothing, if no graph
  /// is free or can take them. With two launches, it sets \p FirstEnd to an
  /// event that is reached when the first has ended.
  Expected<bool> tryLaunch(CUstream Stream, ArrayRef<const LaunchTy *> Launches,
                           HeldTy &Held, CUevent &FirstEnd);

  /// Resets the graphs that refer to \p Module. Call it before unloading the
  /// module. Launches that are already queued are not affected.
  Error forget(CUmodule Module);

private:
  static constexpr size_t NumGraphs = 16;

  struct NodeTy {
    CUgraphNode Handle = nullptr;
    LaunchTy Launch;
  };

  struct GraphTy {
    /// Set while a stream holds the graph. Launches of one graph wait for each
    /// other, so it serves one stream at a time.
    std::atomic<bool> IsInUse = false;
    /// The thread that sets this has exclusive access to Executable and Nodes
    /// until it clears it. Setting it needs Lock or the graph's loan.
    std::atomic<bool> IsClaimed = false;
    CUgraphExec Executable = nullptr;
    SmallVector<NodeTy, 2> Nodes;
    CUevent FirstEnd = nullptr;
    /// The context's limit when the first node last changed its kernel, if that
    /// is known.
    std::optional<size_t> StackLimit = 0;
    /// The module of the first node's kernel.
    std::atomic<CUmodule> Module = nullptr;
    CUstream LastStream = nullptr;
    uint64_t LastUse = 0;
  };

  Error build(GraphTy &Graph, size_t Length);
  LoanTy acquire(CUstream Stream, const LaunchTy &First);
  GraphTy *claim(CUstream Stream, const LaunchTy &First, HeldTy &Held);
  std::optional<size_t> findUsableStackLimit();
  Error retarget(GraphTy &Graph, ArrayRef<const LaunchTy *> Launches);

  ContextTy &Context;
  StackLimitTy &Stack;
  LaunchTy Placeholder;
  /// The stack limit when the graphs were created. A second node always runs
  /// the copy kernel, and so keeps this limit.
  size_t FirstStackLimit = 0;
  std::atomic<bool> IsAskingDriver = false;
  /// Held while inspecting a graph that is neither in use nor claimed.
  std::mutex Lock;
  std::deque<GraphTy> Graphs;
  uint64_t NumUses = 0;
};

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_GRAPHPOOL_H
