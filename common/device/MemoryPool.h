//===- MemoryPool.h - A caching allocator for device memory -----*- C++ -*-===//
//
// The driver takes tens of microseconds to allocate, and its free waits for all
// running kernels. So the pool obtains blocks from the driver, and caches
// unused ("idle") blocks up to a limit. A request of up to 1 MiB gets a chunk
// of a slab, which is a 2 MiB block divided into equal chunks. A slab holds as
// many chunks as the driver would fit into it, so the pool wastes no more than
// the driver does. All bookkeeping is in host memory.
//
// Examples of allocation, with the default settings:
//
//   Request     Gets
//   1000 B      a 1024 B chunk, one of 2048 in its slab
//   100000 B    a 102400 B chunk (25 pages), one of 20
//   103000 B    a 104448 B chunk, also one of 20
//   5 MiB       a 6 MiB block of its own
//
// Example of freeing, with an idle limit of 256 MiB. The program frees the 100
// MiB blocks A, B and C in that order. A and B stay in the pool. C brings the
// idle total to 300 MiB, so the oldest block, A, is released to the driver. If
// a calling kernel is running, the gate (KernelGate.h) defers that release. A
// 100 MiB request in the meantime reuses C, the most recently freed block, and
// then the deferred release finds the pool within its limit and keeps A.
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

/// The pool for one kind of memory on one device. Thread-safe.
class MemoryPoolTy {
  struct BlockTy;

public:
  /// Every allocation is aligned to this, and to any larger power of two, up to
  /// a page, that divides its size. Textures need this much.
  static constexpr size_t Alignment = 512;

  /// LLVM's runtime caches freed allocations up to this size. It returns larger
  /// ones to the driver, whose free waits for all kernels. Programs rely on
  /// both: that a small free does not wait, and that a large one does.
  static constexpr size_t LargestFreeWithoutWait = 8 * KiB;

  /// The underlying allocator, from which the pool obtains its blocks.
  struct SourceTy {
    /// Names the memory in error messages, as in "device memory".
    StringRef Name;
    /// Returns null when memory has run out.
    unique_function<Expected<void *>(size_t Size)> Allocate;
    /// May wait for running kernels.
    unique_function<void(void *Block, size_t Size)> Release;
    /// Optional. Whether kernels are running that Release would wait for.
    unique_function<bool()> IsBusy = nullptr;
  };

  struct LimitsTy {
    /// Larger requests get a block of their own, released as soon as possible.
    size_t LargestPooled;
    size_t MaxIdleBytes;
    /// With more idle bytes than this, the pool no longer lets a
    /// KernelGateTy::UnseenKernelsTy defer releases.
    size_t MaxDeferredBytes = SIZE_MAX;
  };

  /// Owns one allocation, or nothing. The destructor returns it to the pool.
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

    /// Whether LLVM's runtime would wait for all kernels when freeing this
    /// allocation, whereas the pool may not.
    bool skipsDriverWait() const {
      return Block && Block->Pool->Limits.LargestPooled == SIZE_MAX &&
             Block->ChunkSize > LargestFreeWithoutWait;
    }

    size_t getSize() const { return Block->ChunkSize; }

    /// Gives up ownership and returns the raw pointer. The memory stays
    /// allocated until MemoryPoolTy::adopt() takes it back.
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

  /// If the source is out of memory, releases all idle blocks and tries again.
  Expected<AllocationTy> allocate(size_t Size);

  /// Takes back a pointer that disown() returned. The result is empty for any
  /// other pointer.
  AllocationTy adopt(void *Pointer);

  /// The begin and end of the block that contains \p Address, or an empty
  /// range.
  std::pair<uintptr_t, uintptr_t> findExtent(uintptr_t Address);

  /// Releases all idle memory to the source, as soon as the gate allows.
  /// Releases nothing when called from a host function.
  void releaseIdle();

  size_t getIdleBytes();

private:
  static constexpr size_t SlabSize = 2 * MiB;
  static constexpr size_t LargestChunk = SlabSize / 2;
  static constexpr unsigned NumSizeClasses = 192;
  /// How many size classes may keep their last slab when it becomes empty.
  static constexpr unsigned MaxKeptSlabs = 16;

  struct SizeClassTy;

  /// One allocation from the source: a slab, a large allocation, or idle.
  struct BlockTy : llvm::ilist_node<BlockTy> {
    MemoryPoolTy *Pool = nullptr;
    void *Base = nullptr;
    size_t Size = 0;
    bool IsPooled = false;
    /// The value of NumRetired when the block last became idle.
    uint64_t IdleSince = 0;
    /// Null unless the block is a slab. Changes only while no part of the block
    /// is in use.
    std::atomic<SizeClassTy *> Class = nullptr;

    // In a slab, the size class's lock guards the fields below. Any other block
    // counts as a single chunk, and BlocksLock guards them.
    size_t ChunkSize = 0;
    unsigned NumFree = 0;
    llvm::BitVector Free;
    llvm::BitVector Disowned;
  };

  /// The slabs of one chunk size.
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
  /// Makes \p Block idle. If that exceeds the limit and \p MayWait is set, has
  /// the gate release blocks, which may wait for kernels.
  void retire(BlockTy &Block, bool MayWait);
  /// The caller must hold BlocksLock.
  bool isOverLimit() const;
  size_t getRoomForIdleBlocks() const;
  void retireEmptySlabs();
  /// The caller must hold a KernelGateTy::QuietTy.
  void shrinkTo(size_t MaxIdleBytes);
  SpinLockTy &getLock(BlockTy &Block);

  SourceTy Source;
  const LimitsTy Limits;
  KernelGateTy &Gate;
  std::array<SizeClassTy, NumSizeClasses> Classes;
  std::atomic<unsigned> NumKeptSlabs = 0;

  /// Guards the fields below. Never held together with a size class's lock, or
  /// across a call to the source.
  SpinLockTy BlocksLock;
  /// All blocks, by base address.
  std::map<uintptr_t, BlockTy> Blocks;
  /// The idle blocks. Their total may exceed the limit while releases are
  /// deferred.
  std::multimap<size_t, BlockTy *> IdleBySize;
  /// The number of idle blocks that are too large to cache. The next shrinkTo()
  /// releases them regardless of the limit.
  size_t NumUnpooledIdle = 0;
  size_t IdleBytes = 0;
  uint64_t NumRetired = 0;
  /// Whether retire() has already passed a shrinkTo() to the gate.
  bool IsShrinkDue = false;
};

using AllocationTy = MemoryPoolTy::AllocationTy;

} // namespace backhaul

#endif // BACKHAUL_COMMON_DEVICE_MEMORYPOOL_H
