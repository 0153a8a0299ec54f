//===- StagingRing.h - Large copies of pageable memory ----------*- C++ -*-===//
//
// The driver stages pageable memory on one core, at an eighth of the bus's
// rate. With a ring of pinned buffers, several cores fill or empty one buffer
// while the copy engine works on another. The user's own memory is never pinned
// for a copy, as the user may free it.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_PLUGIN_NVPTX_STAGINGRING_H
#define BACKHAUL_PLUGIN_NVPTX_STAGINGRING_H

#include "plugin-nvptx/CUDAEvent.h"
#include "plugin-nvptx/Context.h"

namespace backhaul::nvptx {

/// A ring of pinned host buffers. It serves one stream at a time, whose context
/// must be current.
class StagingRingTy {
public:
  static constexpr size_t NumSlots = 4;

  static Expected<std::unique_ptr<StagingRingTy>>
  create(GenericDeviceTy &Device, ContextTy &Context, size_t SlotSize);

  /// On return, \p Host has been read, but the last pieces may still be queued.
  Error upload(CUstream Stream, void *Device, const void *Host, size_t Size);

  /// On return, \p Host holds the data.
  Error download(CUstream Stream, void *Host, const void *Device, size_t Size);

private:
  StagingRingTy(ContextTy &Context, size_t SlotSize)
      : Context(Context), SlotSize(SlotSize) {}

  size_t choosePieceSize(size_t Size) const;

  void *getBuffer(size_t Index) const {
    return advance(Buffers.get(), Index % NumSlots * SlotSize);
  }
  CUDAEventTy &getLastUse(size_t Index) const {
    return static_cast<CUDAEventTy &>(*LastUses[Index % NumSlots]);
  }

  ContextTy &Context;
  const size_t SlotSize;
  AllocationTy Buffers;
  std::array<EventLoanTy, NumSlots> LastUses;
  /// Counts the pieces of all copies. Piece N uses slot N % NumSlots.
  size_t NextIndex = 0;
};

/// A device's staging rings, in two sizes. Large rings are faster for large
/// copies, as their buffers have left the CPU caches by the time the copy
/// engine reaches them. Small rings are cheaper to create, and more threads can
/// have one.
class StagingPoolTy {
public:
  using LoanTy = ResourcePoolTy<StagingRingTy>::LoanTy;

  StagingPoolTy(GenericDeviceTy &Device, ContextTy &Context)
      : Device(Device), Context(Context) {}

  /// Returns the ring for a copy of \p Size bytes, which is in \p Held or is
  /// added to it. Returns null if all rings are taken, or memory is short.
  StagingRingTy *choose(size_t Size, std::array<LoanTy, 2> &Held);

private:
  struct SizeClassTy {
    const size_t SlotSize;
    const unsigned MaxRings;
    ResourcePoolTy<StagingRingTy> Rings = {};
    std::atomic<unsigned> NumRings = 0;
  };

  LoanTy tryAcquire(SizeClassTy &Class);

  GenericDeviceTy &Device;
  ContextTy &Context;
  /// 176 MiB in all. With the streams' packets, staging stays under 256 MiB.
  std::array<SizeClassTy, 2> Classes = {{{512 * KiB, 24}, {8 * MiB, 4}}};
};

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_STAGINGRING_H
