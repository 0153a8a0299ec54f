//===- MemoryPool.cpp - Memory that outlives its users --------------------===//

#include "common/MemoryPool.h"

#include "common/KernelGate.h"

#include <bit>

namespace backhaul {

/// How long an allocation that has failed waits for the chance to release idle
/// memory. A host function may be waiting for it in turn.
static constexpr DurationTy ReleasePatience = std::chrono::seconds(2);

/// Returns the index and chunk size of the class for \p Size. There are four
/// classes to each doubling, so at most a fifth of a large chunk is wasted.
static constexpr std::pair<unsigned, size_t> classify(size_t Size) {
  size_t Units = (Size - 1) / MemoryPoolTy::Alignment;
  unsigned Shift = std::max<int>(std::bit_width(Units) - 3, 0);
  size_t Steps = Units >> Shift;
  return {4 * Shift + Steps, ((Steps + 1) << Shift) * MemoryPoolTy::Alignment};
}

AllocationTy::~AllocationTy() {
  if (Block)
    Block->Pool->free(*Block, Pointer);
}

void *AllocationTy::disown() {
  BlockTy &Owner = *std::exchange(Block, nullptr);
  std::lock_guard Guard(Owner.Pool->getLock(Owner));
  Owner.Disowned.set((toAddress(Pointer) - toAddress(Owner.Base)) /
                     Owner.ChunkSize);
  return std::exchange(Pointer, nullptr);
}

MemoryPoolTy::~MemoryPoolTy() {
  for (auto &[Address, Block] : Blocks)
    Source.Release(Block.Base, Block.Size);
}

SpinLockTy &MemoryPoolTy::getLock(BlockTy &Block) {
  SizeClassTy *Class = Block.Class.load(std::memory_order_acquire);
  return Class ? Class->Lock : BlocksLock;
}

Expected<AllocationTy> MemoryPoolTy::allocate(size_t Size) {
  Size = std::max<size_t>(Size, 1);
  bool IsPooled = Size <= Limits.LargestPooled && Size < PTRDIFF_MAX;
  if (IsPooled && Size <= LargestChunk)
    return allocateChunk(Size);

  Expected<BlockTy *> Block =
      acquireBlock(IsPooled ? llvm::alignTo(Size, SlabSize) : Size, IsPooled);
  if (!Block)
    return Block.takeError();
  return AllocationTy(*Block, (*Block)->Base);
}

Expected<AllocationTy> MemoryPoolTy::allocateChunk(size_t Size) {
  static_assert(classify(LargestChunk).first == NumSizeClasses - 1);
  auto [Index, ChunkSize] = classify(Size);
  SizeClassTy &Class = Classes[Index];

  std::unique_lock Guard(Class.Lock);
  if (Class.Open.empty()) {
    Guard.unlock();
    Expected<BlockTy *> Block = acquireBlock(SlabSize, /*IsPooled=*/true);
    if (!Block)
      return Block.takeError();
    BlockTy &Slab = **Block;
    Guard.lock();
    Slab.Class.store(&Class, std::memory_order_release);
    Slab.ChunkSize = ChunkSize;
    Slab.NumFree = SlabSize / ChunkSize;
    Slab.Free = llvm::BitVector(Slab.NumFree, true);
    Slab.Disowned.resize(Slab.NumFree);
    Class.Open.push_front(Slab);
  }

  BlockTy &Slab = Class.Open.front();
  int Chunk = Slab.Free.find_first();
  Slab.Free.reset(Chunk);
  if (--Slab.NumFree == 0)
    Class.Open.pop_front();
  return AllocationTy(&Slab, advance(Slab.Base, Chunk * ChunkSize));
}

MemoryPoolTy::BlockTy *MemoryPoolTy::takeIdleBlock(size_t Size) {
  std::lock_guard Guard(BlocksLock);
  auto Fit = IdleBySize.lower_bound(Size);
  if (Fit == IdleBySize.end() || Fit->first - Size > Size / 4)
    return nullptr;
  BlockTy *Block = Fit->second;
  IdleBySize.erase(Fit);
  IdleBytes -= Block->Size;
  return Block;
}

Expected<MemoryPoolTy::BlockTy *> MemoryPoolTy::acquireBlock(size_t Size,
                                                             bool IsPooled) {
  if (BlockTy *Block = IsPooled ? takeIdleBlock(Size) : nullptr)
    return Block;

  Expected<void *> Base = Source.Allocate(Size);
  if (Base && !*Base) {
    retireEmptySlabs();
    if (KernelGateTy::QuietTy Quiet = Gate.acquireQuiet(ReleasePatience))
      shrinkTo(0);
    Base = Source.Allocate(Size);
  }
  if (!Base)
    return Base.takeError();
  if (!*Base)
    return makeError("out of {0}: cannot allocate {1} bytes; map or allocate "
                     "less at a time",
                     Source.Name, Size);

  std::lock_guard Guard(BlocksLock);
  BlockTy &Block = Blocks[toAddress(*Base)];
  Block.Pool = this;
  Block.Base = *Base;
  Block.Size = Block.ChunkSize = Size;
  Block.IsPooled = IsPooled;
  Block.Disowned.resize(1);
  return &Block;
}

MemoryPoolTy::BlockTy *MemoryPoolTy::findBlock(uintptr_t Address) {
  auto After = Blocks.upper_bound(Address);
  if (After == Blocks.begin())
    return nullptr;
  auto &[Base, Block] = *std::prev(After);
  return Address - Base < Block.Size ? &Block : nullptr;
}

std::pair<uintptr_t, uintptr_t> MemoryPoolTy::findExtent(uintptr_t Address) {
  std::lock_guard Guard(BlocksLock);
  if (BlockTy *Block = findBlock(Address))
    return {toAddress(Block->Base), toAddress(Block->Base) + Block->Size};
  return {};
}

AllocationTy MemoryPoolTy::adopt(void *Pointer) {
  std::unique_lock Guard(BlocksLock);
  BlockTy *Found = findBlock(toAddress(Pointer));
  if (!Found)
    return {};
  BlockTy &Block = *Found;
  size_t Offset = toAddress(Pointer) - toAddress(Block.Base);
  if (SpinLockTy &Lock = getLock(Block); &Lock != &BlocksLock) {
    Guard.unlock();
    Guard = std::unique_lock(Lock);
  }
  size_t Chunk = Offset / Block.ChunkSize;
  if (Offset % Block.ChunkSize || Chunk >= Block.Disowned.size() ||
      !Block.Disowned.test(Chunk))
    return {};
  Block.Disowned.reset(Chunk);
  return {&Block, Pointer};
}

void MemoryPoolTy::free(BlockTy &Block, void *Pointer) {
  if (SizeClassTy *Class = Block.Class.load(std::memory_order_relaxed)) {
    std::lock_guard Guard(Class->Lock);
    Block.Free.set((toAddress(Pointer) - toAddress(Block.Base)) /
                   Block.ChunkSize);
    if (Block.NumFree++ == 0)
      Class->Open.push_front(Block);
    // A class keeps its last slab, so that a loop of maps stays in this branch.
    if (Block.NumFree < Block.Free.size() ||
        &Class->Open.front() == &Class->Open.back())
      return;
    Class->Open.remove(Block);
  }
  retire(Block);
}

void MemoryPoolTy::retire(BlockTy &Block) {
  {
    std::lock_guard Guard(BlocksLock);
    Block.Class.store(nullptr, std::memory_order_release);
    Block.ChunkSize = Block.Size;
    if (Block.IsPooled && Block.Size <= Limits.MaxIdleBytes) {
      Block.IdleSince = ++NumRetired;
      // In front of its equals, so that the warmest block is used first.
      IdleBySize.emplace_hint(IdleBySize.lower_bound(Block.Size), Block.Size,
                              &Block);
      IdleBytes += Block.Size;
    } else {
      Unwanted.push_back(&Block);
    }
    if ((Unwanted.empty() && IdleBytes <= Limits.MaxIdleBytes) ||
        IsKernelWaitingForThread || std::exchange(IsShrinkDue, true))
      return;
  }
  Gate.whenQuiet([this] { shrinkTo(Limits.MaxIdleBytes); });
}

void MemoryPoolTy::retireEmptySlabs() {
  for (SizeClassTy &Class : Classes) {
    SmallVector<BlockTy *> Empty;
    {
      std::lock_guard Guard(Class.Lock);
      for (BlockTy &Slab : llvm::make_early_inc_range(Class.Open)) {
        if (Slab.NumFree == Slab.Free.size()) {
          Class.Open.remove(Slab);
          Empty.push_back(&Slab);
        }
      }
    }
    for (BlockTy *Slab : Empty)
      retire(*Slab);
  }
}

void MemoryPoolTy::shrinkTo(size_t MaxIdleBytes) {
  SmallVector<std::pair<void *, size_t>> ToRelease;
  {
    std::lock_guard Guard(BlocksLock);
    IsShrinkDue = false;
    while (IdleBytes > MaxIdleBytes) {
      auto Oldest = llvm::min_element(IdleBySize, [](auto &A, auto &B) {
        return A.second->IdleSince < B.second->IdleSince;
      });
      IdleBytes -= Oldest->first;
      Unwanted.push_back(Oldest->second);
      IdleBySize.erase(Oldest);
    }
    for (BlockTy *Block : std::exchange(Unwanted, {})) {
      ToRelease.emplace_back(Block->Base, Block->Size);
      Blocks.erase(toAddress(Block->Base));
    }
  }
  for (auto [Base, Size] : ToRelease)
    Source.Release(Base, Size);
}

void MemoryPoolTy::releaseIdle() {
  retireEmptySlabs();
  if (!IsKernelWaitingForThread)
    Gate.whenQuiet([this] { shrinkTo(0); });
}

size_t MemoryPoolTy::getIdleBytes() {
  std::lock_guard Guard(BlocksLock);
  return IdleBytes;
}

} // namespace backhaul
