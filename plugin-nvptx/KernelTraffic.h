//===- KernelTraffic.h - When a kernel may stand in for a copy --*- C++ -*-===//
//
// A copy engine works beside any kernel, but a kernel that does the same copy
// needs a free multiprocessor. It waits for as long as other kernels fill the
// GPU, and for ever if those are waiting for its data. A "writer", which is a
// scatter or fill kernel, cannot be abandoned either, as it would still write
// device memory later. So a writer is launched only while no other kernel runs,
// and later kernels start only after it.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_PLUGIN_NVPTX_KERNELTRAFFIC_H
#define BACKHAUL_PLUGIN_NVPTX_KERNELTRAFFIC_H

#include "plugin-nvptx/Context.h"

namespace backhaul::nvptx {

/// Tracks which streams of one device have kernels. Safe from any thread;
/// member functions that take a stream need a current context.
class KernelTrafficTy {
public:
  explicit KernelTrafficTy(ContextTy &Context) : Context(Context) {}

  Error start() { return Context.createEvent(WriterEnd); }

  /// Call before an idle stream launches its first kernel. Waits for another
  /// stream's writer, if one is running.
  Error beginKernels(CUstream Stream);
  /// Call when that stream is idle again.
  void endKernels() { --NumBusyStreams; }
  bool isBusy() const { return NumBusyStreams > 0; }

  /// Calls \p Launch to queue a writer on the idle \p Stream. Returns false
  /// instead if other kernels might delay the writer.
  Expected<bool> tryWriter(CUstream Stream, function_ref<Error()> Launch);

private:
  ContextTy &Context;

  // Both atomics are sequentially consistent, so when tryWriter() and
  // beginKernels() race, at least one sees the other.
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
