//===- KernelTraffic.h - When a kernel may stand in for a copy --*- C++ -*-===//
//
// A copy engine works beside any kernel, but a kernel that does the same copy
// needs a free multiprocessor. It could wait for as long as others fill the
// GPU, and for ever if those are waiting for the data. A kernel that writes
// device memory cannot be given up on either, as it would still write later. So
// such a writer is used only while no other kernel runs, and others start after
// it.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_PLUGIN_NVPTX_KERNELTRAFFIC_H
#define BACKHAUL_PLUGIN_NVPTX_KERNELTRAFFIC_H

#include "plugin-nvptx/Context.h"

namespace backhaul::nvptx {

/// One for each device. Safe from any thread; members that take a stream need a
/// current context.
class KernelTrafficTy {
public:
  explicit KernelTrafficTy(ContextTy &Context) : Context(Context) {}

  Error start() { return Context.createEvent(WriterEnd); }

  /// Call before an idle stream launches its first kernel.
  Error beginKernels(CUstream Stream);
  /// Call when that stream is idle again.
  void endKernels() { --NumBusyStreams; }
  bool isBusy() const { return NumBusyStreams > 0; }

  /// Has \p Launch give the idle \p Stream a kernel that stands in for a copy,
  /// or returns false if other kernels might be in its way.
  Expected<bool> tryWriter(CUstream Stream, function_ref<Error()> Launch);

private:
  ContextTy &Context;

  // These two are sequentially consistent, so of a writer and a stream that
  // begins its kernels, at least one sees the other.
  std::atomic<unsigned> NumBusyStreams = 0;
  /// The stream of the latest writer, unless that is known to have ended.
  std::atomic<CUstream> WriterStream = nullptr;

  /// Held while a writer is launched or waited for. Only threads that are about
  /// to launch a kernel wait for it.
  std::mutex WriterLock;
  CUevent WriterEnd = nullptr;
};

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_KERNELTRAFFIC_H
