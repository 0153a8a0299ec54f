//===- Copy.h - Copies made by device threads -------------------*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_CLIENT_COPY_H
#define BACKHAUL_REVERSE_OFFLOAD_CLIENT_COPY_H

#include "../protocol/Channel.h"
#include "Platform.h"

namespace backhaul::reverse::client {

/// The client's view of anybody's data, which it must not take for a type.
template <typename T> struct alignas(sizeof(T)) [[gnu::may_alias]] RawTy {
  T Value;
};

template <typename T> BACKHAUL_DEVICE RawTy<T> &at(uint64_t Address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return *reinterpret_cast<RawTy<T> *>(Address);
}

/// The bytes from First up to Last of the cell-sized block at an address.
struct CellPartTy {
  /// The part of the block \p Index, counted from that of \p Begin, that lies
  /// in the range.
  BACKHAUL_DEVICE CellPartTy(uint64_t Begin, uint64_t Size, uint64_t Index)
      : Block(Begin - Begin % CellSize + Index * CellSize),
        First(Index ? 0 : Begin % CellSize),
        Last(Begin + Size - Block < CellSize ? Begin + Size - Block
                                             : CellSize) {}

  BACKHAUL_DEVICE CellTy load() const {
    if (Last - First == CellSize)
      return at<CellTy>(Block).Value;
    CellTy Cell = {};
    if (isWords()) {
      auto Word = [this](uint32_t At) -> uint64_t {
        return has(At) ? at<uint32_t>(Block + At).Value : 0;
      };
      return {Word(0) | Word(4) << 32, Word(8) | Word(12) << 32};
    }
#pragma unroll 1
    for (uint32_t At = First; At < Last; ++At) {
      uint64_t Bits = uint64_t{at<uint8_t>(Block + At).Value} << At % 8 * 8;
      Cell = {Cell.Low | (At < 8 ? Bits : 0), Cell.High | (At < 8 ? 0 : Bits)};
    }
    return Cell;
  }

  BACKHAUL_DEVICE void store(CellTy Cell) const {
    auto BitsAt = [Cell](uint32_t At) {
      return (At < 8 ? Cell.Low : Cell.High) >> At % 8 * 8;
    };
    if (Last - First == CellSize) {
      at<CellTy>(Block).Value = Cell;
    } else if (isWords()) {
#pragma unroll
      for (uint32_t At = 0; At < CellSize; At += 4)
        if (has(At))
          at<uint32_t>(Block + At).Value = BitsAt(At);
    } else {
#pragma unroll 1
      for (uint32_t At = First; At < Last; ++At)
        at<uint8_t>(Block + At).Value = BitsAt(At);
    }
  }

  BACKHAUL_DEVICE bool isWords() const { return (First | Last) % 4 == 0; }
  BACKHAUL_DEVICE bool has(uint32_t At) const {
    return At >= First && At < Last;
  }

  uint64_t Block;
  uint32_t First;
  uint32_t Last;
};

/// A read from the host takes over a microsecond, so several go out at once.
constexpr uint32_t CellsInFlight = 8;

/// Copies the first \p Count cells, or Most if that is less. The recursion puts
/// all loads before the first store, and keeps the cells in registers.
template <uint32_t Most = CellsInFlight>
BACKHAUL_DEVICE void copyCells(RawTy<CellTy> *To, uint32_t ToStride,
                               const RawTy<CellTy> *From, uint32_t FromStride,
                               uint32_t Count) {
  if constexpr (Most > 0) {
    constexpr uint32_t Index = Most - 1;
    uint64_t Low = 0;
    uint64_t High = 0;
    if (Index < Count) {
      CellTy Cell = From[uint64_t{Index} * FromStride].Value;
      Low = Cell.Low;
      High = Cell.High;
    }
    copyCells<Most - 1>(To, ToStride, From, FromStride, Count);
    if (Index < Count)
      To[uint64_t{Index} * ToStride].Value = {Low, High};
  }
}

/// \p NumLanes threads, each with its own \p Lane, share the copy. The two
/// addresses are equal modulo CellSize.
BACKHAUL_DEVICE void copyBytes(uint64_t To, uint64_t From, uint64_t Size,
                               uint32_t Lane = 0, uint32_t NumLanes = 1) {
  uint32_t NumCells = countCells(To, Size);
  uint32_t FirstWhole = To % CellSize != 0;
  uint32_t EndWhole = (To % CellSize + Size) / CellSize;
  RawTy<CellTy> *ToCells = &at<CellTy>(To - To % CellSize);
  RawTy<CellTy> *FromCells = &at<CellTy>(From - From % CellSize);
#pragma unroll 1
  for (uint32_t Index = Lane; Index < NumCells;) {
    if (Index < FirstWhole || Index >= EndWhole) {
      CellPartTy(To, Size, Index).store(CellPartTy(From, Size, Index).load());
      Index += NumLanes;
      continue;
    }
    uint32_t Count = (EndWhole - Index + NumLanes - 1) / NumLanes;
    copyCells(ToCells + Index, NumLanes, FromCells + Index, NumLanes, Count);
    Index += NumLanes * (Count < CellsInFlight ? Count : CellsInFlight);
  }
}

BACKHAUL_DEVICE int32_t countChunks(uint64_t Size) {
  return static_cast<int32_t>((Size + BulkChunkSize - 1) / BulkChunkSize);
}

/// Copies the chunk that was claimed by counting Unclaimed down from \p Claim.
BACKHAUL_DEVICE void copyChunk(const CopyTy &Copy, int32_t Claim,
                               uint32_t Lane = 0, uint32_t NumLanes = 1) {
  uint64_t Offset =
      static_cast<uint64_t>(countChunks(Copy.Size) - Claim) * BulkChunkSize;
  uint64_t Left = Copy.Size - Offset;
  copyBytes(Copy.Destination + Offset, Copy.Source + Offset,
            Left < BulkChunkSize ? Left : BulkChunkSize, Lane, NumLanes);
}

/// Offers \p Copy to helper kernels, and does whatever they leave.
BACKHAUL_DEVICE void shareCopy(BulkJobTy &Job, const CopyTy &Copy) {
  constexpr uint32_t HelperPatienceNs = 10000;
  int32_t NumChunks = countChunks(Copy.Size);
  Job.Copy = Copy;
  platform::storeRelaxed(&Job.Unfinished, NumChunks);
  platform::storeRelease(&Job.Unclaimed, NumChunks);

  // One thread is so much slower than the helpers that its chunk would hold up
  // the job. It claims only while nobody else does.
  int32_t Seen = 0;
  for (int32_t Left = NumChunks; Left > 0;
       Left = static_cast<int32_t>(platform::loadAcquire(&Job.Unclaimed))) {
    if (platform::HasHelperKernels && Left != Seen) {
      Seen = Left;
      platform::sleep(HelperPatienceNs);
    } else if (int32_t Claim = platform::fetchDecrement(&Job.Unclaimed);
               Claim > 0) {
      copyChunk(Copy, Claim);
      platform::fetchDecrement(&Job.Unfinished);
      Seen = Left - 1;
    }
  }
  for (uint32_t Polls = 0; platform::loadAcquire(&Job.Unfinished); ++Polls)
    platform::relax(Polls);
}

} // namespace backhaul::reverse::client

#endif // BACKHAUL_REVERSE_OFFLOAD_CLIENT_COPY_H
