//===- RegionsTest.cpp - Parallel regions, barriers and cancellation ------===//

#include "test/unit/device-runtime/Loops.h"

namespace backhaul::device {
namespace {

/// A parallel region, with the calls that come before it and the regions in it.
struct NestTy {
  static std::vector<NestTy> pickList(uint32_t BlockSize, int Depth) {
    std::vector<NestTy> List(Depth ? pick(Depth == 3, 2) : 0);
    for (NestTy &Nest : List) {
      Nest.NumThreads = pick(0, 2) ? 0 : pick(1, BlockSize);
      Nest.MaxActiveLevels = int(pick(0, 7)) - 5;
      Nest.Requested = pickFlag() ? pick(0, 1) : pick(1, BlockSize + 2);
      Nest.Flags = (pickFlag() ? uint32_t{RegionNeedsBarriers} : 0) |
                   (pickFlag() ? uint32_t{RegionIsCancellable} : 0);
      Nest.Inner = pickList(BlockSize, Depth - 1);
    }
    return List;
  }

  /// Set before the region, if positive and if not negative.
  int NumThreads, MaxActiveLevels;
  uint32_t Requested, Flags;
  std::vector<NestTy> Inner;
  /// For each team and thread, how often it has run the region.
  std::map<std::pair<uint32_t, uint32_t>, int> Runs;
};

/// What OpenMP's routines should say at one place in a kernel.
struct ContextModelTy {
  void check() const {
    int Level = Sizes.size() - 1;
    bool IsActive = std::ranges::max(Sizes) > 1;
    KERNEL_ASSERT(omp_get_level() == Level);
    KERNEL_ASSERT(omp_get_active_level() == IsActive);
    KERNEL_ASSERT(omp_in_parallel() == IsActive);
    KERNEL_ASSERT(omp_get_num_threads() == Sizes.back());
    KERNEL_ASSERT(omp_get_thread_num() == getRank(Level));
    KERNEL_ASSERT(omp_get_max_threads() == NumThreads);
    KERNEL_ASSERT(omp_get_max_active_levels() == MaxActiveLevels);
    for (int Outer = -1; Outer <= Level + 1; ++Outer) {
      bool Exists = Outer >= 0 && Outer <= Level;
      KERNEL_ASSERT(omp_get_team_size(Outer) == (Exists ? Sizes[Outer] : -1));
      KERNEL_ASSERT(omp_get_ancestor_thread_num(Outer) ==
                    (Exists ? getRank(Outer) : -1));
    }
  }

  int getRank(int Level) const {
    return Sizes[Level] > 1 ? hardware::threadId() : 0;
  }

  /// Applies the calls before \p Nest, and returns the context inside it.
  ContextModelTy enter(const NestTy &Nest, const ShapeTy &Shape) {
    if (Nest.NumThreads > 0)
      NumThreads = Nest.NumThreads;
    if (Nest.MaxActiveLevels >= 0)
      MaxActiveLevels = std::min(Nest.MaxActiveLevels, 1);
    // An SPMD kernel has spare threads only for its outermost regions.
    bool HasThreads =
        MaxActiveLevels &&
        (Shape.isSPMD() ? Sizes.size() == 1 : std::ranges::max(Sizes) == 1);
    ContextModelTy Inside = *this;
    Inside.Sizes.push_back(
        HasThreads ? std::min<int>(Nest.Requested ? Nest.Requested : NumThreads,
                                   Shape.BlockSize)
                   : 1);
    return Inside;
  }

  int NumThreads;
  int MaxActiveLevels = 1;
  /// The team's size at each level.
  std::vector<int> Sizes = {1};
};

void runNests(std::vector<NestTy> &List, ContextModelTy Model,
              const ShapeTy &Shape) {
  Model.check();
  for (NestTy &Nest : List) {
    if (Nest.NumThreads > 0)
      omp_set_num_threads(Nest.NumThreads);
    if (Nest.MaxActiveLevels >= 0)
      omp_set_max_active_levels(Nest.MaxActiveLevels);
    ContextModelTy Inside = Model.enter(Nest, Shape);
    parallel(
        Nest.Requested,
        [&] {
          ++Nest.Runs[{hardware::blockId(), hardware::threadId()}];
          teamBarrier();
          runNests(Nest.Inner, Inside, Shape);
        },
        Nest.Flags);
    Model.check();
  }
}

void checkRuns(const std::vector<NestTy> &List, ContextModelTy Model,
               const ShapeTy &Shape) {
  for (const NestTy &Nest : List) {
    ContextModelTy Inside = Model.enter(Nest, Shape);
    decltype(Nest.Runs) Expected;
    for (uint32_t Team = 0; Team < Shape.NumBlocks; ++Team)
      for (int Thread = 0; Thread < std::ranges::max(Inside.Sizes); ++Thread)
        Expected[{Team, Thread}] = 1;
    RC_ASSERT(Nest.Runs == Expected);
    checkRuns(Nest.Inner, Inside, Shape);
  }
}

RC_GTEST_PROP(Regions, NestedRegionsFollowTheControlVariables, ()) {
  ShapeTy Shape = ShapeTy::pickAny(2);
  std::vector<NestTy> List = NestTy::pickList(Shape.BlockSize, 3);
  ContextModelTy Initial = {int(Shape.BlockSize)};
  RC_ASSERT(target(Shape, [&] { runNests(List, Initial, Shape); }) == "");
  checkRuns(List, Initial, Shape);
}

RC_GTEST_PROP(Regions, BarriersHoldTeamsOfChangingSize, ()) {
  ShapeTy Shape = ShapeTy::pickAny();
  std::vector<uint32_t> Sizes(pick(1, 4));
  for (uint32_t &Size : Sizes)
    Size = pickFlag() ? Shape.BlockSize : pick(1, Shape.BlockSize);
  uint32_t NumBarriers = pick(0, 3);
  // Each thread adds one before each barrier, and one at the region's end.
  std::vector<uint32_t> Arrivals(Shape.NumBlocks);
  RC_ASSERT(target(Shape, [&] {
              uint32_t &Count = Arrivals[omp_get_team_num()];
              uint32_t Before = 0;
              for (uint32_t Size : Sizes) {
                auto Body = [&] {
                  for (uint32_t Round = 1; Round <= NumBarriers; ++Round) {
                    hardware::add(Count, 1);
                    teamBarrier();
                    KERNEL_ASSERT(hardware::load(Count) >=
                                  Before + Round * Size);
                  }
                  hardware::add(Count, 1);
                };
                parallel(Size, Body, RegionNeedsBarriers);
                Before += (NumBarriers + 1) * Size;
                KERNEL_ASSERT(hardware::load(Count) == Before);
              }
            }) == "");
}

RC_GTEST_PROP(Regions, SingleAndMaskedChooseOneThread, ()) {
  ShapeTy Shape = ShapeTy::pickAny();
  uint32_t Filter = pick(0, Shape.BlockSize);
  constexpr int NumRounds = 3;
  std::vector<int> Singles(Shape.NumBlocks);
  std::vector<std::vector<uint32_t>> Masked(Shape.NumBlocks);
  RC_ASSERT(targetParallel(Shape, [&] {
              int Team = omp_get_team_num();
              if (__kmpc_masked(nullptr, 0, Filter))
                Masked[Team].push_back(omp_get_thread_num());
              for (int Round = 1; Round <= NumRounds; ++Round) {
                int Value = 0;
                bool IsSource = __kmpc_single(nullptr, 0);
                if (IsSource)
                  Value = 100 * Team + ++Singles[Team];
                __kmpc_copyprivate(
                    nullptr, 0, sizeof(Value), &Value,
                    [](void *To, void *From) {
                      preempt();
                      *static_cast<int *>(To) = *static_cast<int *>(From);
                    },
                    IsSource);
                KERNEL_ASSERT(Value == 100 * Team + Round);
              }
            }) == "");
  RC_ASSERT(Masked == std::vector(Shape.NumBlocks,
                                  std::vector<uint32_t>(
                                      Filter < Shape.getTeamSize(), Filter)));
}

RC_GTEST_PROP(Cancellation, NoThreadPassesTheNextBarrier, ()) {
  ShapeTy Shape = ShapeTy::pickAny(1);
  bool IsEnabled = pick(0, 3);
  CancellationSettingTy Setting(IsEnabled);
  constexpr uint32_t NumRounds = 4;
  LoopTy Loop = LoopTy::pickSmall(pick(1, 50));
  // In each region, one thread cancels in one round, or in none.
  struct PlanTy {
    uint32_t Thread, Round;
    std::array<uint32_t, NumRounds> Passed, Iterations;
  };
  std::vector<PlanTy> Plans(pick(1, 3));
  for (PlanTy &Plan : Plans) {
    Plan.Thread = pick(0, Shape.getTeamSize() - 1);
    Plan.Round = pick(0, NumRounds);
  }
  auto RunRegion = [&](PlanTy &Plan) {
    for (uint32_t Round = 0; Round < NumRounds; ++Round) {
      if (Round == Plan.Round &&
          uint32_t(omp_get_thread_num()) == Plan.Thread &&
          __kmpc_cancel(nullptr, 0, CancelRegion))
        return;
      if (Round % 2 && __kmpc_cancellationpoint(nullptr, 0, CancelRegion))
        return;
      Loop.forEach([&](uint64_t) { ++Plan.Iterations[Round]; });
      if (__kmpc_cancel_barrier(nullptr, 0))
        return;
      ++Plan.Passed[Round];
    }
  };
  RC_ASSERT(target(Shape, [&] {
              for (PlanTy &Plan : Plans)
                parallel(
                    Shape.Requested, [&] { RunRegion(Plan); },
                    RegionIsCancellable);
            }) == "");
  for (const PlanTy &Plan : Plans)
    for (uint32_t Round = 0; Round < NumRounds; ++Round) {
      bool IsCancelled = IsEnabled && Round >= Plan.Round;
      RC_ASSERT(IsCancelled || Plan.Iterations[Round] == Loop.Upper + 1);
      // A slow thread may see the next round's cancellation as it leaves this
      // round's barrier, which is a cancellation point.
      if (IsCancelled || !IsEnabled || Round + 1 != Plan.Round)
        RC_ASSERT(Plan.Passed[Round] ==
                  (IsCancelled ? 0 : Shape.getTeamSize()));
    }
}

RC_GTEST_PROP(Cancellation, ACancelledLoopLeavesLaterLoopsWhole, ()) {
  ShapeTy Shape = ShapeTy::pickAny(1);
  bool IsEnabled = pick(0, 3);
  CancellationSettingTy Setting(IsEnabled);
  struct PlanTy {
    LoopTy Loop;
    /// The iteration that cancels, which may be beyond the last.
    uint64_t Canceller;
    std::vector<int> Runs;
    bool HasCancelled;
  };
  std::vector<PlanTy> Plans(pick(2, 5));
  for (PlanTy &Plan : Plans) {
    Plan.Runs.resize(pick(1, 150));
    Plan.Loop = LoopTy::pickSmall(Plan.Runs.size());
    Plan.Canceller = pick(0, 2 * Plan.Runs.size());
  }
  auto RunIteration = [](PlanTy &Plan, uint64_t Iteration) {
    bool WasCancelled = Plan.HasCancelled;
    if (__kmpc_cancellationpoint(nullptr, 0, CancelLoop))
      return false;
    KERNEL_ASSERT(!WasCancelled);
    ++Plan.Runs.at(Iteration);
    if (Iteration != Plan.Canceller || !__kmpc_cancel(nullptr, 0, CancelLoop))
      return true;
    Plan.HasCancelled = true;
    return false;
  };
  RC_ASSERT(targetParallel(Shape, [&] {
              for (PlanTy &Plan : Plans) {
                Plan.Loop.run([&](uint64_t First, uint64_t Last) {
                  while (First <= Last && RunIteration(Plan, First))
                    ++First;
                  return First > Last;
                });
                teamBarrier();
              }
            }) == "");
  for (const PlanTy &Plan : Plans) {
    RC_ASSERT(Plan.HasCancelled ==
              (IsEnabled && Plan.Canceller < Plan.Runs.size()));
    RC_ASSERT(std::ranges::max(Plan.Runs) == 1);
    RC_ASSERT(Plan.HasCancelled || std::ranges::min(Plan.Runs) == 1);
  }
}

} // namespace
} // namespace backhaul::device
