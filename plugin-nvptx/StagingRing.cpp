//===- StagingRing.cpp - Large copies of pageable memory ------------------===//

#include "plugin-nvptx/StagingRing.h"

#include "common/ParallelCopy.h"
#include "plugin-nvptx/CUDAStream.h"

namespace backhaul::nvptx {

/// Small pieces start the overlap sooner; large ones need fewer driver calls.
static size_t choosePieceSize(size_t Size) {
  return std::clamp<size_t>(
      llvm::alignTo(Size / StagingRingTy::NumSlots, 4 * KiB), 256 * KiB,
      StagingRingTy::SlotSize);
}

Expected<std::unique_ptr<StagingRingTy>>
StagingRingTy::create(GenericDeviceTy &Device, ContextTy &Context) {
  std::unique_ptr<StagingRingTy> Ring(new StagingRingTy(Context));
  if (Error Err = Device.allocate(NumSlots * SlotSize, MemoryKindTy::Host)
                      .moveInto(Ring->Buffers))
    return Err;
  for (EventLoanTy &Event : Ring->LastUses)
    if (Error Err = Device.acquireEvent().moveInto(Event))
      return Err;
  return Ring;
}

Error StagingRingTy::markUse(size_t Turn, CUstream Stream) {
  return static_cast<CUDAEventTy &>(*LastUses[Turn % NumSlots]).record(Stream);
}

Error StagingRingTy::awaitLastUse(size_t Turn) {
  return LastUses[Turn % NumSlots]->synchronize();
}

Error StagingRingTy::upload(CUstream Stream, void *Device, const void *Host,
                            size_t Size) {
  size_t PieceSize = choosePieceSize(Size);
  for (size_t At = 0; At < Size; At += PieceSize, ++NextTurn) {
    size_t Length = std::min(PieceSize, Size - At);
    if (Error Err = awaitLastUse(NextTurn))
      return Err;
    parallelCopy(getBuffer(NextTurn), advance(Host, At), Length);
    if (Error Err = Context.check(
            CUDA_CALL(cuMemcpyHtoDAsync, toDevicePointer(Device) + At,
                      getBuffer(NextTurn), Length, Stream)))
      return Err;
    if (Error Err = markUse(NextTurn, Stream))
      return Err;
  }
  return Error::success();
}

// Earlier uploads from the slots need no wait: they are ahead in the stream.
Error StagingRingTy::download(CUstream Stream, void *Host, const void *Device,
                              size_t Size) {
  size_t PieceSize = choosePieceSize(Size);
  size_t Requested = 0;
  for (size_t At = 0, Turn = NextTurn; At < Size; At += PieceSize, ++Turn) {
    for (; Requested < Size && NextTurn < Turn + NumSlots;
         Requested += PieceSize, ++NextTurn) {
      if (Error Err = Context.check(
              CUDA_CALL(cuMemcpyDtoHAsync, getBuffer(NextTurn),
                        toDevicePointer(Device) + Requested,
                        std::min(PieceSize, Size - Requested), Stream)))
        return Err;
      if (Error Err = markUse(NextTurn, Stream))
        return Err;
    }
    if (Error Err = awaitLastUse(Turn))
      return Err;
    parallelCopy(advance(Host, At), getBuffer(Turn),
                 std::min(PieceSize, Size - At));
  }
  return Error::success();
}

StagingPoolTy::LoanTy StagingPoolTy::tryAcquire(ContextTy &Context) {
  Expected<LoanTy> Ring =
      Rings.acquire([&]() -> Expected<std::unique_ptr<StagingRingTy>> {
        if (NumRings.load() >= MaxRings || NumRings++ >= MaxRings)
          return makeError("no staging memory is left");
        return StagingRingTy::create(Device, Context);
      });
  return llvm::expectedToOptional(std::move(Ring)).value_or(LoanTy());
}

} // namespace backhaul::nvptx
