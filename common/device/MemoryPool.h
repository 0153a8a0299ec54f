//===- MemoryPool.h - Memory that outlives its users ------------*- C++ -*-===//
//
// The driver takes tens of microseconds to allocate, and waits for every kernel
// to free. The pool cuts small requests from slabs, and keeps freed blocks up
// to a limit. It wastes no more than the driver does: a slab holds as many
// chunks as the driver would fit in it. All its bookkeeping is on the host.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMMON_DEVICE_MEMORYPOOL_H
#define BACKHAUL_COMMON_DEVICE_MEMORYPOOL_H

#include "common/process/Process.h"
#include "common/support/SpinLock.h"
#include "common/support/Support.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/simple_ilist.h"

#include <array>
#include <atomic>
#include <map>
#include <mutex>

namespace backhaul {

class KernelGateTy;

class MemoryPoolTy {
  struct BlockTy;

public:
  /// Every allocation is aligned to this, and to any larger power of two, up to
  /// a page, that divides its size. Textures need this much.
  static constexpr size_t Alignment = 512;

  /// LLVM's runtime keeps freed memory up to this size. It gives larger pieces
  /// back to the driver, whose free waits for all kernels. Programs rely on
  /// both: that a small free does not wait, and that a large one does.
  static constexpr size_t LargestFreeWithoutWait = 8 * KiB;

  /// Where the blocks come from.
  struct SourceTy {
    /// For messages: "device memory".
    StringRef Name;
    /// Returns null when memory has run out.
    unique_function<Expected<void *>(size_t Size)> Allocate;
    /// May wait for running kernels.
    unique_function<void(void *Block, size_t Size)> Release;
    /// Optional: whether there are kernels that it would wait for.
    unique_function<bool()> IsBusy = nullptr;
  };

  struct LimitsTy {
    /// Larger requests get a block of their own, released as soon as possible.
    size_t LargestPooled;
    size_t MaxIdleBytes;
    /// Beyond this, releases are no longer put off for unseen kernels.
    size_t MaxDeferredBytes = SIZE_MAX;
  };

  /// Owns a piece of the pool's memory, or nothing.
  class AllocationTy {
  public:
    AllocationTy() = default;
    AllocationTy(AllocationTy &&Other) noexcept { *this = std::move(Other); }
    AllocationTy &operator=(AllocationTy &&Other) noexcept {
      std::swap(Block, Other.Block);
      std::swap(Pointer, Other.Pointer);
      return *this;
    }
    ~AllocationTy();

    void *get() const { return Pointer; }
    explicit operator bool() const { return Pointer; }

    /// Whether its free skips a wait that LLVM's runtime would have made.
    bool skipsDriverWait() const {
      return Block && Block->Pool->Limits.LargestPooled == SIZE_MAX &&
             Block->ChunkSize > LargestFreeWithoutWait;
    }

    size_t getSize() const { return Block->ChunkSize; }

    /// Hands the memory to the user, until MemoryPoolTy::adopt().
    void *disown();

  private:
    friend MemoryPoolTy;
    AllocationTy(BlockTy *Block, void *Pointer)
        : Block(Block), Pointer(Pointer) {}

    BlockTy *Block = nullptr;
    void *Pointer = nullptr;
  };

  MemoryPoolTy(SourceTy Source, LimitsTy Limits, KernelGateTy &Gate)
      : Source(std::move(Source)), Limits(Limits), Gate(Gate) {}
  ~MemoryPoolTy();

  /// When the source runs out, gives back all idle memory and tries again.
  Expected<AllocationTy> allocate(size_t Size);

  /// Takes back the result of disown(). Empty for any other pointer.
  AllocationTy adopt(void *Pointer);

  /// The addresses of the block that holds \p Address; empty if there is none.
  std::pair<uintptr_t, uintptr_t> findExtent(uintptr_t Address);

  /// Gives back all idle memory, as soon as the gate allows.
  void releaseIdle();

  size_t getIdleBytes();

private:
  static constexpr size_t SlabSize = 2 * MiB;
  static constexpr size_t LargestChunk = SlabSize / 2;
  static constexpr unsigned NumSizeClasses = 192;
  /// How many classes keep their last slab when it is empty.
  static constexpr unsigned MaxKeptSlabs = 16;

  struct SizeClassTy;

  /// One allocation of the source's.
  struct BlockTy : llvm::ilist_node<BlockTy> {
    MemoryPoolTy *Pool = nullptr;
    void *Base = nullptr;
    size_t Size = 0;
    bool IsPooled = false;
    uint64_t IdleSince = 0;
    /// Null unless the block is a slab. Changes only while none of it is in
    /// use.
    std::atomic<SizeClassTy *> Class = nullptr;

    // The class's lock guards these in a slab. Any other block is one chunk,
    // and BlocksLock guards them.
    size_t ChunkSize = 0;
    unsigned NumFree = 0;
    llvm::BitVector Free;
    llvm::BitVector Disowned;
  };

  struct alignas(CacheLineSize) SizeClassTy {
    SpinLockTy Lock;
    /// The slabs that have a free chunk.
    llvm::simple_ilist<BlockTy> Open;
    bool KeepsLastSlab = false;
  };

  Expected<AllocationTy> allocateChunk(size_t Size);
  Expected<BlockTy *> acquireBlock(size_t Size, bool IsPooled);
  BlockTy *takeIdleBlock(size_t Size, size_t MaxSlack);
  Expected<void *> allocateAfterRelease(size_t Size);
  void free(BlockTy &Block, void *Pointer);
  bool keepsLastSlab(SizeClassTy &Class);
  void retire(BlockTy &Block, bool MayWait);
  /// Needs BlocksLock.
  bool isOverLimit() const;
  size_t getRoomForIdleBlocks() const;
  void retireEmptySlabs();
  /// Needs a KernelGateTy::QuietTy.
  void shrinkTo(size_t MaxIdleBytes);
  SpinLockTy &getLock(BlockTy &Block);

  SourceTy Source;
  const LimitsTy Limits;
  KernelGateTy &Gate;
  std::array<SizeClassTy, NumSizeClasses> Classes;
  std::atomic<unsigned> NumKeptSlabs = 0;

  /// Guards the fields below. Never held with a class's lock or across a call
  /// of the source.
  SpinLockTy BlocksLock;
  std::map<uintptr_t, BlockTy> Blocks;
  /// May exceed the limit while releases are put off.
  std::multimap<size_t, BlockTy *> IdleBySize;
  /// Idle blocks that go at the next release, whatever the limit.
  size_t NumUnpooledIdle = 0;
  size_t IdleBytes = 0;
  uint64_t NumRetired = 0;
  bool IsShrinkDue = false;
};

using AllocationTy = MemoryPoolTy::AllocationTy;

} // namespace backhaul

#endif // BACKHAUL_COMMON_DEVICE_MEMORYPOOL_H
