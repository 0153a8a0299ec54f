//===- Caller.cpp - Copies made by a waiting lane -------------------------===//

#include "reverse-offload/server/Caller.h"

#include "common/support/ParallelCopy.h"

#include "llvm/ADT/ScopeExit.h"

#include <bit>

namespace backhaul::reverse {

static std::atomic_ref<uint64_t> asWord(AnswerTy &Answer) {
  return std::atomic_ref(reinterpret_cast<uint64_t &>(Answer));
}

SlotCallerTy::TransferTy SlotCallerTy::TransferTy::takeFront(size_t Room) {
  TransferTy Front = *this;
  Front.Size = std::min(Size, Room - Device % CellSize);
  Host = advance(Host, Front.Size);
  Device += Front.Size;
  Size -= Front.Size;
  return Front;
}

Error SlotCallerTy::transfer(TransferTy Transfer) {
  while (Transfer.Size) {
    // While all bulk jobs are in use, copy through the slot's exchange buffer.
    if (std::optional<unsigned> Job =
            Transfer.Size >= MinBulkSize ? BulkJobs.tryAcquire() : std::nullopt)
      return transferBulk(Transfer, *Job);
    if (ExchangeUsed == ExchangeSize || Queued.size() == MaxCopiesPerStep)
      if (Error Err = exchangeQueued())
        return Err;
    TransferTy Piece = Transfer.takeFront(ExchangeSize - ExchangeUsed);
    Piece.Buffer = Slot.Exchange + ExchangeUsed + Piece.Device % CellSize;
    ExchangeUsed += size_t{countCells(Piece.Device, Piece.Size)} * CellSize;
    if (Error Err = fillBuffer(Piece))
      return Err;
    Queued.push_back(Piece);
  }
  return Error::success();
}

Error SlotCallerTy::exchangeQueued() {
  SmallVector<CopyTy, MaxCopiesPerStep> Copies;
  for (const TransferTy &Transfer : Queued)
    Copies.push_back(describe(Transfer));
  if (Error Err = beginStep(Copies))
    return Err;
  if (Error Err = endStep())
    return Err;
  for (const TransferTy &Transfer : Queued)
    if (Error Err = emptyBuffer(Transfer))
      return Err;
  Queued.clear();
  ExchangeUsed = 0;
  return Error::success();
}

Error SlotCallerTy::transferBulk(TransferTy Transfer, unsigned Job) {
  auto Release = llvm::make_scope_exit([&] { BulkJobs.release(Job); });
  if (Error Err = flush())
    return Err;

  // An engine that timed out is tried again as soon as it is idle. One that has
  // refused this transfer would refuse again.
  CopyEngineTy &Engine = BulkJobs.getEngine(Job);
  for (bool IsRefused = false; Transfer.Size;) {
    if (Engine.isIdle()) {
      IsRefused = Transfer.IsRead &&
                  !Engine.canDownload(Transfer.Device, Transfer.Size);
      if (!IsRefused) {
        if (Transfer.IsRead)
          readByEngine(Transfer, Engine);
        else if (Error Err = writeByEngine(Transfer, Engine, Job))
          return Err;
        IsRefused = Engine.hasRefused();
      }
    }
    if (Error Err = transferByLane(
            Transfer, Job, [&] { return !IsRefused && Engine.isIdle(); }))
      return Err;
  }
  return Error::success();
}

// The engine fills one buffer while the host empties the previous one.
void SlotCallerTy::readByEngine(TransferTy &Transfer, CopyEngineTy &Engine) {
  TransferTy Unstarted = Transfer;
  auto Begin = [&](unsigned Index) {
    TransferTy Piece = Unstarted.takeFront(SharedMemoryTy::BulkPieceSize);
    Piece.Buffer = Engine.getHostBuffer(Index) + Piece.Device % CellSize;
    Engine.beginDownload(Piece.Buffer, Piece.Device, Piece.Size);
    return Piece;
  };
  TransferTy InFlight = Begin(0);
  for (unsigned Index = 1; Transfer.Size && Engine.await(); ++Index) {
    TransferTy Arrived = InFlight;
    Transfer = Unstarted;
    if (Unstarted.Size)
      InFlight = Begin(Index);
    parallelCopy(Arrived.Host, Arrived.Buffer, Arrived.Size);
  }
}

// An engine copy that timed out still happens later, and in the program's
// memory it could overwrite newer data. So the engine only copies each piece to
// a staging buffer on the device, and the lane moves it on from there. The
// host, the engine and the lane work on three pieces at once.
Error SlotCallerTy::writeByEngine(TransferTy &Transfer, CopyEngineTy &Engine,
                                  unsigned Job) {
  BulkJobs.callForHelp();
  TransferTy Unstarted = Transfer;
  std::optional<CopyTy> Uploading;
  bool IsLaneBusy = false;
  for (unsigned Index = 0; Transfer.Size; ++Index) {
    TransferTy AfterUploading = Unstarted;
    TransferTy Piece = Unstarted.takeFront(SharedMemoryTy::BulkPieceSize);
    size_t Skew = Piece.Device % CellSize;
    Piece.Buffer = Engine.getHostBuffer(Index % 2) + Skew;
    parallelCopy(Piece.Buffer, Piece.Host, Piece.Size, StoresTy::Streaming);

    if (Uploading && !Engine.await())
      break;
    // Ending the lane's step frees the device buffer that the new piece needs.
    if (Error Err = IsLaneBusy ? endStep() : Error::success())
      return Err;
    if (Uploading) {
      BulkJobs.callForHelp();
      if (Error Err = beginStep(*Uploading))
        return Err;
      IsLaneBusy = true;
      Transfer = AfterUploading;
    }
    if (Piece.Size) {
      Uploading = {Piece.Device, Engine.getDeviceBuffer(Index) + Skew,
                   Piece.Size, Job + 1};
      Engine.beginUpload(Uploading->Source, Piece.Buffer, Piece.Size);
    }
  }
  return IsLaneBusy ? endStep() : Error::success();
}

// The device copies one piece while the host empties the previous piece or
// fills the next.
Error SlotCallerTy::transferByLane(TransferTy &Transfer, unsigned Job,
                                   function_ref<bool()> ShouldPause) {
  std::optional<TransferTy> InFlight;
  for (unsigned Index = 0; Transfer.Size && !(InFlight && ShouldPause());
       ++Index) {
    BulkJobs.callForHelp();
    TransferTy Piece = Transfer.takeFront(SharedMemoryTy::BulkPieceSize);
    Piece.Buffer = Transport.getView().LaneBuffers[Job][Index % 2].Bytes +
                   Piece.Device % CellSize;
    if (Error Err = fillBuffer(Piece))
      return Err;
    if (Error Err = InFlight ? endStep() : Error::success())
      return Err;
    if (Error Err = beginStep(describe(Piece, Job + 1)))
      return Err;
    if (Error Err = InFlight ? emptyBuffer(*InFlight) : Error::success())
      return Err;
    InFlight = Piece;
  }
  if (!InFlight)
    return Error::success();
  if (Error Err = endStep())
    return Err;
  return emptyBuffer(*InFlight);
}

Error SlotCallerTy::fillBuffer(const TransferTy &Transfer) {
  if (Transfer.IsRead)
    return Error::success();
  parallelCopy(Transfer.Buffer, Transfer.Host, Transfer.Size,
               Transfer.Size > ExchangeSize ? StoresTy::Streaming
                                            : StoresTy::Cached);
  return Transport.push(Transfer.Buffer, Transfer.Size);
}

Error SlotCallerTy::emptyBuffer(const TransferTy &Transfer) {
  if (!Transfer.IsRead)
    return Error::success();
  if (Error Err = Transport.pull(Transfer.Buffer, Transfer.Size))
    return Err;
  parallelCopy(Transfer.Host, Transfer.Buffer, Transfer.Size);
  return Error::success();
}

CopyTy SlotCallerTy::describe(const TransferTy &Transfer,
                              unsigned BulkJob) const {
  uintptr_t Buffer = toAddress(Transport.toDevice(Transfer.Buffer));
  return {Transfer.IsRead ? Buffer : Transfer.Device,
          Transfer.IsRead ? Transfer.Device : Buffer, Transfer.Size, BulkJob};
}

Error SlotCallerTy::beginStep(ArrayRef<CopyTy> Copies) {
  llvm::copy(Copies, Slot.Copies);
  if (Error Err = Transport.push(Slot.Copies, Copies.size() * sizeof(CopyTy)))
    return Err;
  Last.Step = Last.Step % UINT16_MAX + 1;
  Last.NumCopies = Copies.size();
  return publish(Last);
}

Error SlotCallerTy::endStep() {
  return pollUntilDone([this]() -> Expected<bool> {
    if (Error Err = Transport.pull(&Slot.StepDone, sizeof(AnswerTy)))
      return Err;
    return asWord(Slot.StepDone).load(std::memory_order_acquire) ==
           std::bit_cast<uint64_t>(Last);
  });
}

Error SlotCallerTy::publish(AnswerTy Answer) {
  asWord(Slot.Answer)
      .store(std::bit_cast<uint64_t>(Answer), std::memory_order_release);
  return Transport.push(&Slot.Answer, sizeof(AnswerTy));
}

Error SlotCallerTy::answer() { return publish({Last.Sequence, 0, 0, 0}); }

} // namespace backhaul::reverse
