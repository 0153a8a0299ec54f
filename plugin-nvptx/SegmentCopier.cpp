//===- SegmentCopier.cpp - Launches the copy kernel -----------------------===//

#include "plugin-nvptx/SegmentCopier.h"

#include "plugin-nvptx/CUDAImage.h"

namespace backhaul::nvptx {

alignas(8) static const unsigned char Fatbin[] = {
#include "SegmentKernel.fatbin.inc"
};

static constexpr uint32_t WarpSize = 32;
static constexpr uint32_t MaxWarpsPerBlock = 32;
static constexpr uint32_t ScatterWarpsPerBlock = 4;

Error SegmentCopierTy::load(unsigned ComputeCapability) {
  CanOverlapLaunch = ComputeCapability >= 90;
  CUmodule Module = nullptr;
  if (Error Err = Context.check(CUDA_CALL(cuModuleLoadData, &Module, Fatbin)))
    return makeError("the driver refuses Backhaul's own kernel ({0}); build "
                     "Backhaul with a CUDA Toolkit that supports this GPU and "
                     "is no newer than the driver",
                     llvm::toString(std::move(Err)));
  return Context.check(CUDA_CALL(cuModuleGetFunction, &Function, Module,
                                 "backhaul_copy_segments"));
}

/// Returns the number of pieces written to \p Pieces.
static uint32_t cutSegments(ArrayRef<SegmentTy> Segments, SegmentTy *Pieces) {
  uint32_t Count = 0;
  for (const SegmentTy &Segment : Segments)
    for (uint32_t At = 0; At < Segment.Size; At += PacketTy::MaxSegmentSize)
      Pieces[Count++] = {Segment.Device + At, Segment.Offset + At,
                         std::min(Segment.Size - At, PacketTy::MaxSegmentSize)};
  return Count;
}

Error SegmentCopierTy::gather(CUstream Stream, PacketTy &Packet,
                              ArrayRef<SegmentTy> Segments, uint32_t Ticket) {
  uint32_t Count = cutSegments(Segments, Packet.Segments);
  SegmentCopyTy Copy = {Packet.Data, Packet.Segments, Count,
                        Ticket,      &Packet.Done,    {}};
  if (Count <= SegmentCopyTy::MaxInline)
    std::copy_n(std::exchange(Copy.Segments, nullptr), Count, Copy.Inline);

  LaunchGeometryTy Geometry;
  Geometry.Blocks[0] =
      Ticket ? 1 : llvm::divideCeil(Count, ScatterWarpsPerBlock);
  Geometry.Threads[0] =
      WarpSize *
      std::min(Count, Ticket ? MaxWarpsPerBlock : ScatterWarpsPerBlock);

  CUlaunchAttribute Overlap = {};
  Overlap.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  Overlap.value.programmaticStreamSerializationAllowed = 1;
  return launchFunction(
      Context, Function, Stream, Geometry,
      {reinterpret_cast<const std::byte *>(&Copy), sizeof(Copy)},
      {&Overlap, Ticket && CanOverlapLaunch ? 1U : 0U});
}

} // namespace backhaul::nvptx
