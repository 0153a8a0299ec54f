//===- Mapping.cpp - One object's storage on a device ---------------------===//

#include "api/openmp/mapping/Mapping.h"

#include "common/support/Backoff.h"

namespace backhaul::omptarget {

MappingTy::CountsTy MappingTy::getCounts() {
  std::lock_guard Guard(Lock);
  return Counts;
}

std::string MappingTy::describeDynamicCount() {
  return Kind == KindTy::Counted ? std::to_string(getCounts().Dynamic) : "INF";
}

bool MappingTy::acquire(ChangeTy Change) {
  std::lock_guard Guard(Lock);
  if (isLeaving())
    return false;
  Counts.Dynamic += Change.Dynamic && Kind == KindTy::Counted;
  Counts.Hold += Change.Hold;
  ++Counts.Generation;
  return true;
}

bool MappingTy::reachesZero(ChangeTy Change) const {
  return Kind == KindTy::Counted && !isLeaving() &&
         (Change.Delete || Counts.Dynamic <= uint32_t{Change.Dynamic}) &&
         Counts.Hold <= uint32_t{Change.Hold};
}

std::pair<bool, uint32_t> MappingTy::foresee(ChangeTy Change) {
  std::lock_guard Guard(Lock);
  return {reachesZero(Change), Counts.Generation};
}

bool MappingTy::release(ChangeTy Change) {
  std::lock_guard Guard(Lock);
  bool IsLast = reachesZero(Change);
  Counts.Dynamic -=
      Change.Delete ? Counts.Dynamic : Change.Dynamic && Counts.Dynamic;
  Counts.Hold -= Change.Hold && Counts.Hold;
  ++Counts.Generation;
  if (IsLast)
    Stage.store(StageTy::Leaving, std::memory_order_release);
  return IsLast;
}

bool MappingTy::evict() {
  std::lock_guard Guard(Lock);
  if (isLeaving())
    return false;
  Stage.store(StageTy::Leaving, std::memory_order_release);
  return true;
}

void MappingTy::awaitGone() const {
  waitUntil([this] { return getStage() == StageTy::Gone; });
}

void MappingTy::markPresent() {
  StageTy Arriving = StageTy::Arriving;
  Stage.compare_exchange_strong(Arriving, StageTy::Present,
                                std::memory_order_release,
                                std::memory_order_relaxed);
}

// The event goes back to its pool only after the mapping is present. If another
// construct has recorded it since, its answer is wrong for one poll at most.
Error MappingTy::awaitArrival() const {
  return pollUntilDone([this]() -> Expected<bool> {
    if (hasArrived())
      return true;
    GenericEventTy *Done = Arrival.load(std::memory_order_acquire);
    return Done ? Done->isReached() : false;
  });
}

void MappingTy::attach(AttachmentTy Attachment) {
  std::lock_guard Guard(Lock);
  if (!Attachments)
    Attachments = std::make_unique<std::map<uintptr_t, uintptr_t>>();
  (*Attachments)[Attachment.first] = Attachment.second;
}

void MappingTy::detach(uintptr_t Pointer) {
  std::lock_guard Guard(Lock);
  if (Attachments)
    Attachments->erase(Pointer);
}

void MappingTy::listAttachments(uintptr_t Begin, size_t Size,
                                SmallVectorImpl<AttachmentTy> &Result) {
  std::lock_guard Guard(Lock);
  if (Attachments)
    Result.append(Attachments->lower_bound(Begin),
                  Attachments->lower_bound(Begin + Size));
}

} // namespace backhaul::omptarget
