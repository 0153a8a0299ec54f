//===- Call.h - One lane's request and reply --------------------*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_SERVER_CALL_H
#define BACKHAUL_REVERSE_OFFLOAD_SERVER_CALL_H

#include "reverse-offload/server/Caller.h"

#include <bit>

namespace backhaul::reverse {

/// One lane's column of a slot's cells.
struct ColumnTy {
  CellTy &operator[](size_t Row) const { return Top[Row * Stride]; }
  size_t getNumRows() const { return CellsPerSlot / Stride; }

  CellTy *Top;
  size_t Stride;
};

/// One lane's call, decoded from a column. The column is validated, since a
/// faulty kernel may have overwritten it. One object is reused for many calls,
/// so that small calls allocate nothing.
class CallTy {
public:
  /// Half a gigabyte of items, which only a mapper could come near.
  static constexpr uint64_t MaxItems = uint64_t{1} << 24;

  static CallHeaderTy readHeader(ColumnTy Column) {
    return std::bit_cast<CallHeaderTy>(Column[0]);
  }

  /// Copies the request out of \p Column, so that the reply can overwrite it.
  Error decode(ColumnTy Column, CallerTy &Caller);

  const CallHeaderTy &getHeader() const { return Header; }
  ArrayRef<ItemTy> getItems() const { return Items; }

  /// The bytes of an item that is ItemInline and ItemTo.
  const void *getInlineData(size_t Index) const {
    return advance(&Rows[Places[Index].RequestRow],
                   Items[Index].Begin % CellSize);
  }

  /// Puts the bytes of an item that is ItemInline and ItemFrom into the reply.
  void replyInline(size_t Index, const void *Data);

  /// Completes the reply, and returns the number of its rows.
  size_t finishReply();

private:
  struct PlaceTy {
    uint32_t RequestRow;
    uint32_t ReplyRow;
  };

  Error decodeItems();
  Error fetchItems(CallerTy &Caller);

  ColumnTy Column = {};
  CallHeaderTy Header = {};
  std::array<CellTy, CellsPerSlot> Rows;
  SmallVector<ItemTy, 0> Items;
  std::array<PlaceTy, MaxInlineItems> Places;
  uint32_t NumReplyRows = 0;
  uint64_t ReplyMask = 0;
};

Error makeDamagedRequestError(StringRef Detail);

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_CALL_H
