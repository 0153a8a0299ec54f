//===- SegmentCopier.cpp - Launches the copy kernel -----------------------===//

#include "plugin-nvptx/SegmentCopier.h"

namespace backhaul::nvptx {

#include "SegmentKernel.fatbin.inc"

static constexpr uint32_t WarpSize = 32;
static constexpr uint32_t MaxWarpsPerBlock = 32;
static constexpr uint32_t ScatterWarpsPerBlock = 4;

Error SegmentCopierTy::load(unsigned ComputeCapability) {
  CanOverlapLaunch = ComputeCapability >= 90;

  if (Error Err = Context.check(
          CUDA_CALL(cuModuleLoadData, &Module, SegmentKernelFatbin)))
    return Err;
  return Context.check(CUDA_CALL(cuModuleGetFunction, &Function, Module,
                                 "backhaul_copy_segments"));
}

/// Splits \p Segments into \p Pieces of at most MaxSegmentSize bytes, and
/// returns their number.
static uint32_t cutSegments(ArrayRef<SegmentTy> Segments, SegmentTy *Pieces) {
  uint32_t Count = 0;
  for (const SegmentTy &Segment : Segments)
    for (uint32_t At = 0; At < Segment.Size; At += PacketTy::MaxSegmentSize)
      Pieces[Count++] = {Segment.Device + At, Segment.Offset + At,
                         std::min(Segment.Size - At, PacketTy::MaxSegmentSize)};
  return Count;
}

LaunchTy SegmentCopierTy::describe(const SegmentCopyTy &Copy,
                                   const LaunchGeometryTy &Geometry) const {
  return {Module, Function, Geometry, asBytes(ArrayRef(Copy))};
}

LaunchTy SegmentCopierTy::prepare(DirectionTy Direction, PacketTy &Packet,
                                  ArrayRef<SegmentTy> Segments) const {
  bool IsGather = Direction == DirectionTy::ToHost;
  uint32_t Count = cutSegments(Segments, Packet.Segments);
  SegmentCopyTy Copy = {Packet.Data, Packet.Segments, Count,
                        IsGather,    &Packet.Done,    {}};
  if (Count <= SegmentCopyTy::MaxInline)
    std::copy_n(std::exchange(Copy.Segments, nullptr), Count, Copy.Inline);
  std::atomic_ref(Packet.Done).store(0, std::memory_order_relaxed);

  uint32_t NumWarps =
      std::min(Count, IsGather ? MaxWarpsPerBlock : ScatterWarpsPerBlock);
  uint32_t NumBlocks = IsGather ? 1 : llvm::divideCeil(Count, NumWarps);
  return describe(Copy, {{NumBlocks, 1, 1}, {NumWarps * WarpSize, 1, 1}});
}

Error SegmentCopierTy::startGather(const LaunchTy &Gather,
                                   CUstream Stream) const {
  CUlaunchAttribute Overlap = {};
  Overlap.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  Overlap.value.programmaticStreamSerializationAllowed = 1;
  return Gather.start(Context, Stream, {&Overlap, CanOverlapLaunch ? 1U : 0U});
}

} // namespace backhaul::nvptx
