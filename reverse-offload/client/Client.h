//===- Client.h - The device's side of a call -------------------*- C++ -*-===//
//
// Header-only, since CUDA programs compile it in through <backhaul.h>. The
// steps are those at the top of Channel.h.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_CLIENT_CLIENT_H
#define BACKHAUL_REVERSE_OFFLOAD_CLIENT_CLIENT_H

#include "Copy.h"

namespace backhaul::reverse::client {

/// One lane's column of a slot's cells.
class ColumnTy {
public:
  BACKHAUL_DEVICE ColumnTy(SlotTy &Slot, const platform::WarpTy &Warp)
      : Top(Slot.Cells + Warp.rank()), Stride(Warp.size()) {}

  BACKHAUL_DEVICE CellTy &operator[](uint32_t Row) const {
    return Top[static_cast<uint64_t>(Row * Stride)];
  }
  /// Several rows, for one wait on the bus.
  BACKHAUL_DEVICE void readRows(uint32_t First, uint32_t Count,
                                RawTy<CellTy> (&Rows)[CellsInFlight]) const {
    copyCells(Rows, 1, reinterpret_cast<RawTy<CellTy> *>(&(*this)[First]),
              Stride, Count);
  }
  BACKHAUL_DEVICE bool hasRows(uint32_t Count) const {
    return Count * Stride <= CellsPerSlot;
  }

private:
  CellTy *Top;
  uint32_t Stride;
};

/// What a lane has to remember of its request.
struct SentTy {
  /// The items that have data in the reply, and the rows that all of it takes.
  uint64_t ReplyItems = 0;
  uint32_t NumReplyRows = 1;
  /// Whether the server has all that it needs in the cells.
  bool IsComplete = true;
};

BACKHAUL_DEVICE SentTy writeCall(ColumnTy Column, uint64_t Id, uint32_t Image,
                                 const ItemTy *Items, uint64_t NumItems) {
  SentTy Sent;
  uint32_t Row = 1;
  uint32_t Reserved = 1 + 2 * NumItems;
  if (NumItems > MaxInlineItems || !Column.hasRows(Reserved)) {
    Column[Row++] = {reinterpret_cast<uint64_t>(Items), NumItems};
    NumItems = ItemsElsewhere;
    Sent.IsComplete = false;
  } else {
#pragma unroll 1
    for (uint32_t Index = 0; Index < NumItems; ++Index) {
      ItemTy Item = Items[Index];
      uint32_t NumCells = 0;
      if ((Item.Type & (ItemTo | ItemFrom)) && Item.Size &&
          !(Item.Type & ItemAttach)) {
        NumCells = countCells(Item.Begin, Item.Size);
        if (Item.Size > MaxInlineSize || !Column.hasRows(Reserved + NumCells)) {
          NumCells = 0;
          Sent.IsComplete = false;
        }
      }
      Reserved += NumCells;
      Column[Row++] = {Item.Base, Item.Begin};
      Column[Row++] = {
          Item.Size,
          Item.Type | (NumCells ? uint64_t{ItemInline} : 0) |
              (platform::isOnChip(Item.Begin) ? uint64_t{ItemOnChip} : 0)};
      if (Item.Type & ItemTo)
        for (uint32_t Cell = 0; Cell < NumCells; ++Cell)
          Column[Row++] = CellPartTy(Item.Begin, Item.Size, Cell).load();
      if ((Item.Type & ItemFrom) && NumCells) {
        Sent.ReplyItems |= uint64_t{1} << Index;
        Sent.NumReplyRows += NumCells;
      }
    }
  }
  // A CallHeaderTy, as one store.
  Column[0] = {Id, Image | NumItems << 32 | uint64_t{Row} << 48};
  return Sent;
}

BACKHAUL_DEVICE void readReply(ColumnTy Column, const SentTy &Sent,
                               const ItemTy *Items) {
  RawTy<CellTy> Ahead[CellsInFlight];
  uint32_t Row = 0;
  auto NextCell = [&] {
    if (Row % CellsInFlight == 0)
      Column.readRows(Row, Sent.NumReplyRows - Row, Ahead);
    return Ahead[Row++ % CellsInFlight].Value;
  };
  uint64_t ToStore = NextCell().Low;
#pragma unroll 1
  for (uint64_t Left = Sent.ReplyItems; Left;
       Left >>= 1, ToStore >>= 1, ++Items) {
    if (!(Left & 1))
      continue;
    uint64_t Begin = Items->Begin;
    uint64_t Size = Items->Size;
#pragma unroll 1
    for (uint32_t Index = 0; Index < countCells(Begin, Size); ++Index) {
      CellTy Cell = NextCell();
      if (ToStore & 1)
        CellPartTy(Begin, Size, Index).store(Cell);
    }
  }
}

BACKHAUL_DEVICE void makeCopies(SlotTy &Slot, ControlTy &Control,
                                uint32_t NumCopies) {
#pragma unroll 1
  for (uint32_t Index = 0; Index < NumCopies; ++Index) {
    CopyTy Copy = Slot.Copies[Index];
    if (Copy.BulkJob && !platform::isOnChip(Copy.Destination) &&
        !platform::isOnChip(Copy.Source))
      shareCopy(Control.BulkJobs[Copy.BulkJob - 1], Copy);
    else
      copyBytes(Copy.Destination, Copy.Source, Copy.Size);
  }
}

/// Returns the upper half of the slot's AnswerTy, once that is about
/// \p Sequence and is no longer \p Known. Counts the polls that came too soon.
BACKHAUL_DEVICE uint32_t awaitAnswer(const SlotTy &Slot, uint32_t Sequence,
                                     uint32_t Known, uint32_t &Misses) {
  for (Misses = 0;; ++Misses) {
    uint64_t Answer = platform::loadFromHost(&Slot.Answer);
    if (static_cast<uint32_t>(Answer) == Sequence && Answer >> 32 != Known)
      return Answer >> 32;
    platform::relax(Misses);
  }
}
constexpr uint32_t NoStep = UINT32_MAX;

/// A poll takes as long as a quick host function and its doorbell together, so
/// one that comes too soon doubles the wait. The slot learns when to make the
/// first.
BACKHAUL_DEVICE uint32_t learnAnswerTime(uint32_t Cycles, uint32_t Misses) {
  constexpr uint32_t MaxCycles = 2400;
  constexpr uint32_t Later = 192;
  constexpr uint32_t Sooner = 4;
  if (Misses == 1)
    return Cycles < MaxCycles ? Cycles + Later : 0;
  return Cycles > Sooner ? Cycles - Sooner : 0;
}

BACKHAUL_DEVICE void serveSteps(const platform::WarpTy &Warp, SlotTy &Slot,
                                ControlTy &Control, uint32_t Sequence,
                                uint32_t &Misses) {
  for (uint32_t Step = NoStep;;) {
    if (Warp.rank() == 0)
      Step = awaitAnswer(Slot, Sequence, Step, Misses);
    Warp.sync();
    Step = Warp.broadcast(Step);
    if (!Step)
      return;
    if (Warp.rank() == (Step >> 16 & 0xff)) {
      makeCopies(Slot, Control, Step >> 24);
      platform::storeForHost(&Slot.StepDone, uint64_t{Step} << 32 | Sequence);
    }
    // The other lanes would slow the copy down by polling.
    Warp.sync();
  }
}

/// Returns the slot's index, and its last sequence number in \p Sequence.
BACKHAUL_DEVICE uint32_t lockSlot(WindowTy &Window, ControlTy &Control,
                                  uint32_t &Sequence) {
  uint32_t Index = platform::getWarpHint() % NumSlots;
  uint32_t Word = 0;
  for (uint32_t Tries = 1; (Word = platform::fetchOrAcquire(
                                &Control.Locks[Index].Word, SlotLocked)) &
                           SlotLocked;
       ++Tries) {
    Index = (Index + 1) % NumSlots;
    // Thousands of warps may be waiting, and must not crowd out the owners.
    platform::relax(8 * Tries);
  }
  Sequence = Word >> SequenceShift;
  if (uint32_t Misses = 0; Word & SlotPosted)
    awaitAnswer(Window.Slots[Index], Sequence, NoStep, Misses);
  return Index;
}

/// Any number of lanes may enter together, each with arguments of its own.
BACKHAUL_DEVICE void call(WindowTy &Window, ControlTy &Control, uint64_t Id,
                          uint32_t Image, const ItemTy *Items,
                          uint64_t NumItems, bool IsPost) {
  platform::WarpTy Warp;
  bool IsLeader = Warp.rank() == 0;
  uint32_t Index = 0;
  uint32_t Sequence = 0;
  if (IsLeader)
    Index = lockSlot(Window, Control, Sequence);
  Warp.sync();
  Index = Warp.broadcast(Index);
  Sequence = (Warp.broadcast(Sequence) + 1) & SequenceMask;

  ControlTy::LockTy &Lock = Control.Locks[Index];
  uint32_t AnswerTime = platform::loadRelaxed(&Lock.AnswerTime);
  SlotTy &Slot = Window.Slots[Index];
  ColumnTy Column(Slot, Warp);
  SentTy Sent = writeCall(Column, Id, Image, Items, NumItems);
  IsPost = Warp.all(IsPost);
  bool CanLeave = Warp.all(IsPost && Sent.IsComplete);
  Warp.sync();
  if (IsLeader) {
    Slot.Header = {Warp.size(), IsPost};
    platform::storeForHost(&Window.Doorbells[Index], Sequence);
  }

  if (!CanLeave) {
    uint32_t Misses = 0;
    platform::idle(AnswerTime);
    serveSteps(Warp, Slot, Control, Sequence, Misses);
    if (IsLeader)
      platform::storeRelaxed(&Lock.AnswerTime,
                             learnAnswerTime(AnswerTime, Misses));
  }
  if (Sent.ReplyItems)
    readReply(Column, Sent, Items);

  // The next owner must not write over a reply that is being read. No fence is
  // needed for that: each lane has used all that it read when it gets here.
  Warp.sync();
  if (IsLeader)
    platform::storeRelaxed(&Lock.Word,
                           Sequence << SequenceShift |
                               (CanLeave ? uint32_t{SlotPosted} : 0));
}

/// A call or post of <backhaul.h>: one private item, for a function of image 0.
BACKHAUL_DEVICE void callFunction(void *Window, void *Control, uint64_t Id,
                                  const void *Payload, uint64_t Size,
                                  bool IsPost) {
  auto Address = reinterpret_cast<uint64_t>(Payload);
  ItemTy Item = {Address, Address, Size,
                 ItemPrivate | ItemParameter | ItemTo |
                     (IsPost ? 0 : uint64_t{ItemFrom})};
  call(*static_cast<WindowTy *>(Window), *static_cast<ControlTy *>(Control), Id,
       /*Image=*/0, &Item, 1, IsPost);
}

} // namespace backhaul::reverse::client

#endif // BACKHAUL_REVERSE_OFFLOAD_CLIENT_CLIENT_H
