//===- QuickReader.h - Small downloads by kernel, or not --------*- C++ -*-===//
//
// With no kernel before it, a small download is still a microsecond faster as a
// graph of the gather kernel than on a copy engine. But a kernel needs room on
// the GPU, which the user's own kernels may be holding. So it gets a moment, on
// a stream and with a packet of its own, where it harms nothing if it runs
// late.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_PLUGIN_NVPTX_QUICKREADER_H
#define BACKHAUL_PLUGIN_NVPTX_QUICKREADER_H

#include "plugin-nvptx/GraphPool.h"
#include "plugin-nvptx/SegmentCopier.h"

namespace backhaul::nvptx {

/// One for each device. Safe from any thread; members need a current context.
class QuickReaderTy {
public:
  QuickReaderTy(SegmentCopierTy &Copier, GraphPoolTy &Graphs)
      : Copier(Copier), Graphs(Graphs) {}

  void start(CUstream OwnStream, AllocationTy OwnPacket);

  /// Delivers the batch, or returns false and leaves it as it is. Its memory
  /// must be the pool's, whose release waits for a late kernel.
  Expected<bool> tryDeliver(DownloadBatchTy &Batch);

private:
  SegmentCopierTy &Copier;
  GraphPoolTy &Graphs;

  /// Guards the fields below. Nobody waits for it.
  std::mutex Lock;
  CUstream Stream = nullptr;
  AllocationTy Packet;
  /// Of a kernel that has not been seen to finish.
  GraphPoolTy::LoanTy Graph;
};

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_QUICKREADER_H
