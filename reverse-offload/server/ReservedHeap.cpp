//===- ReservedHeap.cpp - Memory for host functions -----------------------===//

#include "reverse-offload/server/ReservedHeap.h"

namespace backhaul::reverse {

void ReservedHeapTy::reserve(AllocationTy Block, size_t Size) {
  Memory = std::move(Block);
  Gaps[toAddress(Memory.get())] =
      llvm::alignDown(Size, MemoryPoolTy::Alignment);
}

void *ReservedHeapTy::allocate(size_t Size) {
  Size = std::max<size_t>(Size, 1);
  std::lock_guard Guard(Lock);
  auto Gap =
      llvm::find_if(Gaps, [Size](auto &Gap) { return Gap.second >= Size; });
  if (Gap == Gaps.end())
    return nullptr;
  // Allocate from the gap's end, so that its key stays the same.
  Size = llvm::alignTo(Size, MemoryPoolTy::Alignment);
  Gap->second -= Size;
  uintptr_t Address = Gap->first + Gap->second;
  if (Gap->second == 0)
    Gaps.erase(Gap);
  Used[Address] = Size;
  return toPointer(Address);
}

bool ReservedHeapTy::free(void *Pointer) {
  std::lock_guard Guard(Lock);
  auto Freed = Used.extract(toAddress(Pointer));
  if (!Freed)
    return false;
  auto JoinWithNext = [this](auto Gap) {
    auto Next = std::next(Gap);
    if (Next != Gaps.end() && Gap->first + Gap->second == Next->first) {
      Gap->second += Next->second;
      Gaps.erase(Next);
    }
  };
  auto Gap = Gaps.insert(std::move(Freed)).position;
  JoinWithNext(Gap);
  if (Gap != Gaps.begin())
    JoinWithNext(std::prev(Gap));
  return true;
}

} // namespace backhaul::reverse
