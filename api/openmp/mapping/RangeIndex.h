//===- RangeIndex.h - Disjoint ranges, by address ---------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_MAPPING_RANGEINDEX_H
#define BACKHAUL_API_OPENMP_MAPPING_RANGEINDEX_H

#include "common/support/Support.h"

#include "llvm/ADT/IntervalMap.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"

#include <array>
#include <bit>
#include <mutex>

namespace backhaul::omptarget {

/// Maps disjoint address ranges to reference-counted objects, with look-ups in
/// logarithmic time. Thread-safe.
///
/// Each 4 MiB of address space belongs to one of 32 shards, and a range is
/// stored in every shard that it touches. So threads that work on different
/// memory seldom contend, and a look-up of one address takes one lock. Several
/// shards are locked in ascending order, and no other lock is taken meanwhile.
template <typename T> class RangeIndexTy {
public:
  using RefTy = llvm::IntrusiveRefCntPtr<T>;

  /// Returns the object of the lowest range that overlaps [Begin, End), or
  /// null. End must be greater than Begin.
  RefTy find(uintptr_t Begin, uintptr_t End) {
    {
      ShardTy &Shard = Shards[getShard(Begin >> GranuleBits)];
      std::lock_guard Guard(Shard.Lock);
      if (T *Found = Shard.Ranges.lookup(Begin); Found || End == Begin + 1)
        return Found;
    }
    LockedShardsTy Locked(*this, Begin, End);
    return Locked.findLowest();
  }

  /// Stores \p Object and returns null, or else returns the object of an
  /// overlapping range. The caller keeps \p Object alive until it has erased
  /// it.
  RefTy insert(uintptr_t Begin, uintptr_t End, T *Object) {
    LockedShardsTy Locked(*this, Begin, End);
    if (T *Obstacle = Locked.findLowest())
      return Obstacle;
    Locked.forEach(
        [&](ShardTy &Shard) { Shard.Ranges.insert(Begin, End, Object); });
    return nullptr;
  }

  /// Does nothing unless \p Object is stored under the range.
  void erase(uintptr_t Begin, uintptr_t End, const T *Object) {
    LockedShardsTy Locked(*this, Begin, End);
    Locked.forEach([&](ShardTy &Shard) {
      auto Range = Shard.Ranges.find(Begin);
      if (Range.valid() && Range.value() == Object)
        Range.erase();
    });
  }

  /// Returns an object near \p Address that satisfies \p Accepts, or null. The
  /// candidates are the ranges on either side of the address in each shard,
  /// which include its nearest neighbours overall.
  RefTy findNeighbor(uintptr_t Address, function_ref<bool(const T &)> Accepts) {
    for (ShardTy &Shard : Shards) {
      std::lock_guard Guard(Shard.Lock);
      auto Range = Shard.Ranges.find(Address);
      if (Range.valid() && Accepts(*Range.value()))
        return Range.value();
      if (Range != Shard.Ranges.begin() && Accepts(*(--Range).value()))
        return Range.value();
    }
    return nullptr;
  }

  /// Returns all objects that satisfy \p Accepts, in no particular order. The
  /// predicate runs under a shard's lock.
  SmallVector<RefTy, 0> collect(function_ref<bool(T &)> Accepts) {
    SmallVector<RefTy, 0> Result;
    for (auto [Index, Shard] : llvm::enumerate(Shards)) {
      std::lock_guard Guard(Shard.Lock);
      for (auto Range = Shard.Ranges.begin(); Range.valid(); ++Range)
        if (getShard(Range.start() >> GranuleBits) == Index &&
            Accepts(*Range.value()))
          Result.push_back(Range.value());
    }
    return Result;
  }

private:
  static constexpr unsigned GranuleBits = 22;
  static constexpr unsigned ShardBits = 5;
  using ShardSetTy = uint32_t;

  struct alignas(CacheLineSize) ShardTy {
    using RangesTy =
        llvm::IntervalMap<uintptr_t, T *, 8,
                          llvm::IntervalMapHalfOpenInfo<uintptr_t>>;
    std::mutex Lock;
    typename RangesTy::Allocator Nodes;
    RangesTy Ranges{Nodes};
  };

  /// The granule is hashed because threads' stacks and heaps lie a power of two
  /// apart, and would otherwise share a shard.
  static unsigned getShard(uintptr_t Granule) {
    return Granule * 0x9e3779b97f4a7c15 >> (64 - ShardBits);
  }

  /// Holds the locks of all shards that a range touches.
  class LockedShardsTy {
  public:
    LockedShardsTy(RangeIndexTy &Index, uintptr_t Begin, uintptr_t End)
        : Index(Index), Begin(Begin), End(End) {
      for (uintptr_t Granule = Begin >> GranuleBits;
           Granule <= (End - 1) >> GranuleBits && ~Set; ++Granule)
        Set |= ShardSetTy{1} << getShard(Granule);
      forEach([](ShardTy &Shard) { Shard.Lock.lock(); });
    }
    LockedShardsTy(const LockedShardsTy &) = delete;
    ~LockedShardsTy() {
      forEach([](ShardTy &Shard) { Shard.Lock.unlock(); });
    }

    template <typename VisitTy> void forEach(VisitTy Visit) {
      for (ShardSetTy Left = Set; Left; Left &= Left - 1)
        Visit(Index.Shards[std::countr_zero(Left)]);
    }

    T *findLowest() {
      T *Lowest = nullptr;
      uintptr_t Limit = End;
      forEach([&](ShardTy &Shard) {
        auto Range = std::as_const(Shard.Ranges).find(Begin);
        if (Range.valid() && Range.start() < Limit) {
          Limit = Range.start();
          Lowest = Range.value();
        }
      });
      return Lowest;
    }

  private:
    RangeIndexTy &Index;
    const uintptr_t Begin;
    const uintptr_t End;
    ShardSetTy Set = 0;
  };

  std::array<ShardTy, 1U << ShardBits> Shards;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_MAPPING_RANGEINDEX_H
