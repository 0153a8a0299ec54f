//===- SegmentKernel.h - Parameters of the copy kernel ----------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_NVPTX_SEGMENTKERNEL_H
#define BACKHAUL_PLUGIN_NVPTX_SEGMENTKERNEL_H

#include <stdint.h>

namespace backhaul::nvptx {

/// A range of device memory and its offset in a host buffer. Device and Offset
/// are equal modulo SegmentAlignment, so that the kernel can move whole
/// vectors.
struct SegmentTy {
  uint64_t Device;
  uint32_t Offset;
  uint32_t Size;
};

constexpr uint32_t SegmentAlignment = 16;

/// The one parameter of the kernel backhaul_copy_segments.
struct SegmentCopyTy {
  static constexpr uint32_t MaxInline = 8;

  /// Pinned host memory.
  char *Buffer;
  /// Null if Inline holds the segments, which spares a read across the bus.
  const SegmentTy *Segments;
  uint32_t NumSegments;
  /// Zero for a scatter. One for a gather, which runs as one block and stores
  /// this value to *Done at its end.
  uint32_t IsGather;
  uint32_t *Done;
  SegmentTy Inline[MaxInline];
};

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_SEGMENTKERNEL_H
