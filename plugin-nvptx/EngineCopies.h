//===- EngineCopies.h - Small copies by the copy engines --------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_NVPTX_ENGINECOPIES_H
#define BACKHAUL_PLUGIN_NVPTX_ENGINECOPIES_H

#include "plugin-nvptx/Context.h"
#include "plugin-nvptx/TransferBatch.h"

#include <deque>

namespace backhaul::nvptx {

/// Queues copies between \p Segments and their offsets in \p Buffer. Segments
/// of equal size and stride, such as the rows of an array section, share one 2D
/// copy. The context must be current.
Error copyWithEngines(GenericDeviceTy &Device, ContextTy &Context,
                      CUstream Stream, DirectionTy Direction, char *Buffer,
                      ArrayRef<SegmentTy> Segments);

/// The buffers in which one stream's uploads are assembled. They are pageable,
/// since the driver copies a few bytes fastest from such memory. The driver
/// does not promise to have read them on return, so no part is reused until its
/// copy is done.
class UploadBuffersTy {
public:
  explicit UploadBuffersTy(GenericDeviceTy &Device) : Device(Device) {}

  /// Returns room for a batch of \p Size bytes. The context must be current.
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
  /// The full buffers, oldest first, each with an event that follows its last
  /// copy.
  std::deque<std::pair<BytesTy, EventLoanTy>> Full;
};

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_ENGINECOPIES_H
