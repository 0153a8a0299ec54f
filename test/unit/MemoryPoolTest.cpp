//===- MemoryPoolTest.cpp - The pool and the reserved heap ----------------===//

#include "reverse-offload/server/ReservedHeap.h"
#include "test/unit/Property.h"
#include "test/unit/TestPool.h"

#include "llvm/Support/SaveAndRestore.h"

#include <cstring>
#include <thread>

using namespace backhaul;

namespace {

/// The ranges that are in use, by address.
class LiveRangesTy {
public:
  /// Returns false if the range overlaps another.
  bool add(const void *Begin, size_t Size) {
    auto Next = Ends.lower_bound(toAddress(Begin));
    bool IsApart =
        (Next == Ends.end() || toAddress(Begin) + Size <= Next->first) &&
        (Next == Ends.begin() || std::prev(Next)->second <= toAddress(Begin));
    Ends[toAddress(Begin)] = toAddress(Begin) + Size;
    return IsApart;
  }
  void remove(const void *Begin) { Ends.erase(toAddress(Begin)); }

private:
  std::map<uintptr_t, uintptr_t> Ends;
};

template <typename T> T takeAny(std::vector<T> &Values) {
  std::swap(Values[pick(0, Values.size() - 1)], Values.back());
  T Taken = std::move(Values.back());
  Values.pop_back();
  return Taken;
}

TEST(MemoryPoolTest, LoopsDoNotReachTheSource) {
  TestPoolTy Test(64 * MiB);
  for (size_t Size : {size_t{0}, 3 * KiB, MiB, 5 * MiB}) {
    void *First = Test.allocate(Size).get();
    unsigned NumTaken = Test.NumTaken;
    for (int Round = 0; Round < 10; ++Round)
      EXPECT_EQ(Test.allocate(Size).get(), First);
    EXPECT_EQ(Test.NumTaken, NumTaken);
  }
}

TEST(MemoryPoolTest, ReleasesTheOldestBlockAboveTheIdleLimit) {
  TestPoolTy Test(64 * MiB, {SIZE_MAX, 12 * MiB});
  for (size_t Size : {4 * MiB, 2 * MiB, 8 * MiB})
    Test.allocate(Size);
  EXPECT_EQ(Test.TakenBytes, 10 * MiB);
  EXPECT_EQ(Test.Pool.getIdleBytes(), 10 * MiB);
}

TEST(MemoryPoolTest, DoesNotKeepWhatIsAboveTheThreshold) {
  TestPoolTy Test(64 * MiB, {KiB, SIZE_MAX});
  AllocationTy Block = Test.allocate(KiB + 1);
  EXPECT_EQ(Test.TakenBytes, KiB + 1);
  Block = {};
  EXPECT_EQ(Test.TakenBytes, 0U);
}

TEST(MemoryPoolTest, GivesBackIdleMemoryBeforeItFails) {
  TestPoolTy Test(8 * MiB);
  Test.allocate(1);
  Test.allocate(4 * MiB);
  AllocationTy All = Test.allocate(8 * MiB);
  for (size_t Size : {size_t{1}, size_t{PTRDIFF_MAX} - 1, SIZE_MAX})
    EXPECT_FAILURE(Test.Pool.allocate(Size), "out of test memory");
  All = {};
  EXPECT_TRUE(Test.allocate(1));
}

TEST(MemoryPoolTest, PutsReleasesOffWhileAKernelMayCall) {
  TestPoolTy Test(64 * MiB, {SIZE_MAX, 0});
  {
    KernelGateTy::CallingKernelTy Kernel(Test.Gate);
    Test.allocate(4 * MiB);
    Test.Pool.releaseIdle();
    EXPECT_EQ(Test.TakenBytes, 4 * MiB);
  }
  EXPECT_EQ(Test.TakenBytes, 0U);
}

TEST(MemoryPoolTest, DoesNotReleaseFromAHostFunction) {
  TestPoolTy Test(64 * MiB, {SIZE_MAX, 0});
  {
    const process::HostCallTy Call;
    llvm::SaveAndRestore InHostFunction(process::WaitingCall, &Call);
    Test.allocate(4 * MiB);
    Test.Pool.releaseIdle();
  }
  EXPECT_EQ(Test.TakenBytes, 4 * MiB);
  Test.Pool.releaseIdle();
  EXPECT_EQ(Test.TakenBytes, 0U);
}

TEST(MemoryPoolTest, AdoptsOnlyWhatWasDisowned) {
  TestPoolTy Test(64 * MiB);
  EXPECT_FALSE(Test.Pool.adopt(&Test));
  for (size_t Size : {KiB, 4 * MiB}) {
    AllocationTy Owned = Test.allocate(Size);
    EXPECT_FALSE(Test.Pool.adopt(Owned.get()));
    void *Pointer = Owned.disown();
    EXPECT_FALSE(Test.Pool.adopt(advance(Pointer, MemoryPoolTy::Alignment)));
    EXPECT_EQ(Test.Pool.adopt(Pointer).get(), Pointer);
    EXPECT_FALSE(Test.Pool.adopt(Pointer));
  }
}

TEST(MemoryPoolTest, ThreadsNeverShareAChunk) {
  TestPoolTy Test(256 * MiB, {SIZE_MAX, 4 * MiB});
  auto Work = [&Test](char Tag) {
    for (unsigned Round = 0; Round < 1000; ++Round) {
      size_t Size = KiB << Round % 12;
      auto *Bytes = static_cast<char *>(Test.allocate(Size).disown());
      Bytes[0] = Bytes[Size - 1] = Tag;
      if (Round % 64 == 0)
        Test.Pool.releaseIdle();
      EXPECT_TRUE(Bytes[0] == Tag && Bytes[Size - 1] == Tag);
      EXPECT_TRUE(Test.Pool.adopt(Bytes));
    }
  };
  std::jthread Threads[] = {std::jthread(Work, 1), std::jthread(Work, 2),
                            std::jthread(Work, 3)};
}

RC_GTEST_PROP(MemoryPoolTest, KeepsAllocationsAlignedApartAndAccounted, ()) {
  MemoryPoolTy::LimitsTy Limits = {pick(0, 1) ? SIZE_MAX : pickSize(21),
                                   pick(0, 8) * MiB};
  TestPoolTy Test(SIZE_MAX, Limits);
  LiveRangesTy Ranges;
  std::vector<AllocationTy> Live;
  for (size_t Steps = pick(1, 40); Steps; --Steps) {
    if (Live.empty() || pick(0, 2)) {
      size_t Size = pickSize(12) << pick(0, 10);
      void *Begin = Live.emplace_back(Test.allocate(Size)).get();
      size_t Alignment =
          std::clamp(Size & -Size, MemoryPoolTy::Alignment, 4 * KiB);
      RC_ASSERT(toAddress(Begin) % Alignment == 0U);
      RC_ASSERT(Ranges.add(Begin, Size));
    } else {
      Ranges.remove(takeAny(Live).get());
    }
    RC_ASSERT(Test.Pool.getIdleBytes() <= Limits.MaxIdleBytes);
  }
  Live.clear();
  Test.Pool.releaseIdle();
  RC_ASSERT(Test.TakenBytes.load() == 0U);
}

struct ReservedHeapTest : testing::Test {
  static constexpr size_t Size = 64 * KiB;
  ReservedHeapTest() { Heap.reserve(Memory.allocate(Size), Size); }

  TestPoolTy Memory{2 * MiB};
  reverse::ReservedHeapTy Heap;
};

TEST_F(ReservedHeapTest, RefusesWhatItCannotDo) {
  EXPECT_EQ(Heap.allocate(Size + 1), nullptr);
  EXPECT_EQ(Heap.allocate(SIZE_MAX), nullptr);
  void *All = Heap.allocate(Size - 1);
  EXPECT_EQ(Heap.allocate(1), nullptr);
  EXPECT_FALSE(Heap.free(advance(All, 1)));
  EXPECT_TRUE(Heap.free(All));
  EXPECT_FALSE(Heap.free(All));
}

RC_GTEST_FIXTURE_PROP(ReservedHeapTest, JoinsGapsInAnyOrder, ()) {
  LiveRangesTy Ranges;
  std::vector<void *> Live;
  for (size_t Steps = pick(1, 60); Steps; --Steps) {
    size_t Wanted = pickSize(14);
    if (void *Begin = pick(0, 2) ? Heap.allocate(Wanted) : nullptr) {
      RC_ASSERT(toAddress(Begin) % MemoryPoolTy::Alignment == 0U);
      RC_ASSERT(Ranges.add(Begin, Wanted));
      Live.push_back(Begin);
    } else if (!Live.empty()) {
      void *Freed = takeAny(Live);
      Ranges.remove(Freed);
      RC_ASSERT(Heap.free(Freed));
    }
  }
  while (!Live.empty())
    RC_ASSERT(Heap.free(takeAny(Live)));
  RC_ASSERT(toAddress(Heap.allocate(Size)) != 0U);
}

} // namespace
