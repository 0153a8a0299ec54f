//===- Doorbells.cpp - Finding and claiming requests ----------------------===//

#include "reverse-offload/server/Doorbells.h"

namespace backhaul::reverse {

static uint32_t following(uint32_t Sequence) {
  return (Sequence + 1) & SequenceMask;
}

/// mayHaveRung() tells whether any of GroupSize doorbells differs from its
/// claimed number. The scan is part of every call's latency, so it compares two
/// slots at a time and rarely branches.
static constexpr uint32_t GroupSize = 16;
static bool mayHaveRung(uint32_t *Rung, uint32_t *Claimed) {
  auto LoadPair = [](uint32_t *Words) {
    return __atomic_load_n(reinterpret_cast<uint64_t *>(Words),
                           __ATOMIC_RELAXED);
  };
  uint64_t Difference = 0;
  for (uint32_t Slot = 0; Slot < GroupSize; Slot += 2)
    Difference |= LoadPair(Rung + Slot) ^ LoadPair(Claimed + Slot);
  return Difference;
}

std::optional<DoorbellsTy::ClaimTy> DoorbellsTy::claim(uint32_t *Rung,
                                                       uint32_t Start) {
  for (uint32_t Next = Start; Next < Start + NumSlots; ++Next) {
    uint32_t Slot = Next % NumSlots;
    if (uint32_t Group = Slot - Slot % GroupSize;
        (Slot == Group || Next == Start) &&
        !mayHaveRung(Rung + Group, &Claimed[Group])) {
      Next += Group + GroupSize - 1 - Slot;
      continue;
    }
    // Only the very next sequence number is accepted, so a stale copy of a
    // doorbell is harmless.
    uint32_t Sequence =
        std::atomic_ref(Rung[Slot]).load(std::memory_order_acquire);
    std::atomic_ref Latest(Claimed[Slot]);
    uint32_t Before = Latest.load(std::memory_order_relaxed);
    if (Sequence == following(Before) &&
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
