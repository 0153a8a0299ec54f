//===- StagingRing.h - Large copies of pageable memory ----------*- C++ -*-===//
//
// The driver stages pageable memory on one core, at an eighth of the bus's
// rate. A ring lets several cores fill or empty one buffer while the copy
// engine works on another. Users' memory is never page-locked, as they may free
// it.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_PLUGIN_NVPTX_STAGINGRING_H
#define BACKHAUL_PLUGIN_NVPTX_STAGINGRING_H

#include "plugin-nvptx/Context.h"

namespace backhaul::nvptx {

/// Serves one stream at a time, whose context has to be current.
class StagingRingTy {
public:
  static constexpr size_t NumSlots = 4;
  static constexpr size_t SlotSize = 2 * MiB;

  static Expected<std::unique_ptr<StagingRingTy>>
  create(GenericDeviceTy &Device, ContextTy &Context);

  /// Has read \p Host when it returns, but the last pieces are still queued.
  Error upload(CUstream Stream, void *Device, const void *Host, size_t Size);

  /// Is complete when it returns.
  Error download(CUstream Stream, void *Host, const void *Device, size_t Size);

private:
  explicit StagingRingTy(ContextTy &Context) : Context(Context) {}

  void *getBuffer(size_t Turn) const {
    return advance(Buffers.get(), Turn % NumSlots * SlotSize);
  }
  Error markUse(size_t Turn, CUstream Stream);
  Error awaitLastUse(size_t Turn);

  ContextTy &Context;
  AllocationTy Buffers;
  std::array<EventLoanTy, NumSlots> LastUses;
  /// Turn N uses slot N % NumSlots.
  size_t NextTurn = 0;
};

class StagingPoolTy {
public:
  using LoanTy = ResourcePoolTy<StagingRingTy>::LoanTy;

  explicit StagingPoolTy(GenericDeviceTy &Device) : Device(Device) {}

  /// Null if all rings that the limit allows are in use, or memory is short.
  LoanTy tryAcquire(ContextTy &Context);

private:
  /// With the streams' packets, staging stays under 256 MiB.
  static constexpr unsigned MaxRings = 20;

  GenericDeviceTy &Device;
  ResourcePoolTy<StagingRingTy> Rings;
  std::atomic<unsigned> NumRings = 0;
};

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_STAGINGRING_H
