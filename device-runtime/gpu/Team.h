//===- Team.h - The threads that run one region -----------------*- C++ -*-===//

#ifndef BACKHAUL_DEVICE_RUNTIME_GPU_TEAM_H
#define BACKHAUL_DEVICE_RUNTIME_GPU_TEAM_H

#include "device-runtime/gpu/Hardware.h"

namespace backhaul::device {

BACKHAUL_TEAM_VARIABLE(uint32_t, blockVote, __backhaul_block_vote)

/// A barrier for the whole block that returns whether \p IsBusy is true in any
/// thread. It needs no set-up.
BACKHAUL_INLINE bool isAnyThreadBusy(bool IsBusy) {
  // The first barrier waits for the readers of the previous vote.
  hardware::barrier();
  if (!hardware::threadId())
    blockVote() = false;
  hardware::barrier();
  if (IsBusy)
    hardware::store(blockVote(), true);
  hardware::barrier();
  return blockVote();
}

/// A team, as one of its threads sees it. Its threads are neighbours in their
/// block.
struct TeamTy {
  static BACKHAUL_INLINE TeamTy alone() { return {1, 0, false}; }

  static BACKHAUL_INLINE TeamTy wholeBlock() {
    return {hardware::blockSize(), hardware::threadId(), false};
  }

  BACKHAUL_INLINE void barrier() const {
    if (IsRagged)
      isAnyThreadBusy(true);
    else if (Size > hardware::WarpSize)
      hardware::barrier();
    else if (Size > 1)
      hardware::syncLanes(getLanes());
  }

  /// The lanes of this thread's warp that belong to the team.
  BACKHAUL_INLINE uint32_t getLanes() const {
    using hardware::WarpSize;
    uint32_t Count = min(Size - (Rank - Rank % WarpSize), WarpSize);
    return ~0U >> (WarpSize - Count)
                      << (hardware::threadId() - Rank) % WarpSize;
  }

  /// Returns the value of the one thread for which \p IsSource is true.
  BACKHAUL_INLINE void *broadcast(void *Value, bool IsSource) const;

  uint32_t Size;
  uint32_t Rank;
  /// Whether the block has threads that are not in the team, or that may leave
  /// it early. A hardware barrier waits for them too. So they call
  /// waitForRaggedTeam(), which takes part in each of the team's barriers.
  bool IsRagged;
};

/// Returns once all threads of the block have called this.
BACKHAUL_INLINE void waitForRaggedTeam() {
  while (isAnyThreadBusy(false)) {
  }
}

using BroadcastTy = void *;
BACKHAUL_TEAM_VARIABLE(BroadcastTy, broadcastSlot, __backhaul_broadcast_slot)

inline void *TeamTy::broadcast(void *Value, bool IsSource) const {
  if (Size == 1)
    return Value;
  if (IsSource)
    broadcastSlot() = Value;
  barrier();
  Value = broadcastSlot();
  barrier();
  return Value;
}

/// What the threads of a parallel region have in common. All members are zero
/// when a region starts.
struct TeamCountersTy {
  /// Numbers the chunks of all the region's dynamic loops.
  uint32_t NextTicket;
  /// Numbers the iterations of all its ordered loops.
  uint32_t NextTurn;
  uint32_t IsRegionCancelled;
  /// One more than TaskTy::NumBarriers in the last loop that was cancelled.
  uint32_t CancelledLoop;
};
BACKHAUL_TEAM_VARIABLE(TeamCountersTy, teamCounters, __backhaul_team_counters)

} // namespace backhaul::device

#endif // BACKHAUL_DEVICE_RUNTIME_GPU_TEAM_H
