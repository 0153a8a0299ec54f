//===- Harness.h - The device runtime on the simulated GPU ------*- C++ -*-===//
//
// Includes the runtime's sources, which have no header for their entry points,
// and calls those as clang's code does after the plugin has lowered it. So all
// tests of one program are compiled as one unit.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_TEST_UNIT_DEVICE_RUNTIME_HARNESS_H
#define BACKHAUL_TEST_UNIT_DEVICE_RUNTIME_HARNESS_H

// NOLINTBEGIN(bugprone-suspicious-include)
#include "device-runtime/gpu/Allocators.cpp"
#include "device-runtime/gpu/Dispatch.cpp"
#include "device-runtime/gpu/Doacross.cpp"
#include "device-runtime/gpu/Heap.cpp"
#include "device-runtime/gpu/Kernel.cpp"
#include "device-runtime/gpu/Locks.cpp"
#include "device-runtime/gpu/Reductions.cpp"
#include "device-runtime/gpu/Routines.cpp"
#include "device-runtime/gpu/StaticLoops.cpp"
#include "device-runtime/gpu/Synchronization.cpp"
#include "device-runtime/gpu/Tasks.cpp"
#include "device-runtime/gpu/Variables.cpp"
// NOLINTEND(bugprone-suspicious-include)

#include "test/unit/device-runtime/Simulator.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <cstring>
#include <list>

namespace backhaul::device {

using simulator::preempt;
using BodyTy = std::function<void()>;

/// Draws a number from [Low, High], all equally likely.
inline uint64_t pick(uint64_t Low, uint64_t High) {
  uint64_t Span = std::min(High - Low, UINT64_MAX - 1) + 1;
  return Low + *rc::gen::resize(rc::kNominalSize,
                                rc::gen::inRange<uint64_t>(0, Span));
}

inline bool pickFlag() { return pick(0, 1); }

/// Draws a number from [Low, High] whose distance from one of the two has any
/// number of digits with equal likelihood.
inline uint64_t pickExtreme(uint64_t Low, uint64_t High) {
  uint64_t Distance =
      pick(0, (High - Low) >> pick(0, std::bit_width((High - Low) >> 1)));
  return pickFlag() ? High - Distance : Low + Distance;
}

/// A kernel's launch, and what its outermost parallel regions ask for.
struct ShapeTy : simulator::GridTy {
  static ShapeTy pickAny(uint32_t MaxTeams = 3) {
    ShapeTy Shape;
    Shape.NumBlocks = pick(1, MaxTeams);
    Shape.MaxResidentBlocks = pick(1, 3);
    // Large blocks are slow to simulate, so they are rare.
    uint64_t Rarity = pick(0, 99);
    Shape.BlockSize = Rarity < 20   ? pick(1, 4)
                      : Rarity < 40 ? hardware::WarpSize * pick(1, 3)
                      : Rarity < 98 ? pick(1, 100)
                                    : pickExtreme(101, hardware::MaxBlockSize);
    Shape.Seed = pick(0, UINT32_MAX);
    Shape.Mode = pickFlag() ? KernelModeTy::SPMD : KernelModeTy::Generic;
    Shape.Requested = pickFlag() ? pick(1, Shape.BlockSize + 2) : 0;
    RC_LOG() << Shape.NumBlocks << " blocks of " << Shape.BlockSize
             << " threads, " << (Shape.isSPMD() ? "SPMD" : "generic")
             << ", num_threads " << Shape.Requested << '\n';
    return Shape;
  }

  bool isSPMD() const { return Mode == KernelModeTy::SPMD; }
  uint32_t getTeamSize() const {
    return Requested ? std::min(Requested, BlockSize) : BlockSize;
  }

  KernelModeTy Mode = KernelModeTy::Generic;
  /// The num_threads clause, or zero.
  uint32_t Requested = 0;
};

/// Stack memory that the runtime must not expect to be initialised.
template <typename T> struct GarbageTy {
  GarbageTy() { std::memset(static_cast<void *>(&Value), 0xA5, sizeof(T)); }
  T Value;
};

/// Runs \p Body as the code of a target region. Returns as launch() does.
[[nodiscard]] inline std::string target(const ShapeTy &Shape,
                                        const BodyTy &Body,
                                        LaunchEnvironmentTy *Launch = nullptr) {
  return simulator::launch(Shape, [&] {
    GarbageTy<ThreadTy> Thread;
    GarbageTy<TaskTy> Task;
    if (!__backhaul_begin_kernel(Thread.Value, Task.Value, Shape.Mode, Launch))
      return;
    Body();
    __backhaul_end_kernel(Shape.Mode);
  });
}

/// Runs \p Body as a parallel region.
inline void parallel(uint32_t Requested, const BodyTy &Body,
                     uint32_t Flags = 0) {
  if (!__backhaul_may_fork()) {
    GarbageTy<TaskTy> Task;
    if (__backhaul_begin_parallel(Task.Value, int32_t(Requested), Flags))
      Body();
    __backhaul_end_parallel(Task.Value, Flags);
    return;
  }
  RegionTy Region = [] {
    void **Arguments = __backhaul_get_fork_arguments(2);
    uint32_t Flags = *static_cast<uint32_t *>(Arguments[0]);
    GarbageTy<TaskTy> Task;
    if (__backhaul_begin_forked(Task.Value, Flags))
      (*static_cast<const BodyTy *>(Arguments[1]))();
    __backhaul_end_forked(Task.Value);
  };
  void *Arguments[] = {&Flags, const_cast<BodyTy *>(&Body)};
  __backhaul_fork(Region, int32_t(Requested), Arguments, 2);
  Region();
}

/// Runs \p Body as a parallel region in each team.
[[nodiscard]] inline std::string
targetParallel(const ShapeTy &Shape, const BodyTy &Body, uint32_t Flags = 0) {
  return target(Shape, [&] { parallel(Shape.Requested, Body, Flags); });
}

inline void teamBarrier() { __kmpc_barrier(nullptr, 0); }

/// Gives the device a heap while it exists.
class TestHeapTy {
public:
  TestHeapTy() { __backhaul_heap.Table = &Table; }
  explicit TestHeapTy(uint32_t NumGranules) : TestHeapTy() {
    addSegment(0, NumGranules);
  }
  TestHeapTy(const TestHeapTy &) = delete;
  ~TestHeapTy() { __backhaul_heap.Table = nullptr; }

  /// The segment starts \p Skew granules after a page boundary.
  void addSegment(uint32_t Slot, uint32_t NumGranules, uint32_t Skew = 0) {
    constexpr uintptr_t Page = 4096;
    auto &[Words, Bytes] = Segments.emplace_back(
        HeaderWords + (NumGranules + 63) / 64,
        Page + (size_t{Skew} + NumGranules) * HeapGranule);
    std::memset(Bytes.data(), 0xA5, Bytes.size());
    auto Address = reinterpret_cast<uintptr_t>(Bytes.data());
    HeapSegmentTy Header = {Address + -Address % Page + Skew * HeapGranule,
                            NumGranules};
    std::memcpy(Words.data(), &Header, sizeof(Header));
    Table.Slots[Slot] =
        reinterpret_cast<uintptr_t>(Words.data()) | SegmentIsReady;
    Table.FirstSlot = Slot;
  }

  bool contains(const void *Block, size_t Size) const {
    return std::ranges::any_of(Segments, [&](const auto &Segment) {
      auto Address = reinterpret_cast<uintptr_t>(Block);
      uint64_t Begin = Segment.first[0];
      return Address >= Begin &&
             Address + Size <= Begin + Segment.first[1] * HeapGranule;
    });
  }

  size_t countUsedGranules() const {
    size_t Count = 0;
    for (const auto &[Words, Bytes] : Segments)
      for (size_t Index = HeaderWords; Index < Words.size(); ++Index)
        Count += std::popcount(Words[Index]);
    return Count;
  }

private:
  static constexpr size_t HeaderWords =
      sizeof(HeapSegmentTy) / sizeof(uint64_t);

  HeapTableTy Table = {};
  /// Each segment's header and bitmap, and its granules.
  std::list<std::pair<std::vector<uint64_t>, std::vector<char>>> Segments;
};

/// Sets OMP_CANCELLATION while it exists.
struct CancellationSettingTy {
  explicit CancellationSettingTy(bool IsEnabled) {
    __backhaul_device_settings.IsCancellationEnabled = IsEnabled;
  }
  ~CancellationSettingTy() {
    __backhaul_device_settings.IsCancellationEnabled = false;
  }
};

} // namespace backhaul::device

#endif // BACKHAUL_TEST_UNIT_DEVICE_RUNTIME_HARNESS_H
