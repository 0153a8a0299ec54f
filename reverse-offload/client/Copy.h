//===- Copy.h - Copies made by device threads -------------------*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_CLIENT_COPY_H
#define BACKHAUL_REVERSE_OFFLOAD_CLIENT_COPY_H

#include "../protocol/Channel.h"
#include "Platform.h"

namespace backhaul::reverse::client {

/// Gives access to user data of any type without breaking the aliasing rules.
template <typename T> struct alignas(sizeof(T)) [[gnu::may_alias]] RawTy {
  T Value;
};

template <typename T> BACKHAUL_DEVICE RawTy<T> &at(uint64_t Address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return *reinterpret_cast<RawTy<T> *>(Address);
}

/// Iterates over the aligned, cell-sized blocks that a short range touches. In
/// the current block, the range covers the bytes from First up to End or the
/// block's end, whichever comes first.
class CellPartTy {
public:
  BACKHAUL_DEVICE CellPartTy(uint64_t Begin, uint32_t Size)
      : Block(Begin - Begin % CellSize), First(Begin % CellSize),
        End(static_cast<int32_t>(First + Size)) {}

  BACKHAUL_DEVICE bool isPastEnd() const { return End <= 0; }
  BACKHAUL_DEVICE uint32_t countCellsLeft() const { return countCells(0, End); }
  BACKHAUL_DEVICE void advance() {
    Block += CellSize;
    First = 0;
    End -= CellSize;
  }

  /// Bytes of \p Cell outside the range are left unspecified.
  BACKHAUL_DEVICE void loadInto(CellTy &Cell) const {
    auto Word = [this](uint32_t At) -> uint64_t {
      return has(At) ? at<uint32_t>(Block + At).Value : 0;
    };
    if (isWhole()) {
      Cell = at<CellTy>(Block).Value;
    } else if (isWords()) {
      Cell = {Word(0) | Word(4) << 32, Word(8) | Word(12) << 32};
    } else {
#pragma unroll 1
      for (uint32_t At = First; At < getLast(); ++At)
        reinterpret_cast<uint8_t *>(&Cell)[At] = at<uint8_t>(Block + At).Value;
    }
  }

  BACKHAUL_DEVICE void store(CellTy Cell) const {
    auto BitsAt = [Cell](uint32_t At) {
      return (At < 8 ? Cell.Low : Cell.High) >> At % 8 * 8;
    };
    if (isWhole()) {
      at<CellTy>(Block).Value = Cell;
    } else if (isWords()) {
#pragma unroll
      for (uint32_t At = 0; At < CellSize; At += 4)
        if (has(At))
          at<uint32_t>(Block + At).Value = BitsAt(At);
    } else {
#pragma unroll 1
      for (uint32_t At = First; At < getLast(); ++At)
        at<uint8_t>(Block + At).Value = BitsAt(At);
    }
  }

private:
  BACKHAUL_DEVICE uint32_t getLast() const {
    return static_cast<uint32_t>(End) < CellSize ? End : CellSize;
  }
  BACKHAUL_DEVICE bool isWhole() const { return getLast() - First == CellSize; }
  BACKHAUL_DEVICE bool isWords() const { return (First | getLast()) % 4 == 0; }
  BACKHAUL_DEVICE bool has(uint32_t At) const {
    return At >= First && At < getLast();
  }

  uint64_t Block;
  uint32_t First;
  int32_t End;
};

/// Brings \p Count addresses, but at most Most, into the cache by loading one
/// byte from each, which takes a register per load. A read from the host takes
/// over a microsecond, so many have to be in flight at once.
template <uint32_t Most>
BACKHAUL_DEVICE void preload(uint64_t Address, uint32_t Step, uint32_t Count) {
  uint32_t Bytes[Most];
#pragma unroll
  for (uint32_t Index = 0; Index < Most; ++Index, Address += Step)
    Bytes[Index] = platform::loadIntoCache(Address, Index < Count);
  CellTy Sink;
#pragma unroll
  for (uint32_t Index = 0; Index < Most; Index += 4)
    platform::discard(&Sink, Bytes + Index);
}

/// Copies the first \p Count cells, or Most if that is less. The recursion puts
/// all loads before the first store, and keeps the cells in registers.
template <uint32_t Most>
BACKHAUL_DEVICE void copyCells(uint64_t To, uint64_t From, uint32_t Step,
                               uint32_t Count = Most) {
  if constexpr (Most > 0) {
    constexpr uint64_t Index = Most - 1;
    uint64_t Low = 0;
    uint64_t High = 0;
    if (Index < Count) {
      CellTy Cell = at<CellTy>(From + Index * Step).Value;
      Low = Cell.Low;
      High = Cell.High;
    }
    copyCells<Most - 1>(To, From, Step, Count);
    if (Index < Count)
      at<CellTy>(To + Index * Step).Value = {Low, High};
  }
}

/// A copy of at most a few megabytes. Its two addresses are equal modulo
/// CellSize.
struct RangeTy {
  /// The number of bytes before the first whole cell.
  BACKHAUL_DEVICE uint32_t getHeadSize() const {
    uint32_t ToBoundary = (CellSize - To % CellSize) % CellSize;
    return ToBoundary < Size ? ToBoundary : Size;
  }

  BACKHAUL_DEVICE RangeTy getWholeCells() const {
    uint32_t Head = getHeadSize();
    return {To + Head, From + Head, (Size - Head) / CellSize * CellSize};
  }

  BACKHAUL_DEVICE void dropFront(uint32_t NumBytes) {
    To += NumBytes;
    From += NumBytes;
    Size -= NumBytes;
  }

  uint64_t To;
  uint64_t From;
  uint32_t Size;
};

/// Copies the bytes before and after the range's whole cells.
BACKHAUL_DEVICE void copyEdges(RangeTy Range) {
  uint32_t Head = Range.getHeadSize();
  uint32_t Middle = Range.getWholeCells().Size;
#pragma unroll 1
  for (uint32_t Index = 0; Index < Range.Size - Middle; ++Index) {
    uint32_t Offset = Index < Head ? Index : Index + Middle;
    at<uint8_t>(Range.To + Offset).Value =
        at<uint8_t>(Range.From + Offset).Value;
  }
}

/// A thread that copies through registers preloads this many bytes at a time.
constexpr uint32_t PreloadSize = 12 * platform::CacheSectorSize;

BACKHAUL_PHASE void preloadSource(const RangeTy &Range) {
  constexpr uint32_t Sector = platform::CacheSectorSize;
  preload<PreloadSize / Sector>(Range.From, Sector,
                                (Range.Size + Sector - 1) / Sector);
}

/// Copies the preloaded bytes, and removes them from the front of \p Range.
BACKHAUL_PHASE void copyPreloaded(RangeTy &Range) {
  constexpr uint32_t NumCells = 2;
  RangeTy Left = Range;
  Left.Size = Left.Size < PreloadSize ? Left.Size : PreloadSize;
  Range.dropFront(Left.Size);
#pragma unroll 1
  for (; Left.Size >= NumCells * CellSize; Left.dropFront(NumCells * CellSize))
    copyCells<NumCells>(Left.To, Left.From, CellSize);
  copyCells<NumCells - 1>(Left.To, Left.From, CellSize, Left.Size / CellSize);
}

/// Copies whole cells with one thread, and leaves \p Range empty.
BACKHAUL_DEVICE void copyThroughRegisters(RangeTy &Range) {
#pragma unroll 1
  while (Range.Size) {
    preloadSource(Range);
    copyPreloaded(Range);
  }
}

} // namespace backhaul::reverse::client

#endif // BACKHAUL_REVERSE_OFFLOAD_CLIENT_COPY_H
