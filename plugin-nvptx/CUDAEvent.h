//===- CUDAEvent.h - A point in a CUDA stream -------------------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_NVPTX_CUDAEVENT_H
#define BACKHAUL_PLUGIN_NVPTX_CUDAEVENT_H

#include "plugin-nvptx/Context.h"

namespace backhaul::nvptx {

/// A CUDA event. Events are pooled, and never destroyed in the driver.
class CUDAEventTy final : public GenericEventTy {
public:
  CUDAEventTy(ContextTy &Context, CUevent Handle)
      : Context(Context), Handle(Handle) {}
  static Expected<std::unique_ptr<GenericEventTy>> create(ContextTy &Context);

  CUevent getHandle() const { return Handle; }

  /// \p FollowsPrinting says that earlier kernels may have called printf. The
  /// context must be current.
  Error record(CUstream Stream, bool FollowsPrinting = false);
  Expected<bool> isReached() override;
  Error printOutput() override;

private:
  ContextTy &Context;
  const CUevent Handle;
  std::atomic<bool> MayHaveOutput = false;
};

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_CUDAEVENT_H
