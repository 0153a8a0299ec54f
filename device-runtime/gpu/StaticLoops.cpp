//===- StaticLoops.cpp - Loops that are divided in advance ----------------===//

#include "device-runtime/gpu/Partition.h"
#include "device-runtime/gpu/State.h"

namespace backhaul::device {

/// Narrows [Lower, Upper] to the first chunk of member \p Rank of \p Size, and
/// sets \p Stride to the distance to its next chunk. Clang's loops have the
/// step 1, and \p Upper is below the largest T.
template <typename T, typename SignedTy, typename UnsignedTy>
static BACKHAUL_INLINE void
divideLoop(uint32_t Schedule, int32_t &IsLast, T &Lower, T &Upper,
           SignedTy &Stride, SignedTy Chunk, UnsignedTy Rank, UnsignedTy Size) {
  UnsignedTy Count = Upper < Lower ? 0 : UnsignedTy(Upper) - Lower + 1;
  RangeTy<UnsignedTy> First = {Count, 0};
  Stride = Count;
  IsLast = false;
  Schedule = withoutModifiers(Schedule);
  if (Schedule == ClangStatic || Schedule == ClangDistribute) {
    First = getBlock(Count, Rank, Size);
    IsLast = First.Length && First.Begin + First.Length == Count;
  } else if (Count) {
    UnsignedTy Length = max<SignedTy>(Chunk, 1);
    UnsignedTy LastChunk = (Count - 1) / Length;
    // Multiply only where the product is known to be an iteration.
    if (Rank <= LastChunk)
      First = {Rank * Length, min(Length, Count - Rank * Length)};
    if (Size <= LastChunk)
      Stride = Size * Length;
    IsLast = LastChunk % Size == Rank;
  }
  Lower += First.Begin;
  Upper = Lower + First.Length - 1;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BACKHAUL_DEFINE(Suffix, T, SignedTy, UnsignedTy)                       \
  BACKHAUL_ENTRY void __kmpc_for_static_init_##Suffix(                         \
      void *, int32_t, uint32_t Schedule, int32_t &IsLast, T &Lower, T &Upper, \
      SignedTy &Stride, SignedTy, SignedTy Chunk) {                            \
    const TeamTy &Team = currentTask().Team;                                   \
    divideLoop<T, SignedTy, UnsignedTy>(Schedule, IsLast, Lower, Upper,        \
                                        Stride, Chunk, Team.Rank, Team.Size);  \
  }                                                                            \
  BACKHAUL_ENTRY void __kmpc_distribute_static_init_##Suffix(                  \
      void *, int32_t, uint32_t Schedule, int32_t &IsLast, T &Lower, T &Upper, \
      SignedTy &Stride, SignedTy, SignedTy Chunk) {                            \
    divideLoop<T, SignedTy, UnsignedTy>(Schedule, IsLast, Lower, Upper,        \
                                        Stride, Chunk, hardware::blockId(),    \
                                        hardware::gridSize());                 \
  }
BACKHAUL_FOR_EACH_INDEX(BACKHAUL_DEFINE)
#undef BACKHAUL_DEFINE
// NOLINTEND(bugprone-macro-parentheses)

BACKHAUL_ENTRY void __kmpc_for_static_fini(void *, int32_t) {}
BACKHAUL_ENTRY void __kmpc_distribute_static_fini(void *, int32_t) {}

} // namespace backhaul::device
