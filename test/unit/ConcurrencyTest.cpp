//===- ConcurrencyTest.cpp - The gate, shared copies and doorbells --------===//

#include "common/device/GenericStream.h"
#include "common/device/KernelGate.h"
#include "common/support/ParallelCopy.h"
#include "reverse-offload/server/Doorbells.h"
#include "test/unit/Testing.h"

#include <numeric>
#include <thread>

using namespace backhaul;
using namespace backhaul::reverse;
using CallingKernelTy = KernelGateTy::CallingKernelTy;

namespace {

constexpr DurationTy NoPatience = DurationTy::zero();

void inThreads(unsigned Count, function_ref<void(unsigned)> Body) {
  std::vector<std::jthread> Threads;
  for (unsigned Index = 0; Index < Count; ++Index)
    Threads.emplace_back(Body, Index);
}

struct TestEventTy final : GenericEventTy {
  Expected<bool> isReached() override {
    if (HasFaulted)
      return makeError("a kernel faulted");
    return IsReached;
  }
  bool IsReached = false;
  bool HasFaulted = false;
};

TEST(KernelGateTest, IsQuietOnlyOnceAllCallingKernelsHaveEnded) {
  KernelGateTy Gate;
  EXPECT_TRUE(Gate.acquireQuiet(NoPatience) && Gate.acquireQuiet(NoPatience));

  TestEventTy Ends[2];
  CallingKernelTy First(Gate), Second(Gate);
  First.setEndEvent(Ends[0]);
  Ends[0].IsReached = true;
  EXPECT_FALSE(Gate.acquireQuiet(NoPatience));
  Second.setEndEvent(Ends[1]);
  EXPECT_FALSE(Gate.acquireQuiet(std::chrono::milliseconds(1)));
  Ends[1].HasFaulted = true;
  EXPECT_TRUE(Gate.acquireQuiet(NoPatience));
}

TEST(KernelGateTest, RunsWhatWasPutOffAfterTheLastKernel) {
  KernelGateTy Gate;
  std::string Ran;
  Gate.whenQuiet([&] { Ran += 'a'; });
  {
    CallingKernelTy Outer(Gate);
    Gate.whenQuiet([&] { Ran += 'b'; });
    {
      CallingKernelTy Inner(Gate);
      Gate.whenQuiet([&] { Gate.whenQuiet([&] { Ran += 'c'; }); });
    }
    EXPECT_EQ(Ran, "a");
  }
  EXPECT_EQ(Ran, "abc");
}

TEST(KernelGateTest, KeepsKernelsAndQuietApart) {
  KernelGateTy Gate;
  std::atomic<int> NumKernels = 0, NumQuiet = 0;
  auto Exclude = [](std::atomic<int> &Own, std::atomic<int> &Other) {
    ++Own;
    std::this_thread::yield();
    EXPECT_EQ(Other, 0);
    --Own;
  };
  inThreads(4, [&](unsigned Index) {
    for (int Round = 0; Round < 50; ++Round) {
      if (Index < 2) {
        CallingKernelTy Kernel(Gate);
        Exclude(NumKernels, NumQuiet);
      } else if (Index == 2) {
        KernelGateTy::QuietTy Quiet = Gate.acquireQuiet();
        Exclude(NumQuiet, NumKernels);
      } else {
        Gate.whenQuiet([&] { Exclude(NumQuiet, NumKernels); });
      }
    }
  });
}

TEST(ParallelCopyTest, CopiesExactlyTheRangeForEachCaller) {
  inThreads(3, [](unsigned Index) {
    std::vector<uint32_t> Words(MiB / 2);
    std::iota(Words.begin(), Words.end(), Index << 24);
    StringRef Source(reinterpret_cast<char *>(Words.data()), 2 * MiB);
    for (size_t Size : {size_t{0}, 128 * KiB - 1, 128 * KiB, 128 * KiB + 1,
                        MiB + 7, 160 * KiB}) {
      std::string Copy(Size + 2, '#');
      parallelCopy(&Copy[1], Source.data() + Index, Size);
      EXPECT_TRUE(Copy == '#' + Source.substr(Index, Size).str() + '#') << Size;
    }
  });
}

struct DoorbellsTest : testing::Test {
  DoorbellsTy::ClaimTy ringAndClaim(uint32_t Slot) {
    ++Rung[Slot];
    return Doorbells.claim(Rung, 0).value();
  }

  DoorbellsTy Doorbells;
  uint32_t Rung[NumSlots] = {};
};

TEST_F(DoorbellsTest, ClaimsEachRequestOnceFromTheStartOn) {
  EXPECT_FALSE(Doorbells.claim(Rung, 0));
  Rung[3] = Rung[200] = 1;
  EXPECT_EQ(Doorbells.claim(Rung, 4).value().Slot, 200U);
  EXPECT_EQ(Doorbells.claim(Rung, 201).value().Slot, 3U);
  EXPECT_FALSE(Doorbells.claim(Rung, 0));
}

TEST_F(DoorbellsTest, IgnoresAStaleCopy) {
  ringAndClaim(5);
  EXPECT_EQ(ringAndClaim(5).Sequence, 2U);
  Rung[5] = 1;
  EXPECT_FALSE(Doorbells.claim(Rung, 0));
}

TEST_F(DoorbellsTest, GivesARequestToOneThread) {
  constexpr uint32_t NumRounds = 50;
  std::atomic<unsigned> NumClaims = 0;
  for (uint32_t Round = 1; Round <= NumRounds; ++Round) {
    std::ranges::fill(Rung, Round);
    inThreads(3, [&](unsigned) {
      while (Doorbells.claim(Rung, 0))
        ++NumClaims;
    });
  }
  EXPECT_EQ(NumClaims, NumRounds * NumSlots);
}

TEST_F(DoorbellsTest, BarrierWaitsForEarlierPostsAlone) {
  uint64_t Running = Doorbells.beginPost(ringAndClaim(0));
  Rung[1] = Rung[2] = 1;
  DoorbellsTy::PostBarrierTy Barrier(Doorbells, Rung);
  Doorbells.endPost(Running);
  EXPECT_FALSE(Barrier.isReached()) << "requests of unknown kind are waiting";

  Doorbells.noteCall(Doorbells.claim(Rung, 1).value());
  uint64_t Earlier = Doorbells.beginPost(Doorbells.claim(Rung, 2).value());
  EXPECT_FALSE(Barrier.isReached());
  Doorbells.beginPost(ringAndClaim(3));
  Doorbells.endPost(Earlier);
  EXPECT_TRUE(Barrier.isReached());
}

} // namespace
