//===- Doorbells.h - Finding and claiming requests --------------*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_SERVER_DOORBELLS_H
#define BACKHAUL_REVERSE_OFFLOAD_SERVER_DOORBELLS_H

#include "reverse-offload/server/Transport.h"

#include <set>

namespace backhaul::reverse {

/// The host's account of each slot. Safe from any thread.
class DoorbellsTy {
public:
  struct ClaimTy {
    uint32_t Slot;
    uint32_t Sequence;
  };

  /// Claims the first waiting request from slot \p Start on, wrapping round.
  std::optional<ClaimTy> claim(uint32_t *Rung, uint32_t Start);

  /// Every claim is followed by one of these two, as soon as its kind is known.
  void noteCall(ClaimTy Claim) {
    Sorted[Claim.Slot].store(Claim.Sequence, std::memory_order_release);
  }
  /// Returns the ticket for endPost().
  uint64_t beginPost(ClaimTy Claim);
  void endPost(uint64_t Ticket);

  /// Tells when the posts that had been made at its construction are finished.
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
  /// And of the latest that is known to be a call, or is in RunningPosts.
  std::array<std::atomic<uint32_t>, NumSlots> Sorted = {};

  std::mutex PostsLock;
  std::set<uint64_t> RunningPosts;
  uint64_t NumPosts = 0;
};

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_DOORBELLS_H
