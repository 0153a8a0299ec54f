//===- SegmentCopier.h - Launches the copy kernel ---------------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_NVPTX_SEGMENTCOPIER_H
#define BACKHAUL_PLUGIN_NVPTX_SEGMENTCOPIER_H

#include "plugin-nvptx/Launch.h"
#include "plugin-nvptx/TransferBatch.h"

namespace backhaul::nvptx {

/// The pinned host memory for one batch: its data, the copy kernel's list of
/// segments, and a gather's completion flag.
struct alignas(CacheLineSize) PacketTy {
  /// The kernel gives each warp one segment, so long ones are cut to this size.
  static constexpr uint32_t MaxSegmentSize = 2 * KiB;

  /// Whether a gather has filled Data. Pairs with the fence in the kernel.
  bool isDone() {
    return std::atomic_ref(Done).load(std::memory_order_acquire);
  }

  char Data[BatchCapacity];
  SegmentTy Segments[MaxBatchItems + BatchCapacity / MaxSegmentSize];
  alignas(CacheLineSize) uint32_t Done;
};

/// Prepares launches of the copy kernel. A kernel beats the copy engines in two
/// cases: for many small ranges, since each driver call costs a microsecond;
/// and right behind another kernel, since switching engines costs seven. All
/// member functions need a current context.
class SegmentCopierTy {
public:
  explicit SegmentCopierTy(ContextTy &Context) : Context(Context) {}

  Error load(unsigned ComputeCapability);
  /// If the kernel is not loaded, the copy engines do all the work.
  bool isLoaded() const { return Function; }

  /// A copy to the device is called a scatter, and one to the host a gather.
  /// A gather clears Packet.Done, and sets it when the data is in the packet.
  LaunchTy prepare(DirectionTy Direction, PacketTy &Packet,
                   ArrayRef<SegmentTy> Segments) const;

  /// A valid launch that copies nothing.
  LaunchTy getEmptyLaunch() const { return describe({}, {}); }

  /// Like Gather.start(), but on sm_90 and later the launch may overlap the end
  /// of the preceding kernel.
  Error startGather(const LaunchTy &Gather, CUstream Stream) const;

private:
  LaunchTy describe(const SegmentCopyTy &Copy,
                    const LaunchGeometryTy &Geometry) const;

  ContextTy &Context;
  CUmodule Module = nullptr;
  CUfunction Function = nullptr;

  bool CanOverlapLaunch = false;
};

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_SEGMENTCOPIER_H
