//===- Launch.h - One kernel launch, as a value -----------------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_NVPTX_LAUNCH_H
#define BACKHAUL_PLUGIN_NVPTX_LAUNCH_H

#include "plugin-nvptx/Context.h"

#include "llvm/ADT/SmallString.h"

namespace backhaul::nvptx {

/// A kernel launch with a copy of its parameters, so that it can be deferred,
/// compared, or given to a graph.
struct LaunchTy {
  /// Whether the kernel and geometry are equal. The parameters may differ.
  bool hasShapeOf(const LaunchTy &Other) const {
    return Function == Other.Function && Geometry == Other.Geometry;
  }
  bool operator==(const LaunchTy &) const = default;

  /// The context must be current.
  Error start(ContextTy &Context, CUstream Stream,
              MutableArrayRef<CUlaunchAttribute> Attributes = {}) const;

  /// Calls \p Use with the launch in the form of a graph's kernel node.
  Error asNode(function_ref<Error(const CUDA_KERNEL_NODE_PARAMS &)> Use) const;

  CUmodule Module = nullptr;
  CUfunction Function = nullptr;
  LaunchGeometryTy Geometry;
  llvm::SmallString<160> Parameters;
};

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_LAUNCH_H
