//===- QuickReader.cpp - Small downloads by kernel, or not ----------------===//

#include "plugin-nvptx/QuickReader.h"

namespace backhaul::nvptx {

/// Twice what it takes on an idle GPU.
static constexpr DurationTy Patience = std::chrono::microseconds(12);

void QuickReaderTy::start(CUstream OwnStream, AllocationTy OwnPacket) {
  Stream = OwnStream;
  Packet = std::move(OwnPacket);
}

Expected<bool> QuickReaderTy::tryDeliver(DownloadBatchTy &Batch) {
  std::unique_lock Guard(Lock, std::try_to_lock);
  if (!Guard || !Stream)
    return false;
  auto &Own = *static_cast<PacketTy *>(Packet.get());
  if (Graph && !Own.isDone())
    return false;
  Graph = nullptr;

  LaunchTy Gather = Copier.prepare(SegmentCopierTy::DirectionTy::Gather, Own,
                                   Batch.getSegments());
  if (Error Err = Graphs.tryLaunch(Stream, &Gather).moveInto(Graph))
    return Err;
  if (!Graph || !waitUntil([&] { return Own.isDone(); }, Patience))
    return false;
  Graph = nullptr;
  Batch.deliverFrom(Own.Data);
  return true;
}

} // namespace backhaul::nvptx
