//===- GroupsTest.cpp - Blocks that are split into groups -----------------===//

#include "test/unit/device-runtime/Harness.h"

// NOLINTNEXTLINE(bugprone-suspicious-include)
#include "device-runtime/gpu/Groups.cpp"

namespace backhaul::device {
namespace {

/// Runs \p Body for the caller's share of \p Count iterations, as a loop that
/// the plugin has rewritten does.
void dealOut(LoopScopeTy Scope, uint64_t Count,
             const std::function<void(uint64_t)> &Body) {
  for (uint64_t Index = __backhaul_loop_rank(Scope, Count - 1); Index < Count;
       Index += __backhaul_loop_size(Scope))
    Body(Index);
}

/// Reduces a sum with \p Entry. Returns whether the caller has the result.
bool reduceSum(decltype(__backhaul_reduce_in_team) Entry, uint32_t &Own,
               uint32_t Flags) {
  uint32_t Other = 0xA5A5A5A5;
  auto Add = [](void *Into, void *From) {
    *static_cast<uint32_t *>(Into) += *static_cast<uint32_t *>(From);
  };
  return Entry(&Own, &Other, 1, Add, Flags);
}

/// The launch of a kernel that splits its blocks for a nest of two loops.
struct SplitNestTy {
  SplitNestTy() {
    Shape.Mode = KernelModeTy::SPMD;
    Shape.Requested = 0;
    Shape.BlockSize = 1U << pick(0, 7);
    Records.resize(Shape.NumBlocks);
    Launch.ReductionBuffer = Records.data();
    RC_LOG() << "blocks rounded to " << Shape.BlockSize << ", " << Rows << " x "
             << Columns << ", estimate " << Estimate << '\n';
  }

  void run(const BodyTy &Body) {
    auto *Address = reinterpret_cast<LaunchEnvironmentTy *>(
        reinterpret_cast<char *>(&Launch) + (MaySplit ? MaySplitBit : 0));
    RC_ASSERT(target(Shape, Body, Address) == "");
  }

  void split() const { __backhaul_split_block(Rows - 1, Estimate); }

  static uint32_t valueOf(uint64_t Row, uint64_t Column) {
    uint32_t Value = (Row * 1024 + Column + 1) * 0x9E3779B1U;
    return Value ^ Value >> 13;
  }
  uint32_t sumOf(uint64_t Row) const {
    uint32_t Sum = 0;
    for (uint64_t Column = 0; Column < Columns; ++Column)
      Sum += valueOf(Row, Column);
    return Sum;
  }
  uint32_t total() const {
    uint32_t Sum = 0;
    for (uint64_t Row = 0; Row < Rows; ++Row)
      Sum += sumOf(Row);
    return Sum;
  }

  ShapeTy Shape = ShapeTy::pickAny();
  uint64_t Rows = pickExtreme(1, 40);
  uint64_t Columns = pickExtreme(1, 70);
  /// The compiler's estimate of Columns may be missing or wrong.
  uint64_t Estimate = pick(0, 3) ? Columns : pickExtreme(0, UINT64_MAX);
  bool MaySplit = pick(0, 4);
  std::vector<uint32_t> Records;
  LaunchEnvironmentTy Launch = {};
};

RC_GTEST_PROP(Groups, EachIterationRunsOnce, ()) {
  SplitNestTy Nest;
  std::vector<uint32_t> Leaders(Nest.Rows), Visits(Nest.Rows * Nest.Columns);
  Nest.run([&] {
    Nest.split();
    // No barrier exists for a group between a warp and the block.
    KERNEL_ASSERT(getGroup().Size == Nest.Shape.BlockSize ||
                  (Nest.MaySplit && getGroup().Size <= hardware::WarpSize));
    dealOut(LoopScopeTy::Teams, Nest.Rows, [&](uint64_t Row) {
      preempt();
      Leaders[Row] += __backhaul_leads_group();
      __backhaul_group_barrier();
      KERNEL_ASSERT(Leaders[Row] == 1);
      dealOut(LoopScopeTy::Group, Nest.Columns,
              [&](uint64_t Column) { ++Visits[Row * Nest.Columns + Column]; });
    });
  });
  RC_ASSERT(Visits == std::vector<uint32_t>(Visits.size(), 1));
}

// This is a combined loop whose inner `simd` loop is spread over lanes.
RC_GTEST_PROP(Groups, LanesShareTheirSumsAndCountOnce, ()) {
  SplitNestTy Nest;
  std::vector<uint32_t> Results;
  Nest.run([&] {
    uint32_t OfTeam = 0;
    parallel(0, [&] {
      Nest.split();
      uint32_t Own = 0;
      dealOut(LoopScopeTy::Teams, Nest.Rows, [&](uint64_t Row) {
        uint32_t Sum = 0;
        dealOut(LoopScopeTy::Group, Nest.Columns,
                [&](uint64_t Column) { Sum += Nest.valueOf(Row, Column); });
        reduceSum(__backhaul_reduce_in_team, Sum,
                  ReductionIsForAll | ReductionIsInGroup);
        KERNEL_ASSERT(Sum == Nest.sumOf(Row));
        Own += Sum;
      });
      if (reduceSum(__backhaul_reduce_in_team, Own, ReductionIsSpaced))
        OfTeam = Own;
    });
    if (reduceSum(__backhaul_reduce_across_teams, OfTeam, 0))
      Results.push_back(OfTeam);
  });
  RC_ASSERT(Results == std::vector{Nest.total()});
}

// This is a `teams distribute` around a `parallel for`, run in lockstep.
RC_GTEST_PROP(Groups, ActAsTeams, ()) {
  SplitNestTy Nest;
  bool AreThreads = !pick(0, 4);
  std::vector<uint32_t> Results;
  Nest.run([&] {
    if (AreThreads)
      __backhaul_split_into_threads();
    else
      Nest.split();
    // parallel() would reset the block's counters between barriers. The plugin
    // removes that step from every kernel that it splits.
    currentTask().Team = getGroup();
    uint32_t OfGroup = 0;
    dealOut(LoopScopeTy::Teams, Nest.Rows, [&](uint64_t Row) {
      uint32_t Sum = 0;
      dealOut(LoopScopeTy::Team, Nest.Columns,
              [&](uint64_t Column) { Sum += Nest.valueOf(Row, Column); });
      KERNEL_ASSERT(
          reduceSum(__backhaul_reduce_in_team, Sum, ReductionIsForAll));
      KERNEL_ASSERT(Sum == Nest.sumOf(Row));
      OfGroup += Sum;
    });
    if (reduceSum(__backhaul_reduce_across_teams, OfGroup, ReductionIsSpaced))
      Results.push_back(OfGroup);
  });
  RC_ASSERT(Results == std::vector{Nest.total()});
}

RC_GTEST_PROP(Groups, AFusedLoopKnowsWhichBlockEndsIt, ()) {
  ShapeTy Shape = ShapeTy::pickAny();
  Shape.Mode = KernelModeTy::SPMD;
  uint64_t Count = pickExtreme(1, 1000);
  std::vector<uint32_t> Visits(Count);
  uint32_t NumClaims = 0;
  auto Kernel = [&] {
    bool HasLast =
        __backhaul_has_last_iteration(Count - 1, int32_t(Shape.Requested));
    NumClaims += HasLast && !hardware::threadId();
    parallel(Shape.Requested, [&] {
      dealOut(LoopScopeTy::Grid, Count, [&](uint64_t Index) {
        ++Visits[Index];
        KERNEL_ASSERT(HasLast || Index != Count - 1);
      });
    });
  };
  RC_ASSERT(target(Shape, Kernel) == "");
  RC_ASSERT(Visits == std::vector<uint32_t>(Count, 1));
  RC_ASSERT(NumClaims == 1U);
}

RC_GTEST_PROP(Groups, BlocksAddTheirSharedArraysToTheOriginal, ()) {
  ShapeTy Shape = ShapeTy::pickAny();
  Shape.Mode = KernelModeTy::SPMD;
  uint32_t Length = pick(1, 70);
  std::vector<uint32_t> Original(Length, 5), Expected = Original;
  std::vector Shared(Shape.NumBlocks, std::vector(Length, 0xA5A5A5A5U));
  auto Kernel = [&] {
    uint32_t *Array = Shared[hardware::blockId()].data();
    uint32_t Bin = (7 * hardware::threadId() + 3) % Length;
    preempt();
    __backhaul_clear_array(Array, Length);
    hardware::add(Array[Bin], 1U);
    ++Expected[Bin];
    __backhaul_add_array_32(Original.data(), Array, Length);
  };
  RC_ASSERT(target(Shape, Kernel) == "");
  RC_ASSERT(Original == Expected);
}

} // namespace
} // namespace backhaul::device
