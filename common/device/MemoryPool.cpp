//===- MemoryPool.cpp - A caching allocator for device memory -------------===//

#include "common/device/MemoryPool.h"

#include "common/device/KernelGate.h"

namespace backhaul {

/// How long a failed allocation waits for the gate in order to release idle
/// memory. The wait is bounded because a host function may be waiting for the
/// allocating thread.
static constexpr DurationTy ReleasePatience = std::chrono::seconds(2);

/// An idle block may serve a smaller request if the excess is at most the
/// requested size divided by this.
static constexpr size_t SlackDivisor = 64;

/// Returns the index and chunk size of the size class for \p Size. Up to 32 KiB
/// there is a class for each multiple of the alignment. Above that, there are
/// two classes for each number of chunks per slab: one whose chunks are whole
/// pages, and one for the requests that do not fit into those.
static constexpr std::pair<unsigned, size_t> classify(size_t Size,
                                                      size_t SlabSize) {
  constexpr size_t Alignment = MemoryPoolTy::Alignment;
  constexpr size_t NumExactClasses = 64;
  size_t Units = llvm::divideCeil(Size, Alignment);
  if (Units <= NumExactClasses)
    return {Units - 1, Units * Alignment};
  size_t NumChunks = SlabSize / (Units * Alignment);
  size_t Pages = llvm::alignDown(SlabSize / NumChunks, 4 * KiB);
  bool FitsPages = Size <= Pages;
  return {NumExactClasses + 2 * NumChunks + FitsPages,
          FitsPages ? Pages : llvm::alignDown(SlabSize / NumChunks, Alignment)};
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
  auto [Index, ChunkSize] = classify(Size, SlabSize);
  BACKHAUL_ASSERT(Index < NumSizeClasses, "every chunk size has a class");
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

MemoryPoolTy::BlockTy *MemoryPoolTy::takeIdleBlock(size_t Size,
                                                   size_t MaxSlack) {
  std::lock_guard Guard(BlocksLock);
  auto Fit = IdleBySize.lower_bound(Size);
  if (Fit == IdleBySize.end() || Fit->first - Size > MaxSlack)
    return nullptr;
  BlockTy *Block = Fit->second;
  IdleBySize.erase(Fit);
  IdleBytes -= Block->Size;
  NumUnpooledIdle -= !Block->IsPooled;
  return Block;
}

Expected<void *> MemoryPoolTy::allocateAfterRelease(size_t Size) {
  retireEmptySlabs();
  // If frees have been deferred, wait without a time limit: the driver's own
  // free would have waited just as long. A host function must not, since its
  // kernel is waiting for it.
  std::unique_lock Guard(BlocksLock);
  DurationTy Patience = isOverLimit() && !process::WaitingCall
                            ? DurationTy::max()
                            : ReleasePatience;
  Guard.unlock();
  if (KernelGateTy::QuietTy Quiet = Gate.acquireQuiet(Patience))
    shrinkTo(0);
  return Source.Allocate(Size);
}

Expected<MemoryPoolTy::BlockTy *> MemoryPoolTy::acquireBlock(size_t Size,
                                                             bool IsPooled) {
  if (BlockTy *Block = takeIdleBlock(Size, IsPooled ? Size / SlackDivisor : 0))
    return Block;

  Expected<void *> Base = Source.Allocate(Size);
  if (Base && !*Base)
    Base = allocateAfterRelease(Size);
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

std::pair<uintptr_t, uintptr_t> MemoryPoolTy::findExtent(uintptr_t Address) {
  std::lock_guard Guard(BlocksLock);
  auto Found = findLastOverlap(Blocks, &BlockTy::Size, Address);
  if (Found == Blocks.end())
    return {};
  return {Found->first, Found->first + Found->second.Size};
}

AllocationTy MemoryPoolTy::adopt(void *Pointer) {
  std::unique_lock Guard(BlocksLock);
  auto Found = findLastOverlap(Blocks, &BlockTy::Size, toAddress(Pointer));
  if (Found == Blocks.end())
    return {};
  BlockTy &Block = Found->second;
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

/// Decides whether \p Class may keep its last slab when that is empty, so that
/// a loop which allocates and frees one chunk needs no other lock. The caller
/// must hold the class's lock.
bool MemoryPoolTy::keepsLastSlab(SizeClassTy &Class) {
  if (!Class.KeepsLastSlab && NumKeptSlabs < MaxKeptSlabs) {
    Class.KeepsLastSlab = ++NumKeptSlabs <= MaxKeptSlabs;
    NumKeptSlabs -= !Class.KeepsLastSlab;
  }
  return Class.KeepsLastSlab;
}

void MemoryPoolTy::free(BlockTy &Block, void *Pointer) {
  if (SizeClassTy *Class = Block.Class.load(std::memory_order_relaxed)) {
    std::lock_guard Guard(Class->Lock);
    size_t Chunk =
        (toAddress(Pointer) - toAddress(Block.Base)) / Block.ChunkSize;
    BACKHAUL_ASSERT(!Block.Free.test(Chunk), "a chunk is freed twice");
    Block.Free.set(Chunk);
    if (Block.NumFree++ == 0)
      Class->Open.push_front(Block);
    if (Block.NumFree < Block.Free.size() ||
        (&Class->Open.front() == &Class->Open.back() && keepsLastSlab(*Class)))
      return;
    Class->Open.remove(Block);
  }
  retire(Block, !Block.IsPooled || Block.ChunkSize > LargestFreeWithoutWait ||
                    !(Source.IsBusy && Source.IsBusy()));
}

/// The empty slabs that size classes may keep count against the limit too.
size_t MemoryPoolTy::getRoomForIdleBlocks() const {
  return Limits.MaxIdleBytes -
         std::min(Limits.MaxIdleBytes, NumKeptSlabs * SlabSize);
}

bool MemoryPoolTy::isOverLimit() const {
  return NumUnpooledIdle || IdleBytes > getRoomForIdleBlocks();
}

void MemoryPoolTy::retire(BlockTy &Block, bool MayWait) {
  std::unique_lock Guard(BlocksLock);
  Block.Class.store(nullptr, std::memory_order_release);
  Block.ChunkSize = Block.Size;
  Block.IdleSince = ++NumRetired;
  // Insert before other blocks of this size, so that the most recently used one
  // is reused first.
  IdleBySize.emplace_hint(IdleBySize.lower_bound(Block.Size), Block.Size,
                          &Block);
  IdleBytes += Block.Size;
  NumUnpooledIdle += !Block.IsPooled;
  if (!isOverLimit() || !MayWait || process::WaitingCall)
    return;
  bool IsUrgent = IdleBytes > Limits.MaxDeferredBytes;
  bool WasShrinkDue = std::exchange(IsShrinkDue, true);
  Guard.unlock();
  if (!WasShrinkDue)
    Gate.whenQuiet([this] { shrinkTo(getRoomForIdleBlocks()); });
  if (IsUrgent)
    Gate.hurry();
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
      retire(*Slab, /*MayWait=*/false);
  }
}

void MemoryPoolTy::shrinkTo(size_t MaxIdleBytes) {
  SmallVector<std::pair<void *, size_t>> ToRelease;
  {
    std::lock_guard Guard(BlocksLock);
    IsShrinkDue = false;
    // First release the blocks that can never be cached (rank 0), and then the
    // ones that have been idle longest.
    auto Rank = [&](auto Idle) {
      const BlockTy &Block = *Idle->second;
      return Block.IsPooled && Block.Size <= MaxIdleBytes ? Block.IdleSince : 0;
    };
    SmallVector<decltype(IdleBySize)::iterator> Order;
    for (auto Idle = IdleBySize.begin(); Idle != IdleBySize.end(); ++Idle)
      Order.push_back(Idle);
    llvm::sort(Order, [&](auto A, auto B) { return Rank(A) < Rank(B); });
    for (auto Idle : Order) {
      if (Rank(Idle) && IdleBytes <= MaxIdleBytes)
        break;
      BlockTy &Block = *Idle->second;
      IdleBytes -= Block.Size;
      IdleBySize.erase(Idle);
      ToRelease.emplace_back(Block.Base, Block.Size);
      Blocks.erase(toAddress(Block.Base));
    }
    NumUnpooledIdle = 0;
  }
  for (auto [Base, Size] : ToRelease)
    Source.Release(Base, Size);
}

void MemoryPoolTy::releaseIdle() {
  retireEmptySlabs();
  if (process::WaitingCall)
    return;
  Gate.whenQuiet([this] { shrinkTo(0); });
  Gate.hurry();
}

size_t MemoryPoolTy::getIdleBytes() {
  std::lock_guard Guard(BlocksLock);
  return IdleBytes;
}

} // namespace backhaul
