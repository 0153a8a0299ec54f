//===- Call.cpp - One lane's request and reply ----------------------------===//

#include "reverse-offload/server/Call.h"

#include <cstring>

namespace backhaul::reverse {

Error makeDamagedRequestError(StringRef Detail) {
  return makeError("a reverse-offload request is damaged ({0}); look for a "
                   "kernel that writes out of bounds",
                   Detail);
}

Error CallTy::decode(ColumnTy Source, CallerTy &Caller) {
  Column = Source;
  Header = readHeader(Column);
  if (Header.NumRows > Column.getNumRows())
    return makeDamagedRequestError("it is longer than its slot");
  for (size_t Row = 1; Row < Header.NumRows; ++Row)
    Rows[Row] = Column[Row];
  Items.clear();
  NumReplyRows = 1;
  ReplyMask = 0;
  return Header.NumItems == ItemsElsewhere ? fetchItems(Caller) : decodeItems();
}

Error CallTy::decodeItems() {
  if (Header.NumItems > MaxInlineItems)
    return makeDamagedRequestError("it has too many items");
  uint32_t Row = 1;
  for (size_t Index = 0; Index < Header.NumItems; ++Index) {
    if (Row + 2 > Header.NumRows)
      return makeDamagedRequestError("an item is missing");
    ItemTy Item = {Rows[Row].Low, Rows[Row].High, Rows[Row + 1].Low,
                   Rows[Row + 1].High};
    Items.push_back(Item);
    Row += 2;
    Places[Index] = {Row, NumReplyRows};
    if (!(Item.Type & ItemInline))
      continue;
    if (Item.Size > MaxInlineSize)
      return makeDamagedRequestError("an inline item is too large");
    uint32_t NumCells = countCells(Item.Begin, Item.Size);
    Row += Item.Type & ItemTo ? NumCells : 0;
    NumReplyRows += Item.Type & ItemFrom ? NumCells : 0;
  }
  if (Row != Header.NumRows || NumReplyRows > Column.getNumRows())
    return makeDamagedRequestError("its length does not match its items");
  return Error::success();
}

Error CallTy::fetchItems(CallerTy &Caller) {
  if (Header.NumRows != 2)
    return makeDamagedRequestError("its list of items is missing");
  if (Rows[1].High > MaxItems)
    return makeError("a reverse call has {0} items, but the limit is {1}; map "
                     "less in one call",
                     Rows[1].High, MaxItems);
  Items.resize_for_overwrite(Rows[1].High);
  if (Error Err = Caller.read(Items.data(), Rows[1].Low, Items.size_in_bytes()))
    return Err;
  if (Error Err = Caller.flush())
    return Err;
  for (ItemTy &Item : Items)
    Item.Type &= ~ItemInline;
  return Error::success();
}

void CallTy::replyInline(size_t Index, const void *Data) {
  const ItemTy &Item = Items[Index];
  CellTy Cells[MaxInlineSize / CellSize + 1];
  std::memcpy(advance(Cells, Item.Begin % CellSize), Data, Item.Size);
  for (uint32_t Cell = 0; Cell < countCells(Item.Begin, Item.Size); ++Cell)
    Column[Places[Index].ReplyRow + Cell] = Cells[Cell];
  ReplyMask |= uint64_t{1} << Index;
}

size_t CallTy::finishReply() {
  if (NumReplyRows == 1)
    return 0;
  Column[0] = {ReplyMask, 0};
  return NumReplyRows;
}

} // namespace backhaul::reverse
