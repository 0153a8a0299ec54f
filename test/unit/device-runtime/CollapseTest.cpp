//===- CollapseTest.cpp - Arithmetic for collapsed loops ------------------===//

#include "test/unit/device-runtime/Harness.h"

// NOLINTNEXTLINE(bugprone-suspicious-include)
#include "device-runtime/gpu/Collapse.cpp"

#include <numeric>

namespace backhaul::device {
namespace {

RC_GTEST_PROP(Collapse, TheDivisionIsExact, ()) {
  auto PickLimit = [] { return pick(0, 3) ? uint64_t{1} << 32 : INT64_MAX; };
  for (int Round = 0; Round < 20; ++Round) {
    // The divisor exceeds the last index in a team's chunk of a larger nest.
    uint64_t Last = pickExtreme(0, PickLimit());
    uint64_t Divisor = pickExtreme(1, PickLimit());
    uint64_t Any = pickExtreme(0, Last), Multiple = Any - Any % Divisor;
    for (uint64_t Index : {Any, Last, Multiple, Multiple - (Multiple != 0)})
      RC_ASSERT(__backhaul_divide(Index, Divisor,
                                  __backhaul_reciprocal(Divisor),
                                  Last) == Index / Divisor);
  }
}

/// Returns where a block of \p BlockSize threads moves each of \p Count
/// indices.
std::vector<uint64_t> tileAll(uint64_t Count, uint64_t RowLength,
                              uint32_t BlockSize) {
  std::vector<uint64_t> Tiled;
  auto Kernel = [&] {
    for (uint64_t Index = 0; !hardware::threadId() && Index < Count; ++Index)
      Tiled.push_back(__backhaul_tile(Index, RowLength, Count - 1));
  };
  RC_ASSERT(simulator::launch({1, BlockSize}, Kernel) == "");
  return Tiled;
}

RC_GTEST_PROP(Collapse, TheTilingIsAPermutation, ()) {
  uint64_t RowLength = pick(1, 140), Count = RowLength * pick(1, 26);
  std::vector<uint64_t> InOrder(Count);
  std::iota(InOrder.begin(), InOrder.end(), 0);
  RC_ASSERT(tileAll(Count, RowLength, 1) == InOrder);

  std::vector<uint64_t> Tiled = tileAll(Count, RowLength, 64);
  // The second warp takes the first warp's columns, in the next row.
  if (RowLength >= hardware::WarpSize && Count >= 8 * RowLength)
    RC_ASSERT(Tiled[hardware::WarpSize] == RowLength);
  std::ranges::sort(Tiled);
  RC_ASSERT(Tiled == InOrder);
}

} // namespace
} // namespace backhaul::device
