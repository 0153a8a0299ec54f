//===- EngineCopies.h - Small copies by the copy engines --------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_NVPTX_ENGINECOPIES_H
#define BACKHAUL_PLUGIN_NVPTX_ENGINECOPIES_H

#include "plugin-nvptx/Context.h"
#include "plugin-nvptx/TransferBatch.h"

#include <deque>

namespace backhaul::nvptx {

/// Queues copies between \p Segments and their places in \p Buffer. Those of
/// one size at regular distances, such as the rows of a section, share a driver
/// call. The context has to be current.
Error copyWithEngines(GenericDeviceTy &Device, ContextTy &Context,
                      CUstream Stream, DirectionTy Direction, char *Buffer,
                      ArrayRef<SegmentTy> Segments);

/// Where one stream's uploads are assembled. The memory is pageable, from which
/// the driver copies a few bytes soonest. The driver does not promise to have
/// read it on return, so no part is used again until its copy is done.
class UploadBuffersTy {
public:
  explicit UploadBuffersTy(GenericDeviceTy &Device) : Device(Device) {}

  /// Room for a batch of \p Size bytes. The context has to be current.
  Expected<char *> take(size_t Size, CUstream Stream);

  /// Call when the stream is idle.
  void reset() {
    Used = 0;
    Full.clear();
  }

private:
  using BytesTy = std::unique_ptr<char[]>;

  GenericDeviceTy &Device;
  BytesTy Current = std::make_unique_for_overwrite<char[]>(BatchCapacity);
  size_t Used = 0;
  /// Each with an event behind its last copy; the oldest first.
  std::deque<std::pair<BytesTy, EventLoanTy>> Full;
};

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_ENGINECOPIES_H
