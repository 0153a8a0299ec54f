//===- Caller.cpp - Copies made by a waiting lane -------------------------===//

#include "reverse-offload/server/Caller.h"

#include "common/support/ParallelCopy.h"

#include "llvm/ADT/ScopeExit.h"

#include <bit>

namespace backhaul::reverse {

/// Below this, a helper kernel would come too late to matter.
static constexpr size_t MinBulkSize = 2 * ExchangeSize;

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
    // While others have all the bulk buffers, the slot's own has to do.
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
  if (Error Err = beginStep(Queued))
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
  BulkJobs.callForHelp();
  if (Error Err = flush())
    return Err;

  // The device works on one piece while the host empties the piece before or
  // fills the one after.
  std::optional<TransferTy> InFlight;
  for (unsigned Turn = 0; Transfer.Size; ++Turn) {
    TransferTy Piece = Transfer.takeFront(SharedMemoryTy::BulkPieceSize);
    Piece.Buffer = Transport.getView().BulkBuffers[Job][Turn % 2].Bytes +
                   Piece.Device % CellSize;
    if (Error Err = fillBuffer(Piece))
      return Err;
    if (Error Err = InFlight ? endStep() : Error::success())
      return Err;
    BulkJobs.callForHelp();
    if (Error Err = beginStep(Piece, Job + 1))
      return Err;
    if (Error Err = InFlight ? emptyBuffer(*InFlight) : Error::success())
      return Err;
    InFlight = Piece;
  }
  if (Error Err = endStep())
    return Err;
  return InFlight ? emptyBuffer(*InFlight) : Error::success();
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

Error SlotCallerTy::beginStep(ArrayRef<TransferTy> Transfers,
                              unsigned BulkJob) {
  for (auto [Index, Transfer] : llvm::enumerate(Transfers)) {
    uintptr_t Buffer = toAddress(Transport.toDevice(Transfer.Buffer));
    Slot.Copies[Index] = {Transfer.IsRead ? Buffer : Transfer.Device,
                          Transfer.IsRead ? Transfer.Device : Buffer,
                          Transfer.Size, BulkJob};
  }
  if (Error Err =
          Transport.push(Slot.Copies, Transfers.size() * sizeof(CopyTy)))
    return Err;
  Last.Step = Last.Step % UINT16_MAX + 1;
  Last.NumCopies = Transfers.size();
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
