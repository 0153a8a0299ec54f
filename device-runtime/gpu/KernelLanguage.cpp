//===- KernelLanguage.cpp - The routines of <ompx.h> ----------------------===//

#include "device-runtime/gpu/Hardware.h"

namespace backhaul::device {

using hardware::WarpSize;

BACKHAUL_ENTRY int ompx_thread_id(int Axis) { return hardware::threadId(Axis); }
BACKHAUL_ENTRY int ompx_block_dim(int Axis) {
  return hardware::blockSize(Axis);
}
BACKHAUL_ENTRY int ompx_block_id(int Axis) { return hardware::blockId(Axis); }
BACKHAUL_ENTRY int ompx_grid_dim(int Axis) { return hardware::gridSize(Axis); }

// The barrier orders all memory accesses in the block, whatever is asked for.
BACKHAUL_ENTRY void ompx_sync_block(int) { hardware::barrier(); }
BACKHAUL_ENTRY void ompx_sync_block_acq_rel() { hardware::barrier(); }
BACKHAUL_ENTRY void ompx_sync_block_divergent(int) { hardware::barrier(); }

BACKHAUL_ENTRY uint64_t ompx_ballot_sync(uint64_t Mask, int Vote) {
  return hardware::ballot(Mask, Vote);
}

/// The warp is divided into groups of \p Width lanes. A lane whose source would
/// be outside its group keeps its own value.
template <typename T>
static BACKHAUL_INLINE T shuffleDown(uint64_t Mask, T Value, uint32_t Distance,
                                     uint32_t Width) {
  using namespace hardware;
  uint32_t Lane =
      (threadId(2) * blockSize(1) + threadId(1)) * blockSize() + threadId();
  Width = min(Width - 1, WarpSize - 1) + 1;
  if (Distance < Width - Lane % Width)
    Lane += Distance;
  uint32_t Words[sizeof(T) / sizeof(uint32_t)];
  __builtin_memcpy(Words, &Value, sizeof(T));
  for (uint32_t &Word : Words)
    Word = shuffle(Mask, Word, Lane);
  __builtin_memcpy(&Value, Words, sizeof(T));
  return Value;
}

#define BACKHAUL_DEFINE(Suffix, T)                                             \
  BACKHAUL_ENTRY T ompx_shfl_down_sync_##Suffix(                               \
      uint64_t Mask, T Value, unsigned Distance, int Width) {                  \
    return shuffleDown(Mask, Value, Distance, Width);                          \
  }
BACKHAUL_DEFINE(i, int)
BACKHAUL_DEFINE(f, float)
BACKHAUL_DEFINE(l, long)
BACKHAUL_DEFINE(d, double)
#undef BACKHAUL_DEFINE

} // namespace backhaul::device
