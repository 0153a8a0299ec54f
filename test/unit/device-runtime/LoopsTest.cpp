//===- LoopsTest.cpp - Schedules, ordered loops and doacross --------------===//

#include "test/unit/device-runtime/Loops.h"

namespace backhaul::device {
namespace {

/// The chunks that one loop has handed out.
struct LedgerTy {
  struct ChunkTy {
    auto operator<=>(const ChunkTy &) const = default;
    uint64_t First, Last;
    uint32_t Owner;
  };

  /// Runs the part of \p Loop that falls to the thread or team \p Owner.
  void run(const LoopTy &Loop, uint32_t Owner) {
    uint64_t Next = Loop.Lower;
    if (Loop.run([&](uint64_t First, uint64_t Last) {
          KERNEL_ASSERT(Next <= First && First <= Last && Last <= Loop.Upper);
          Next = Last + 1;
          Chunks.push_back({First, Last, Owner});
          preempt();
          return true;
        }))
      LastOwners.push_back(Owner);
  }

  /// Checks that each iteration has run once, and who was told it ran the last.
  void checkCover(const LoopTy &Loop) {
    std::ranges::sort(Chunks);
    uint64_t Next = Loop.Lower;
    for (const ChunkTy &Chunk : Chunks)
      RC_ASSERT(Chunk.First == std::exchange(Next, Chunk.Last + 1));
    RC_ASSERT(Next == Loop.Upper + 1);
    RC_ASSERT(LastOwners == std::vector{Chunks.back().Owner});
  }

  /// Checks what OpenMP says about the chunks of each schedule.
  void checkChunks(const LoopTy &Loop, uint32_t NumOwners) const {
    uint32_t Schedule = Loop.Schedule;
    if (Schedule == ClangRuntime)
      Schedule =
          std::array{ClangStaticChunked, ClangDynamic, ClangGuided,
                     ClangAuto}[(Loop.RuntimeSchedule & ~MonotonicSchedule) -
                                StaticSchedule];
    // The chunks of a single thread cannot be told from one large chunk.
    if (NumOwners == 1 || Schedule == ClangAuto)
      return;
    uint64_t Previous = UINT64_MAX;
    for (size_t Index = 0; Index < Chunks.size(); ++Index) {
      uint64_t Length = Chunks[Index].Last - Chunks[Index].First + 1;
      bool IsLast = Index + 1 == Chunks.size();
      RC_ASSERT(Length <= std::exchange(Previous, Length));
      if (Schedule == ClangStatic || Schedule == ClangDistribute)
        RC_ASSERT(Length - (Loop.Upper - Loop.Lower + 1) / NumOwners <= 1U);
      else if (Schedule == ClangGuided)
        RC_ASSERT(IsLast || Length >= Loop.Chunk);
      else
        RC_ASSERT(Length == Loop.Chunk || (IsLast && Length < Loop.Chunk));
      if (Schedule != ClangDynamic && Schedule != ClangGuided)
        RC_ASSERT(Chunks[Index].Owner == Index % NumOwners);
    }
  }

  std::vector<ChunkTy> Chunks;
  std::vector<uint32_t> LastOwners;
};

/// Gives \p Loop bounds from anywhere in its type, and a chunk size that leaves
/// few enough chunks to simulate.
void pickBounds(LoopTy &Loop) {
  constexpr uint64_t MaxChunks = 300;
  uint64_t Limit = withIndexType(Loop.Type, []<typename T>(T) -> uint64_t {
    return std::numeric_limits<T>::max();
  });
  // Clang adds the stride once more after a thread's last chunk, and a sum of
  // 64 bits needs room for that.
  if (Loop.isStatic() && Loop.Type >= 2)
    Limit /= 2;
  uint64_t MaxChunk =
      Loop.Type < 2 || Loop.Schedule == ClangRuntime ? INT32_MAX : INT64_MAX;
  uint64_t MaxCount = Loop.Schedule == ClangAuto     ? MaxChunks
                      : Limit / MaxChunks > MaxChunk ? MaxChunk * MaxChunks
                                                     : Limit;
  uint64_t Count = pickFlag() ? pick(1, MaxChunks) : pickExtreme(1, MaxCount);
  Loop.Lower = pick(0, 2) ? 0 : pickExtreme(0, Limit - Count);
  Loop.Upper = Loop.Lower + Count - 1;
  uint64_t Least = (Count - 1) / MaxChunks + 1;
  Loop.Chunk = pick(0, 3)
                   ? std::min(MaxChunk, (Count - 1) / pick(1, MaxChunks) + 1)
                   : pickExtreme(Least, MaxChunk);
  RC_LOG() << Loop;
}

RC_GTEST_PROP(Loops, EachIterationRunsOnceInLoopsInARow, ()) {
  ShapeTy Shape = ShapeTy::pickAny(2);
  std::vector<LoopTy> Loops(pick(1, 5));
  uint64_t Barriers = pickFlag() ? pick(0, 31) : 0;
  for (LoopTy &Loop : Loops) {
    Loop.pickSchedule();
    pickBounds(Loop);
  }
  // Two regions, since the second must not see the first one's counters.
  std::vector Ledgers(2 * Shape.NumBlocks, std::vector<LedgerTy>(Loops.size()));
  RC_ASSERT(target(Shape, [&] {
              for (int Region = 0; Region < 2; ++Region)
                parallel(Shape.Requested, [&] {
                  for (size_t Index = 0; Index < Loops.size(); ++Index) {
                    Ledgers[2 * omp_get_team_num() + Region][Index].run(
                        Loops[Index], omp_get_thread_num());
                    if (Barriers >> Index & 1)
                      teamBarrier();
                  }
                });
            }) == "");
  for (std::vector<LedgerTy> &OfRegion : Ledgers)
    for (size_t Index = 0; Index < Loops.size(); ++Index) {
      OfRegion[Index].checkCover(Loops[Index]);
      OfRegion[Index].checkChunks(Loops[Index], Shape.getTeamSize());
    }
}

RC_GTEST_PROP(Loops, DistributeGivesEachIterationToOneTeam, ()) {
  ShapeTy Shape = ShapeTy::pickAny(200);
  Shape.BlockSize = 1;
  LoopTy Loop;
  Loop.Type = pick(0, 3);
  Loop.Schedule = pick(ClangDistributeChunked, ClangDistribute);
  pickBounds(Loop);
  LedgerTy Ledger;
  RC_ASSERT(target(Shape, [&] { Ledger.run(Loop, omp_get_team_num()); }) == "");
  Ledger.checkCover(Loop);
  Ledger.checkChunks(Loop, Shape.NumBlocks);
}

RC_GTEST_PROP(Loops, CombinedLoopsRunEachIterationOnce, ()) {
  ShapeTy Shape = ShapeTy::pickAny(5);
  std::vector<int> Runs(pick(1, 400));
  LoopTy Inner = LoopTy::pickSmall(Runs.size());
  LoopTy Outer = Inner;
  Outer.Schedule = pick(ClangDistributeChunked, ClangDistribute);
  Outer.Chunk = pickFlag() ? Shape.BlockSize : pick(20, 100);
  RC_ASSERT(target(Shape, [&] {
              Outer.run([&](uint64_t First, uint64_t Last) {
                LoopTy Part = Inner;
                Part.Lower = First;
                Part.Upper = Last;
                parallel(Shape.Requested, [&] {
                  Part.forEach(
                      [&](uint64_t Iteration) { ++Runs.at(Iteration); });
                });
                return true;
              });
            }) == "");
  RC_ASSERT(Runs == std::vector(Runs.size(), 1));
}

RC_GTEST_PROP(Loops, NestedLoopsLeaveTheOuterLoopAlone, ()) {
  ShapeTy Shape = ShapeTy::pickAny(1);
  uint64_t Width = pick(1, 8);
  LoopTy Outer = LoopTy::pickSmall(pick(1, 60));
  LoopTy Inner = LoopTy::pickSmall(Width);
  Outer.IsOrdered = pickFlag();
  Inner.IsOrdered = pickFlag();
  // A region inside a team of one would get threads of its own.
  RC_PRE(Shape.getTeamSize() > 1);
  std::vector<int> Runs((Outer.Upper + 1) * Width);
  RC_ASSERT(targetParallel(Shape, [&] {
              Outer.forEach([&](uint64_t Row) {
                parallel(0, [&] {
                  Inner.forEach([&](uint64_t Column) {
                    ++Runs.at(Row * Width + Column);
                  });
                  teamBarrier();
                });
              });
            }) == "");
  RC_ASSERT(Runs == std::vector(Runs.size(), 1));
}

RC_GTEST_PROP(Loops, OrderedRegionsRunInOrder, ()) {
  ShapeTy Shape = ShapeTy::pickAny(2);
  std::vector<LoopTy> Loops(pick(1, 4));
  // An iteration need not reach its ordered region.
  uint64_t Skipped = pickFlag() ? pick(0, UINT64_MAX) : 0;
  std::vector<std::vector<uint64_t>> Expected;
  for (LoopTy &Loop : Loops) {
    Loop = LoopTy::pickSmall(pick(1, 64));
    Loop.IsOrdered = pick(0, 3);
    Expected.emplace_back();
    for (uint64_t Iteration = 0; Iteration <= Loop.Upper; ++Iteration)
      if (Loop.IsOrdered && !(Skipped >> Iteration & 1))
        Expected.back().push_back(Iteration);
  }
  std::vector Orders(Shape.NumBlocks, decltype(Expected)(Loops.size()));
  RC_ASSERT(targetParallel(Shape, [&] {
              for (size_t Index = 0; Index < Loops.size(); ++Index)
                Loops[Index].forEach([&](uint64_t Iteration) {
                  if (!Loops[Index].IsOrdered || Skipped >> Iteration & 1)
                    return;
                  __kmpc_ordered(nullptr, 0);
                  preempt();
                  Orders[omp_get_team_num()][Index].push_back(Iteration);
                  __kmpc_end_ordered(nullptr, 0);
                });
            }) == "");
  RC_ASSERT(Orders == std::vector(Shape.NumBlocks, Expected));
}

RC_GTEST_PROP(Loops, DoacrossWaitsForItsSources, ()) {
  ShapeTy Shape = ShapeTy::pickAny(2);
  TestHeapTy Heap(100);
  uint64_t Rows = pick(1, 30), Columns = pick(1, 9);
  LoopTy Loop = LoopTy::pickSmall(Rows);
  // The distances to the iterations that each one depends on. Some of those lie
  // outside the nest.
  std::vector<std::array<uint64_t, 2>> Distances = {{0, pick(1, 2)}};
  for (uint64_t Count = pick(1, 3); Count; --Count)
    Distances.push_back({pick(1, 3), pick(0, 4) - 2});
  constexpr int NumRounds = 2;
  std::vector IsDone(NumRounds * Shape.NumBlocks,
                     std::vector<bool>(Rows * Columns));

  auto RunNest = [&](std::vector<bool> &Done) {
    DimensionTy Nest[] = {{0, int64_t(Rows), 1}, {0, int64_t(Columns), 1}};
    __kmpc_doacross_init(nullptr, 0, std::size(Nest), Nest);
    Loop.forEach([&](uint64_t Row) {
      for (uint64_t Column = 0; Column < Columns; ++Column) {
        for (auto [Up, Left] : Distances) {
          uint64_t Sink[] = {Row - Up, Column - Left};
          __kmpc_doacross_wait(nullptr, 0, Sink);
          KERNEL_ASSERT(Sink[0] >= Rows || Sink[1] >= Columns ||
                        Done[Sink[0] * Columns + Sink[1]]);
        }
        preempt();
        Done[Row * Columns + Column] = true;
        uint64_t Source[] = {Row, Column};
        __kmpc_doacross_post(nullptr, 0, Source);
      }
    });
    __kmpc_doacross_fini(nullptr, 0);
  };
  RC_ASSERT(targetParallel(Shape, [&] {
              for (int Round = 0; Round < NumRounds; ++Round)
                RunNest(IsDone[NumRounds * omp_get_team_num() + Round]);
            }) == "");
  RC_ASSERT(IsDone ==
            std::vector(IsDone.size(), std::vector(Rows * Columns, true)));
  RC_ASSERT(Heap.countUsedGranules() == 0U);
}

} // namespace
} // namespace backhaul::device
