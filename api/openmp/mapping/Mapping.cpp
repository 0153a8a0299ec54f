//===- Mapping.cpp - One object's storage on a device ---------------------===//

#include "api/openmp/mapping/Mapping.h"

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
    advanceTo(StageTy::Leaving);
  return IsLast;
}

bool MappingTy::evict() {
  std::lock_guard Guard(Lock);
  return advanceTo(StageTy::Leaving);
}

bool MappingTy::advanceTo(StageTy Next) {
  for (StageTy Now = getStage(); Now < Next;)
    if (Stage.compare_exchange_weak(Now, Next, std::memory_order_release,
                                    std::memory_order_relaxed))
      return true;
  return false;
}

void MappingTy::markUploading(GenericEventTy &Done) {
  BACKHAUL_ASSERT(!UploadsDone,
                  "only its creator fills a mapping, and only once");
  UploadsDone = &Done;
  advanceTo(StageTy::Uploading);
}

void MappingTy::markGone() {
  BACKHAUL_ASSERT(getStage() != StageTy::Gone, "a mapping is removed once");
  advanceTo(StageTy::Gone);
}

void MappingTy::awaitGone() const {
  waitUntil([this] { return getStage() == StageTy::Gone; });
}

// The event returns to its pool only after the mapping is present. If another
// construct has recorded the event again since the stage was read, one poll
// gets a wrong answer, and the next one sees StageTy::Present.
Error MappingTy::awaitArrival() const {
  return pollUntilDone([this]() -> Expected<bool> {
    StageTy Now = getStage();
    return Now == StageTy::Uploading ? UploadsDone->isReached()
                                     : Now >= StageTy::Present;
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
