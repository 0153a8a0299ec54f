//===- HeapTest.cpp - The heap and the allocator routines -----------------===//

#include "test/unit/device-runtime/Harness.h"

namespace backhaul::device {
namespace {

using testing::IsSubstring;

/// The blocks that are in use. Fails if two of them overlap.
struct LiveBlocksTy {
  void add(void *Block, size_t Size, size_t Alignment) {
    auto Begin = reinterpret_cast<uintptr_t>(Block);
    KERNEL_ASSERT(Block && Begin % Alignment == 0 &&
                  Heap.contains(Block, Size));
    auto [Position, IsNew] = Ends.emplace(Begin, Begin + Size);
    KERNEL_ASSERT(IsNew);
    KERNEL_ASSERT(Position == Ends.begin() ||
                  std::prev(Position)->second <= Begin);
    KERNEL_ASSERT(++Position == Ends.end() || Begin + Size <= Position->first);
  }
  void remove(void *Block) { Ends.erase(reinterpret_cast<uintptr_t>(Block)); }

  const TestHeapTy &Heap;
  std::map<uintptr_t, uintptr_t> Ends = {};
};

struct RequestTy {
  static RequestTy pickAny(size_t MaxSize) {
    return {pickFlag() ? pick(0, 100) : pickExtreme(0, MaxSize),
            size_t{1} << (pick(0, 3) ? pick(0, 5) : pick(0, 13))};
  }
  size_t countGranules() const {
    return (std::max<size_t>(Size, 1) + HeapGranule - 1) / HeapGranule;
  }

  size_t Size, Alignment;
};

RC_GTEST_PROP(Heap, BlocksNeverOverlapEvenWhenItIsFull, ()) {
  ShapeTy Shape = ShapeTy::pickAny();
  TestHeapTy Heap;
  uint32_t Slot = pick(0, NumHeapSlots - 1);
  for (uint64_t Count = pick(1, 3); Count; --Count)
    Heap.addSegment((Slot += pick(1, 4)) % NumHeapSlots, pickExtreme(1, 3000),
                    pick(0, 127));
  std::vector<RequestTy> Requests(pick(1, 7));
  for (RequestTy &Request : Requests)
    Request = RequestTy::pickAny(6000);
  LiveBlocksTy Live = {Heap};
  size_t NumKept = 0;
  // This is a bare launch, since the heap must not need OpenMP's state.
  RC_ASSERT(simulator::launch(Shape, [&] {
              constexpr uint32_t NumRounds = 3;
              for (uint32_t Round = 1; Round <= NumRounds; ++Round) {
                RequestTy Request =
                    Requests[(hardware::threadId() + Round) % Requests.size()];
                void *Block =
                    tryAllocateOnHeap(Request.Size, Request.Alignment);
                if (!Block)
                  continue;
                Live.add(Block, Request.Size, Request.Alignment);
                preempt();
                if (Round == NumRounds) {
                  NumKept += Request.countGranules();
                  break;
                }
                Live.remove(Block);
                __backhaul_heap_release(Block, Request.Size);
              }
            }) == "");
  RC_ASSERT(Heap.countUsedGranules() == NumKept);
}

RC_GTEST_PROP(Heap, OneThreadFailsOnlyIfNoGapFits, ()) {
  uint32_t NumGranules = pick(1, 2000);
  TestHeapTy Heap;
  Heap.addSegment(0, NumGranules, pick(0, 127));
  std::vector<RequestTy> Requests(pick(1, 60));
  for (RequestTy &Request : Requests)
    Request = RequestTy::pickAny(NumGranules * HeapGranule / 4);
  uint64_t Released = pick(0, UINT64_MAX);
  LiveBlocksTy Live = {Heap};
  RC_ASSERT(simulator::launch({}, [&] {
              size_t Size = size_t{NumGranules} * HeapGranule;
              void *Whole = __backhaul_heap_allocate(Size, 1);
              __backhaul_heap_release(Whole, Size);
              auto Begin = reinterpret_cast<uintptr_t>(Whole);
              Live.Ends[Begin + Size] = Begin + Size;
              for (auto [Bytes, Alignment] : Requests) {
                size_t Taken =
                    RequestTy{Bytes, 1}.countGranules() * HeapGranule;
                bool Fits = false;
                uintptr_t Gap = Begin;
                for (auto [First, End] : Live.Ends) {
                  Fits |= Gap + -Gap % Alignment + Taken <= First;
                  Gap = End;
                }
                void *Block = tryAllocateOnHeap(Bytes, Alignment);
                KERNEL_ASSERT(Fits == (Block != nullptr));
                Released >>= 1;
                if (Block && Released & 1)
                  __backhaul_heap_release(Block, Bytes);
                else if (Block)
                  Live.add(Block, Taken, Alignment);
              }
            }) == "");
}

RC_GTEST_PROP(Heap, ThreeTimesTheNeedIsEnough, ()) {
  // The host gives the heap this much (common/program/DeviceHeap.cpp).
  constexpr uint32_t Headroom = 3;
  ShapeTy Shape = ShapeTy::pickAny(8);
  Shape.BlockSize = std::min(Shape.BlockSize, 70U);
  Shape.MaxResidentBlocks = pick(1, Shape.NumBlocks);
  RequestTy OfTeam = {pickExtreme(1, 100000), 16};
  std::vector<RequestTy> OfThread(pick(1, 3));
  size_t Need = OfTeam.countGranules();
  for (RequestTy &Request : OfThread) {
    Request = {pickFlag() ? pick(1, 64) : pickExtreme(1, 5000), 16};
    Need += Request.countGranules() * Shape.BlockSize;
  }
  RC_LOG() << "team " << OfTeam.Size << ", thread " << OfThread[0].Size << ", "
           << OfThread.back().Size << " of " << OfThread.size() << ", resident "
           << Shape.MaxResidentBlocks;
  TestHeapTy Heap(Headroom * Need * Shape.MaxResidentBlocks);
  std::function<void(size_t)> Hold = [&](size_t Index) {
    if (Index == OfThread.size())
      return teamBarrier();
    auto [Size, Alignment] = OfThread[Index];
    void *Block = __backhaul_heap_allocate(Size, Alignment);
    Hold(Index + 1);
    __backhaul_heap_release(Block, Size);
  };
  RC_ASSERT(target(Shape, [&] {
              bool IsSPMD = Shape.isSPMD();
              void *Block = (IsSPMD ? __backhaul_allocate_for_team
                                    : __backhaul_allocate_for_main)(
                  OfTeam.Size, OfTeam.Alignment);
              KERNEL_ASSERT(Heap.contains(Block, OfTeam.Size));
              parallel(0, [&] { Hold(0); });
              (IsSPMD ? __backhaul_release_for_team
                      : __backhaul_release_for_main)(Block, OfTeam.Size);
            }) == "");
  RC_ASSERT(Heap.countUsedGranules() == 0U);
}

RC_GTEST_PROP(Heap, ATeamsThreadsAgreeOnItsVariables, ()) {
  ShapeTy Shape = ShapeTy::pickAny();
  Shape.Mode = KernelModeTy::SPMD;
  TestHeapTy Heap(100);
  std::vector<std::array<void *, 3>> Seen(Shape.NumBlocks);
  RC_ASSERT(target(Shape, [&] {
              auto &Variables = Seen[omp_get_team_num()];
              for (void *&Variable : Variables) {
                void *Own = __backhaul_allocate_for_team(8, 8);
                KERNEL_ASSERT(!Variable || Variable == Own);
                Variable = Own;
              }
              for (void *Variable : Variables)
                __backhaul_release_for_team(Variable, 8);
            }) == "");
  RC_ASSERT(Heap.countUsedGranules() == 0U);
}

TEST(Heap, SmallBlocksLeaveRoomForALargeOne) {
  constexpr uint32_t NumGranules = 1 << 17;
  TestHeapTy Heap(NumGranules);
  ASSERT_EQ(simulator::launch({16, 128, 4},
                              [] { __backhaul_heap_allocate(HeapGranule, 1); }),
            "");
  EXPECT_EQ(
      simulator::launch(
          {},
          [] { __backhaul_heap_allocate(NumGranules / 2 * HeapGranule, 1); }),
      "");
}

TEST(Heap, MisuseGetsAMessage) {
  auto Allocate = [](size_t Size) {
    return simulator::launch({}, [=] { __backhaul_heap_allocate(Size, 1); });
  };
  EXPECT_PRED_FORMAT2(IsSubstring, "no device heap", Allocate(1));
  TestHeapTy Heap(10);
  for (size_t Size : {size_t{321}, size_t{1} << 37, SIZE_MAX})
    EXPECT_PRED_FORMAT2(IsSubstring, "LIBOMPTARGET_HEAP_SIZE", Allocate(Size));
  EXPECT_PRED_FORMAT2(
      IsSubstring, "not from this device's heap",
      simulator::launch({}, [&] { __backhaul_heap_release(&Heap, 1); }));
}

RC_GTEST_PROP(Heap, ArraysAreReleasedDownToAMark, ()) {
  TestHeapTy Heap(20000);
  std::vector<RequestTy> Requests(pick(1, 6));
  for (RequestTy &Request : Requests)
    Request = RequestTy::pickAny(3000);
  size_t NumKept = pick(0, Requests.size() - 1);
  LiveBlocksTy Live = {Heap};
  RC_ASSERT(simulator::launch({}, [&] {
              ArrayHeaderTy *Top = nullptr, *Mark = nullptr;
              size_t UsedAtMark = 0;
              for (size_t Index = 0; Index < Requests.size(); ++Index) {
                if (Index == NumKept) {
                  Mark = Top;
                  UsedAtMark = Heap.countUsedGranules();
                }
                auto [Size, Alignment] = Requests[Index];
                void *Array = __backhaul_push_array(Top, Size, Alignment);
                Live.add(Array, Size, Alignment);
                std::memset(Array, 0, Size);
              }
              __backhaul_pop_arrays(Top, Mark);
              KERNEL_ASSERT(Heap.countUsedGranules() == UsedAtMark);
              __backhaul_pop_arrays(Top, nullptr);
            }) == "");
  RC_ASSERT(Heap.countUsedGranules() == 0U);
}

/// Calls omp_init_allocator().
uintptr_t makeAllocator(std::initializer_list<AllocatorTraitTy> Traits) {
  return omp_init_allocator(0, Traits.size(), Traits.begin());
}

RC_GTEST_PROP(Allocators, CallocClearsAndReallocKeeps, ()) {
  ShapeTy Shape = ShapeTy::pickAny(1);
  Shape.BlockSize = std::min(Shape.BlockSize, 20U);
  TestHeapTy Heap(20000);
  size_t Count = pick(1, 40), Width = pick(1, 9), NewSize = pick(1, 500);
  size_t Alignment = 1 << pick(0, 10), OfAllocator = 1 << pick(0, 10);
  LiveBlocksTy Live = {Heap};
  RC_ASSERT(targetParallel(Shape, [&] {
              uintptr_t Allocator =
                  makeAllocator({{AllocatorTraitTy::Alignment, OfAllocator}});
              omp_set_default_allocator(Allocator);
              size_t Size = Count * Width;
              auto *Old = static_cast<char *>(
                  omp_aligned_calloc(Alignment, Count, Width, NullAllocator));
              Live.add(Old, Size, std::max(Alignment, OfAllocator));
              KERNEL_ASSERT(size_t(std::count(Old, Old + Size, 0)) == Size);
              char Mark = 1 + omp_get_thread_num();
              std::memset(Old, Mark, Size);
              Live.remove(Old);

              // The memory stays with the allocator that it came from.
              omp_set_default_allocator(DefaultMemoryAllocator);
              auto *New = static_cast<char *>(
                  omp_realloc(Old, NewSize, NullAllocator, NullAllocator));
              Live.add(New, NewSize, OfAllocator);
              teamBarrier();
              Size = std::min(Size, NewSize);
              KERNEL_ASSERT(size_t(std::count(New, New + Size, Mark)) == Size);
              Live.remove(New);
              KERNEL_ASSERT(!omp_realloc(New, 0, NullAllocator, NullAllocator));
              omp_destroy_allocator(Allocator);
            }) == "");
  RC_ASSERT(Heap.countUsedGranules() == 0U);
}

RC_GTEST_PROP(Allocators, PoolsServeTheirSizeAndThenFallBack, ()) {
  ShapeTy Shape = ShapeTy::pickAny(1);
  TestHeapTy Heap(30000);
  size_t Size = pick(1, 100);
  uint32_t NumThreads = Shape.getTeamSize();
  uint64_t InFirst = pick(0, NumThreads), InSecond = pick(0, NumThreads);
  uintptr_t LastResort = pick(AllocatorTy::DefaultMemory, AllocatorTy::Null);
  uintptr_t First = 0;
  RC_ASSERT(target({}, [&] {
              uintptr_t Second =
                  makeAllocator({{AllocatorTraitTy::PoolSize, InSecond * Size},
                                 {AllocatorTraitTy::Fallback, LastResort}});
              First = makeAllocator(
                  {{AllocatorTraitTy::PoolSize, InFirst * Size + Size - 1},
                   {AllocatorTraitTy::Fallback, AllocatorTy::OtherAllocator},
                   {AllocatorTraitTy::FallbackData, Second}});
            }) == "");
  // The second round shows that omp_free() refills the pools.
  for (int Round = 0; Round < 2; ++Round) {
    uint64_t NumServed = 0;
    RC_ASSERT(targetParallel(Shape, [&] {
                void *Memory = omp_alloc(Size, First);
                NumServed += Memory != nullptr;
                teamBarrier();
                omp_free(Memory, NullAllocator);
              }) == "");
    RC_ASSERT(NumServed ==
              (LastResort == AllocatorTy::Null
                   ? std::min<uint64_t>(InFirst + InSecond, NumThreads)
                   : NumThreads));
  }
}

TEST(Allocators, RunningOutReturnsNullOrEndsTheKernel) {
  TestHeapTy Heap(10);
  __backhaul_heap_failures = 0;
  EXPECT_EQ(
      target({},
             [] {
               KERNEL_ASSERT(!omp_alloc(0, NullAllocator));
               KERNEL_ASSERT(!omp_alloc(SIZE_MAX, NullAllocator));
               KERNEL_ASSERT(!omp_calloc(size_t{1} << 63, 2, NullAllocator));
               void *Kept = omp_alloc(8, NullAllocator);
               KERNEL_ASSERT(
                   !omp_realloc(Kept, 1000, NullAllocator, NullAllocator));
               omp_free(Kept, NullAllocator);
             }),
      "");
  EXPECT_PRED_FORMAT2(IsSubstring, "LIBOMPTARGET_HEAP_SIZE",
                      simulator::getOutput());
  EXPECT_EQ(std::ranges::count(simulator::getOutput(), '\n'), 1);
  EXPECT_EQ(Heap.countUsedGranules(), 0U);

  EXPECT_PRED_FORMAT2(IsSubstring, "LIBOMPTARGET_HEAP_SIZE",
                      target({}, [] { __kmpc_alloc(0, 1000, nullptr); }));
  EXPECT_PRED_FORMAT2(
      IsSubstring, "pool_size", target({}, [] {
        omp_alloc(9, makeAllocator(
                         {{AllocatorTraitTy::PoolSize, 8},
                          {AllocatorTraitTy::Fallback, AllocatorTy::Abort}}));
      }));
}

TEST(Allocators, BadTraitsAreRefused) {
  TestHeapTy Heap(10);
  for (AllocatorTraitTy Trait :
       {AllocatorTraitTy{AllocatorTraitTy::Alignment, 24},
        {AllocatorTraitTy::Fallback, 3},
        {AllocatorTraitTy::Fallback, AllocatorTy::OtherAllocator}})
    EXPECT_PRED_FORMAT2(IsSubstring, "uses_allocators", target({}, [&] {
                          KERNEL_ASSERT(makeAllocator({Trait}) ==
                                        NullAllocator);
                          __kmpc_init_allocator(0, nullptr, 1, &Trait);
                        }));
  EXPECT_PRED_FORMAT2(IsSubstring, "power of two", target({}, [] {
                        omp_aligned_alloc(24, 48, NullAllocator);
                      }));
}

} // namespace
} // namespace backhaul::device
