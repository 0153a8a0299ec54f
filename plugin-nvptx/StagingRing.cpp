//===- StagingRing.cpp - Large copies of pageable memory ------------------===//

#include "plugin-nvptx/StagingRing.h"

#include "common/support/ParallelCopy.h"

namespace backhaul::nvptx {

/// A copy of this size or more does not fit in the CPU caches.
static constexpr size_t LargeCopySize = 8 * MiB;

/// In an upload of this size or more, a ring's buffers have left the CPU caches
/// by the time they are sent, so ordinary stores beat streaming ones.
static constexpr size_t HugeCopySize = 128 * MiB;

/// Small pieces start the overlap sooner; large ones need fewer driver calls.
size_t StagingRingTy::choosePieceSize(size_t Size) const {
  return std::clamp<size_t>(llvm::alignTo(Size / (2 * NumSlots), 4 * KiB),
                            512 * KiB, SlotSize);
}

Expected<std::unique_ptr<StagingRingTy>>
StagingRingTy::create(GenericDeviceTy &Device, ContextTy &Context,
                      size_t SlotSize) {
  std::unique_ptr<StagingRingTy> Ring(new StagingRingTy(Context, SlotSize));
  if (Error Err = Device.allocate(NumSlots * SlotSize, MemoryKindTy::Host)
                      .moveInto(Ring->Buffers))
    return Err;
  for (EventLoanTy &Event : Ring->LastUses)
    if (Error Err = Device.acquireEvent().moveInto(Event))
      return Err;
  return Ring;
}

Error StagingRingTy::upload(CUstream Stream, void *Device, const void *Host,
                            size_t Size) {
  size_t PieceSize = choosePieceSize(Size);
  for (size_t At = 0; At < Size; At += PieceSize, ++NextIndex) {
    size_t Length = std::min(PieceSize, Size - At);
    if (Error Err = getLastUse(NextIndex).synchronize())
      return Err;
    parallelCopy(getBuffer(NextIndex), advance(Host, At), Length,
                 Size < HugeCopySize ? StoresTy::Streaming : StoresTy::Cached);
    if (Error Err = Context.check(
            CUDA_CALL(cuMemcpyHtoDAsync, toDevicePointer(Device) + At,
                      getBuffer(NextIndex), Length, Stream)))
      return Err;
    if (Error Err = getLastUse(NextIndex).record(Stream))
      return Err;
  }
  return Error::success();
}

// Earlier uploads from the slots need no wait, as they are ahead in the stream.
Error StagingRingTy::download(CUstream Stream, void *Host, const void *Device,
                              size_t Size) {
  size_t PieceSize = choosePieceSize(Size);
  size_t Requested = 0;
  for (size_t At = 0, Index = NextIndex; At < Size; At += PieceSize, ++Index) {
    for (; Requested < Size && NextIndex < Index + NumSlots;
         Requested += PieceSize, ++NextIndex) {
      if (Error Err = Context.check(
              CUDA_CALL(cuMemcpyDtoHAsync, getBuffer(NextIndex),
                        toDevicePointer(Device) + Requested,
                        std::min(PieceSize, Size - Requested), Stream)))
        return Err;
      if (Error Err = getLastUse(NextIndex).record(Stream))
        return Err;
    }
    if (Error Err = getLastUse(Index).synchronize())
      return Err;
    parallelCopy(advance(Host, At), getBuffer(Index),
                 std::min(PieceSize, Size - At),
                 Size < LargeCopySize ? StoresTy::Cached : StoresTy::Streaming);
  }
  return Error::success();
}

StagingPoolTy::LoanTy StagingPoolTy::tryAcquire(SizeClassTy &Class) {
  Expected<LoanTy> Ring =
      Class.Rings.acquire([&]() -> Expected<std::unique_ptr<StagingRingTy>> {
        Expected<std::unique_ptr<StagingRingTy>> Created =
            Class.NumRings++ < Class.MaxRings
                ? StagingRingTy::create(Device, Context, Class.SlotSize)
                : makeError("no staging memory is left");
        if (!Created)
          --Class.NumRings;
        return Created;
      });
  return llvm::expectedToOptional(std::move(Ring)).value_or(LoanTy());
}

StagingRingTy *StagingPoolTy::choose(size_t Size, std::array<LoanTy, 2> &Held) {
  for (int Index = Size >= LargeCopySize; Index >= 0; --Index) {
    if (!Held[Index])
      Held[Index] = tryAcquire(Classes[Index]);
    if (Held[Index])
      return Held[Index].get();
  }
  return nullptr;
}

} // namespace backhaul::nvptx
