//===- Doorbells.h - Finding and claiming requests --------------*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_SERVER_DOORBELLS_H
#define BACKHAUL_REVERSE_OFFLOAD_SERVER_DOORBELLS_H

#include "reverse-offload/server/Transport.h"

#include <set>

namespace backhaul::reverse {

/// Tracks which requests have been claimed, and which posts are still running.
/// Safe from any thread.
class DoorbellsTy {
public:
  struct ClaimTy {
    uint32_t Slot;
    uint32_t Sequence;
  };

  /// Claims the first waiting request from slot \p Start on, wrapping round.
  std::optional<ClaimTy> claim(uint32_t *Rung, uint32_t Start);

  /// Each claim must be followed by noteCall() or beginPost(), as soon as the
  /// request's kind is known.
  void noteCall(ClaimTy Claim) {
    Sorted[Claim.Slot].store(Claim.Sequence, std::memory_order_release);
  }
  /// Returns the ticket for endPost().
  uint64_t beginPost(ClaimTy Claim);
  void endPost(uint64_t Ticket);

  /// Tells when all posts that were made before its construction have finished.
  class PostBarrierTy {
  public:
    PostBarrierTy(DoorbellsTy &Doorbells, uint32_t *Rung);
    bool isReached();

  private:
    DoorbellsTy &Doorbells;
    SmallVector<ClaimTy> Unsorted;
    std::optional<uint64_t> LastTicket;
  };

private:
  /// The sequence number of each slot's latest claimed request.
  alignas(CacheLineSize) std::array<uint32_t, NumSlots> Claimed = {};
  /// The sequence number of each slot's latest request that is known to be a
  /// call, or has been added to RunningPosts.
  std::array<std::atomic<uint32_t>, NumSlots> Sorted = {};

  std::mutex PostsLock;
  std::set<uint64_t> RunningPosts;
  uint64_t NumPosts = 0;
};

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_DOORBELLS_H
