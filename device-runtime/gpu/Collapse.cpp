//===- Collapse.cpp - Arithmetic for collapsed loops ----------------------===//

#include "device-runtime/gpu/Hardware.h"

namespace backhaul::device {

/// Loops whose last index is below this use 32-bit arithmetic.
static constexpr uint64_t SmallLoop = 0xffffffff;

/// The compiler may call this before it knows that the divisor is positive.
BACKHAUL_ENTRY uint64_t __backhaul_reciprocal(uint64_t Divisor) {
  return ~0U / max<uint32_t>(Divisor, 1);
}

/// Divides an index of a loop whose last index is \p Last. The divisor is a
/// product of the lengths of the inner loops. It may be far above \p Last if
/// the loop is one team's chunk.
BACKHAUL_ENTRY uint64_t __backhaul_divide(uint64_t Index, uint64_t Divisor,
                                          uint64_t Reciprocal, uint64_t Last) {
  if (__builtin_expect((Last | Divisor) >= SmallLoop, false))
    return Index / max<uint64_t>(Divisor, 1);
  // The reciprocal is too small by at most 1, so the quotient is too.
  uint32_t Quotient = uint64_t{static_cast<uint32_t>(Index)} *
                          static_cast<uint32_t>(Reciprocal) >>
                      32;
  return Quotient + (static_cast<uint32_t>(Index - Quotient * Divisor) >=
                     static_cast<uint32_t>(Divisor));
}

/// Permutes the indices of a nest whose innermost loop has \p RowLength
/// iterations. Neighbouring warps then take the same columns of eight rows, so
/// that a block finds in its cache what depends only on the column.
BACKHAUL_ENTRY uint64_t __backhaul_tile(uint64_t Index, uint64_t RowLength,
                                        uint64_t Last) {
  using hardware::WarpSize;
  constexpr uint32_t Height = 8;
  // A block of one thread must keep the order, and one warp would gain nothing.
  if (hardware::blockSize() <= WarpSize || Last >= SmallLoop ||
      RowLength < WarpSize || RowLength > (Last + 1) / Height)
    return Index;
  uint32_t Length = RowLength;
  uint32_t Offset = static_cast<uint32_t>(Index) % (Height * Length);
  uint32_t Band = Index - Offset;
  if (Last + 1 - Band < Height * Length)
    return Index;
  // The columns that fill no warp come last, one after another.
  bool IsInTile = Offset < Height * (Length - Length % WarpSize);
  uint32_t Row = (IsInTile ? Offset / WarpSize : Offset) % Height;
  uint32_t Column =
      IsInTile ? Offset / (Height * WarpSize) * WarpSize + Offset % WarpSize
               : Offset / Height;
  return Band + Row * Length + Column;
}

} // namespace backhaul::device
