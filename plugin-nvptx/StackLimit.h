//===- StackLimit.h - The size of each GPU thread's stack -------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_NVPTX_STACKLIMIT_H
#define BACKHAUL_PLUGIN_NVPTX_STACKLIMIT_H

#include "plugin-nvptx/Context.h"

namespace backhaul::nvptx {

/// A context's stack limit, which is all the stack that a kernel gets if the
/// driver cannot tell what it needs. Safe from any thread; member functions
/// need a current context.
class StackLimitTy {
public:
  explicit StackLimitTy(ContextTy &Context) : Context(Context) {}

  Expected<size_t> read();

  /// Raises the limit to \p Wanted bytes, or as far as the device's memory
  /// allows. Never lowers it. This waits for all running kernels, so the
  /// device's gate must be quiet.
  Error raise(size_t Wanted, const DeviceInfoTy &Info);

  /// The last limit that raise() has set, or zero.
  size_t getRaised() const { return Raised.load(std::memory_order_relaxed); }

private:
  ContextTy &Context;
  /// Keeps one raise() from undoing another, since the driver can only set the
  /// limit, and a kernel must never start with a lowered one. So the lock is
  /// held while cuCtxSetLimit waits for kernels. Only threads that load an
  /// image take it, and they have to wait for the same kernels anyway.
  std::mutex Lock;
  /// Relaxed order is enough: a kernel that needs the new limit is launched
  /// only after its image has been loaded.
  std::atomic<size_t> Raised = 0;
};

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_STACKLIMIT_H
