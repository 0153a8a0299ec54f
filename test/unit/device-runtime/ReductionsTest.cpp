//===- ReductionsTest.cpp - Reductions in a team and across teams ---------===//

#include "test/unit/device-runtime/Harness.h"

namespace backhaul::device {
namespace {

using RecordTy = std::vector<uint32_t>;

/// Even words are sums, which show whether each thread has counted once. Odd
/// words are combined in a way that is neither associative nor commutative, so
/// any change of order changes them.
struct RecordsTy {
  static inline uint32_t NumWords;

  /// Covers the sizes at which the runtime changes its method.
  static void pickSize() { NumWords = pick(0, 9) ? pick(2, 9) : pick(30, 35); }

  static RecordTy of(uint32_t Team, uint32_t Thread) {
    RecordTy Record(NumWords);
    for (uint32_t Word = 0; Word < NumWords; ++Word) {
      uint32_t Value = ((Team * 1024 + Thread) * 64 + Word + 1) * 0x9E3779B1U;
      Record[Word] = Value ^ Value >> 13;
    }
    return Record;
  }

  static void combine(void *Into, void *From) {
    auto *Left = static_cast<uint32_t *>(Into);
    auto *Right = static_cast<uint32_t *>(From);
    for (uint32_t Word = 0; Word < NumWords; ++Word)
      Left[Word] =
          Right[Word] + (Word % 2 ? std::rotl(Left[Word], 7) * 5 : Left[Word]);
  }

  static void checkSums(const RecordTy &Result, uint32_t FirstTeam,
                        uint32_t NumTeams, uint32_t NumThreads) {
    RecordTy Sum(NumWords);
    for (uint32_t Team = FirstTeam; Team < FirstTeam + NumTeams; ++Team)
      for (uint32_t Thread = 0; Thread < NumThreads; ++Thread)
        combine(Sum.data(), of(Team, Thread).data());
    for (uint32_t Word = 0; Word < NumWords; Word += 2)
      RC_ASSERT(Result[Word] == Sum[Word]);
  }

  /// Returns whether the thread has the result.
  static bool reduce(decltype(__backhaul_reduce_in_team) Entry, RecordTy &Own) {
    RecordTy Other(NumWords, 0xA5A5A5A5);
    return Entry(Own.data(), Other.data(), NumWords, combine, /*Flags=*/0);
  }
};

RC_GTEST_PROP(Reductions, ATeamGetsTheSameBitsInAnyInterleaving, ()) {
  ShapeTy Shape = ShapeTy::pickAny(1);
  RecordsTy::pickSize();
  // Reductions follow each other with no barrier between them.
  constexpr uint32_t NumRounds = 2;
  auto Run = [&] {
    std::vector<std::vector<RecordTy>> Results(NumRounds);
    RC_ASSERT(targetParallel(Shape, [&] {
                for (uint32_t Round = 0; Round < NumRounds; ++Round) {
                  RecordTy Own = RecordsTy::of(Round, omp_get_thread_num());
                  if (RecordsTy::reduce(__backhaul_reduce_in_team, Own))
                    Results[Round].push_back(Own);
                }
              }) == "");
    return Results;
  };
  auto Results = Run();
  for (uint32_t Round = 0; Round < NumRounds; ++Round) {
    RC_ASSERT(Results[Round].size() == 1U);
    RecordsTy::checkSums(Results[Round][0], Round, 1, Shape.getTeamSize());
  }
  ++Shape.Seed;
  RC_ASSERT(Run() == Results);
}

RC_GTEST_PROP(Reductions, TeamsGetTheSameBitsInAnyInterleaving, ()) {
  ShapeTy Shape = ShapeTy::pickAny();
  // Either teams or threads may be the more numerous. One kernel in ten is
  // large enough that both exceed a warp.
  uint32_t MaxThreads = pick(0, 9) ? 200 : 2500;
  Shape.NumBlocks = pickExtreme(1, std::max(MaxThreads / Shape.BlockSize, 2U));
  RecordsTy::pickSize();
  RecordTy Buffer(Shape.NumBlocks * RecordsTy::NumWords, 0xA5A5A5A5);
  LaunchEnvironmentTy Launch = {{}, Buffer.data()};
  auto Run = [&] {
    std::vector<RecordTy> Results;
    auto Kernel = [&] {
      RecordTy OfTeam(RecordsTy::NumWords);
      parallel(Shape.Requested, [&] {
        RecordTy Own = RecordsTy::of(omp_get_team_num(), omp_get_thread_num());
        if (RecordsTy::reduce(__backhaul_reduce_in_team, Own))
          OfTeam = Own;
      });
      if (RecordsTy::reduce(__backhaul_reduce_across_teams, OfTeam))
        Results.push_back(OfTeam);
    };
    RC_ASSERT(target(Shape, Kernel, &Launch) == "");
    return Results;
  };
  std::vector<RecordTy> Results = Run();
  RC_ASSERT(Results.size() == 1U);
  RecordsTy::checkSums(Results[0], 0, Shape.NumBlocks, Shape.getTeamSize());
  // The second launch also shows that the first has reset the counters.
  ++Shape.Seed;
  Shape.MaxResidentBlocks = pick(1, 4);
  RC_ASSERT(Run() == Results);
}

RC_GTEST_PROP(Reductions, CancelledThreadsAreNotWaitedFor, ()) {
  ShapeTy Shape = ShapeTy::pickAny(2);
  CancellationSettingTy Setting(true);
  uint32_t Total = 0, NumAdded = 0;
  auto Body = [&] {
    if (!omp_get_thread_num() ? __kmpc_cancel(nullptr, 0, CancelRegion)
                              : omp_get_thread_num() % 3 == 0)
      return;
    KERNEL_ASSERT(__backhaul_begin_cancellable_reduction());
    hardware::store(Total, hardware::load(Total) + 1);
    __backhaul_end_cancellable_reduction();
    ++NumAdded;
  };
  RC_ASSERT(targetParallel(Shape, Body, RegionIsCancellable) == "");
  RC_ASSERT(Total == NumAdded);
}

} // namespace
} // namespace backhaul::device
