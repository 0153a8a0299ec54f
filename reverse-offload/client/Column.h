//===- Column.h - One lane's request and reply ------------------*- C++ -*-===//
//
// Writes a lane's request to its column of a slot, and reads the reply.
// CallHeaderTy in Channel.h describes the rows.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_CLIENT_COLUMN_H
#define BACKHAUL_REVERSE_OFFLOAD_CLIENT_COLUMN_H

#include "Copy.h"

namespace backhaul::reverse::client {

/// One lane's column of a slot's cells.
struct ColumnTy {
  BACKHAUL_DEVICE CellTy &operator[](uint32_t Row) const {
    return Top[static_cast<uint64_t>(Row * Stride)];
  }
  BACKHAUL_DEVICE bool hasRows(uint32_t Count) const {
    return Count * Stride <= CellsPerSlot;
  }

  CellTy *Top;
  uint32_t Stride;
};

/// What a lane has to remember of its request and its reply.
struct MessageTy {
  ColumnTy Column;
  const ItemTy *Items;
  /// Becomes ItemsElsewhere if the items do not fit in the column.
  uint64_t NumItems;
  /// A mask of the items that have data in the reply, and the reply's length.
  uint64_t ReplyItems = 0;
  uint32_t NumReplyRows = 1;
  uint32_t NumRequestRows = 1;
  /// Whether the server has all that it needs in the cells.
  bool IsComplete = true;

  // The remaining fields track progress while items are written or read.
  uint32_t ItemIndex;
  /// An upper bound on the rows of the request and of the reply, so far.
  uint32_t NumReservedRows;
  uint32_t NextReplyRow;
  /// The reply's rows before this one are in the cache.
  uint32_t NumPreloadedRows;
  /// The reply's first row: a mask of the items whose data is to be stored.
  uint64_t ItemsToStore;
};

BACKHAUL_DEVICE void writeHeader(const MessageTy &Message, uint64_t Id,
                                 uint32_t Image) {
  // A CallHeaderTy, as one store.
  Message.Column[0] = {Id, Image | Message.NumItems << 32 |
                               uint64_t{Message.NumRequestRows} << 48};
}

/// Writes the current item's two rows. Returns whether its data is to follow.
BACKHAUL_PHASE bool writeItem(MessageTy &Message) {
  ColumnTy Column = Message.Column;
  ItemTy Item = Message.Items[Message.ItemIndex];
  CellTy *Cell = &Column[Message.NumRequestRows];
  Message.NumRequestRows += 2;
  *Cell = {Item.Base, Item.Begin};
  uint32_t NumCells = 0;
  if ((Item.Type & (ItemTo | ItemFrom)) && Item.Size &&
      !(Item.Type & ItemAttach)) {
    NumCells = countCells(Item.Begin, Item.Size);
    if (Item.Size > MaxInlineSize ||
        !Column.hasRows(Message.NumReservedRows + NumCells)) {
      NumCells = 0;
      Message.IsComplete = false;
    }
  }
  Cell[Column.Stride] = {
      Item.Size,
      Item.Type | (NumCells ? uint64_t{ItemInline} : 0) |
          (platform::isOnChip(Item.Begin) ? uint64_t{ItemOnChip} : 0)};
  if (!NumCells)
    return false;
  Message.NumReservedRows += NumCells;
  if (Item.Type & ItemFrom) {
    Message.ReplyItems |= uint64_t{1} << Message.ItemIndex;
    Message.NumReplyRows += NumCells;
  }
  return Item.Type & ItemTo;
}

BACKHAUL_PHASE void writeItemData(MessageTy &Message) {
  const ItemTy &Item = Message.Items[Message.ItemIndex];
  CellPartTy Part(Item.Begin, Item.Size);
  uint32_t Stride = Message.Column.Stride;
  CellTy *Cell = &Message.Column[Message.NumRequestRows];
  Message.NumRequestRows += Part.countCellsLeft();
#pragma unroll 1
  for (; !Part.isPastEnd(); Part.advance(), Cell += Stride)
    Part.loadInto(*Cell);
}

BACKHAUL_DEVICE void writeItems(MessageTy &Message) {
  Message.NumReservedRows = 1 + 2 * Message.NumItems;
  if (Message.NumItems > MaxInlineItems ||
      !Message.Column.hasRows(Message.NumReservedRows)) {
    Message.Column[Message.NumRequestRows++] = {
        reinterpret_cast<uint64_t>(Message.Items), Message.NumItems};
    Message.NumItems = ItemsElsewhere;
    Message.IsComplete = false;
    return;
  }
#pragma unroll 1
  for (Message.ItemIndex = 0; Message.ItemIndex < Message.NumItems;
       ++Message.ItemIndex)
    if (writeItem(Message))
      writeItemData(Message);
}

/// Loads further rows of the reply into the cache, all in one bus round trip.
BACKHAUL_PHASE void preloadReply(MessageTy &Message) {
  constexpr uint32_t NumLoads = 4;
  // A single lane's rows are adjacent, so two of them share a cache sector.
  uint32_t Shift = Message.Column.Stride == 1;
  uint32_t First = Message.NumPreloadedRows;
  Message.NumPreloadedRows = First + (NumLoads << Shift);
  preload<NumLoads>(reinterpret_cast<uint64_t>(&Message.Column[First]),
                    Message.Column.Stride * CellSize << Shift,
                    (Message.NumReplyRows - First + Shift) >> Shift);
}

/// Skips to the next item that has data in the reply. Returns its number of
/// rows.
BACKHAUL_DEVICE uint32_t findReplyItem(MessageTy &Message) {
#pragma unroll 1
  for (; !(Message.ReplyItems & 1); Message.ReplyItems >>= 1) {
    ++Message.Items;
    Message.ItemsToStore >>= 1;
  }
  return countCells(Message.Items->Begin, Message.Items->Size);
}

BACKHAUL_PHASE void readItemData(MessageTy &Message) {
  CellPartTy Part(Message.Items->Begin, Message.Items->Size);
  uint32_t Stride = Message.Column.Stride;
  const CellTy *Cell = &Message.Column[Message.NextReplyRow];
  Message.NextReplyRow += Part.countCellsLeft();
  Message.ReplyItems &= ~uint64_t{1};
  if (!(Message.ItemsToStore & 1))
    return;
#pragma unroll 1
  for (; !Part.isPastEnd(); Part.advance(), Cell += Stride)
    Part.store(*Cell);
}

BACKHAUL_DEVICE void readReply(MessageTy &Message) {
  Message.NumPreloadedRows = 0;
  Message.NextReplyRow = 1;
  preloadReply(Message);
  Message.ItemsToStore = Message.Column[0].Low;
#pragma unroll 1
  while (Message.ReplyItems)
    if (Message.NextReplyRow + findReplyItem(Message) >
        Message.NumPreloadedRows)
      preloadReply(Message);
    else
      readItemData(Message);
}

} // namespace backhaul::reverse::client

#endif // BACKHAUL_REVERSE_OFFLOAD_CLIENT_COLUMN_H
