//===- Groups.cpp - Support for optimised kernels -------------------------===//
//
// The plugin rewrites loops to deal out their iterations one by one. For short
// inner loops it splits each block into groups of up to a warp, which take the
// place of teams. The threads of a group run its sequential code in lockstep.
//
//===----------------------------------------------------------------------===//

#include "abi/KernelDescriptor.h"
#include "device-runtime/gpu/State.h"

namespace backhaul::device {

/// Returns the binary logarithm of \p Value, rounded up.
static BACKHAUL_INLINE uint32_t getShiftFor(uint64_t Value) {
  return Value > 1 ? 64 - __builtin_clzll(Value - 1) : 0;
}

/// Chooses the size of the groups for a loop of \p OuterSpan + 1 iterations,
/// each of which shares out \p Inner iterations. That is zero if it is not
/// known. All threads of the launch make the same choice.
BACKHAUL_ENTRY void __backhaul_split_block(uint64_t OuterSpan, uint64_t Inner) {
  // With a few iterations, a lane has several loads in flight, and a reduction
  // takes a smaller share of its time.
  constexpr uint32_t IterationsPerLane = 4;
  constexpr uint32_t WarpShift = 5;
  ThreadTy &Thread = currentThread();
  uint32_t BlockShift = getShiftFor(hardware::blockSize());
  uint64_t NumThreads = uint64_t{hardware::gridSize()} << BlockShift;
  uint32_t Shift = Inner
                       ? min(getShiftFor(Inner / IterationsPerLane), WarpShift)
                       : WarpShift;
  // Wider groups put to work the threads that would have no iteration.
  uint32_t Spare = getShiftFor(NumThreads) -
                   min(getShiftFor(OuterSpan + 1), getShiftFor(NumThreads));
  Shift = max(Shift, Inner ? min(Spare, getShiftFor(Inner)) : Spare);
  // Between a warp and the block there is no barrier.
  bool TakesBlock = Shift > WarpShift ||
                    Inner >> BlockShift >= 2 * IterationsPerLane ||
                    !Thread.maySplit();
  Thread.IsSplit = true;
  Thread.GroupShift = TakesBlock ? BlockShift : min(Shift, BlockShift);
}

BACKHAUL_ENTRY void __backhaul_split_into_threads() {
  currentThread().IsSplit = true;
  currentThread().GroupShift = 0;
}

BACKHAUL_ENTRY bool __backhaul_leads_group() { return !getGroup().Rank; }
BACKHAUL_ENTRY void __backhaul_group_barrier() { getGroup().barrier(); }

/// Returns the caller's rank in \p Scope. A rank that may need more than 32
/// bits is cut down to Span + 1.
BACKHAUL_ENTRY uint64_t __backhaul_loop_rank(LoopScopeTy Scope, uint64_t Span) {
  const ThreadTy &Thread = currentThread();
  const TeamTy &Team = Thread.Task->Team;
  uint64_t Block = hardware::blockId();
  switch (Scope) {
  case LoopScopeTy::Team:
    return Team.Rank;
  case LoopScopeTy::Group:
    return getGroup().Rank;
  case LoopScopeTy::Grid:
    return min(Block * Team.Size + Team.Rank, Span + 1);
  case LoopScopeTy::Teams:
    break;
  }
  return min(Thread.IsSplit
                 ? (Block * hardware::blockSize() + hardware::threadId()) >>
                       Thread.GroupShift
                 : Block,
             Span + 1);
}

BACKHAUL_ENTRY uint64_t __backhaul_loop_size(LoopScopeTy Scope) {
  const ThreadTy &Thread = currentThread();
  uint64_t NumBlocks = hardware::gridSize();
  switch (Scope) {
  case LoopScopeTy::Team:
    return Thread.Task->Team.Size;
  case LoopScopeTy::Group:
    return getGroup().Size;
  case LoopScopeTy::Grid:
    return NumBlocks * Thread.Task->Team.Size;
  case LoopScopeTy::Teams:
    break;
  }
  return Thread.IsSplit ? NumBlocks * hardware::blockSize() >> Thread.GroupShift
                        : NumBlocks;
}

/// Whether this block has the last iteration of a loop over the grid, in the
/// region that it is about to start.
BACKHAUL_ENTRY int32_t __backhaul_has_last_iteration(uint64_t Span,
                                                     int32_t Requested) {
  return Span / chooseTeamSize(currentTask(), Requested) %
             hardware::gridSize() ==
         hardware::blockId();
}

} // namespace backhaul::device
