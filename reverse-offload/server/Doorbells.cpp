//===- Doorbells.cpp - Finding and claiming requests ----------------------===//

#include "reverse-offload/server/Doorbells.h"

namespace backhaul::reverse {

static uint32_t following(uint32_t Sequence) {
  return (Sequence + 1) & SequenceMask;
}

std::optional<DoorbellsTy::ClaimTy> DoorbellsTy::claim(uint32_t *Rung,
                                                       uint32_t Start) {
  for (uint32_t Count = 0; Count < NumSlots; ++Count) {
    uint32_t Slot = (Start + Count) % NumSlots;
    // Asking for the very next number makes a stale doorbell harmless.
    uint32_t Sequence =
        std::atomic_ref(Rung[Slot]).load(std::memory_order_acquire);
    std::atomic_ref Latest(Claimed[Slot]);
    uint32_t Before = Latest.load(std::memory_order_relaxed);
    if (LLVM_UNLIKELY(Sequence != Before) && Sequence == following(Before) &&
        Latest.compare_exchange_strong(Before, Sequence,
                                       std::memory_order_acq_rel))
      return ClaimTy{Slot, Sequence};
  }
  return std::nullopt;
}

uint64_t DoorbellsTy::beginPost(ClaimTy Claim) {
  std::lock_guard Guard(PostsLock);
  RunningPosts.insert(++NumPosts);
  noteCall(Claim);
  return NumPosts;
}

void DoorbellsTy::endPost(uint64_t Ticket) {
  std::lock_guard Guard(PostsLock);
  RunningPosts.erase(Ticket);
}

DoorbellsTy::PostBarrierTy::PostBarrierTy(DoorbellsTy &Doorbells,
                                          uint32_t *Rung)
    : Doorbells(Doorbells) {
  for (uint32_t Slot = 0; Slot < NumSlots; ++Slot) {
    uint32_t Sequence =
        std::atomic_ref(Rung[Slot]).load(std::memory_order_acquire);
    if (Sequence ==
        following(Doorbells.Sorted[Slot].load(std::memory_order_acquire)))
      Unsorted.push_back({Slot, Sequence});
  }
}

bool DoorbellsTy::PostBarrierTy::isReached() {
  llvm::erase_if(Unsorted, [this](ClaimTy Request) {
    return following(Doorbells.Sorted[Request.Slot].load(
               std::memory_order_acquire)) != Request.Sequence;
  });
  if (!Unsorted.empty())
    return false;
  std::lock_guard Guard(Doorbells.PostsLock);
  if (!LastTicket)
    LastTicket = Doorbells.NumPosts;
  return Doorbells.RunningPosts.empty() ||
         *Doorbells.RunningPosts.begin() > *LastTicket;
}

} // namespace backhaul::reverse
