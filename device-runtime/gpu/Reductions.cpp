//===- Reductions.cpp - Reductions in a team and across teams -------------===//
//
// Records are combined in a tree whose shape depends only on the numbers of
// threads and teams, so a reduction gives the same bits in every run.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/gpu/Lock.h"
#include "device-runtime/gpu/State.h"

namespace backhaul::device {

using hardware::WarpSize;

/// One reduction, as one thread sees it. A record is a copy of all the
/// reduction's variables, in words.
struct ReductionTy {
  /// Records of up to this many words stay in registers.
  static constexpr uint32_t MaxUnrolled = 32;

  template <typename FunctionTy>
  BACKHAUL_INLINE void forEachWord(uint32_t Begin, uint32_t End,
                                   FunctionTy Function) const {
    if (NumWords <= MaxUnrolled) {
#pragma unroll
      for (uint32_t Word = 0; Word < MaxUnrolled; ++Word)
        if (Begin <= Word && Word < End)
          Function(Word);
      return;
    }
#pragma nounroll
    for (uint32_t Word = Begin; Word < End; ++Word)
      Function(Word);
  }

  BACKHAUL_INLINE void copy(uint32_t *To, const uint32_t *From) const {
    __builtin_memcpy(To, From, NumWords * sizeof(uint32_t));
  }

  /// The thread's own record, and room for one more.
  uint32_t *Own;
  uint32_t *Other;
  uint32_t NumWords;
  void (*Combine)(void *Into, void *From);
};

/// Carries a part of each warp's record to the team's first warp.
struct ReductionScratchTy {
  static constexpr uint32_t NumWords = 8;
  uint32_t Words[NumWords][hardware::MaxBlockSize / WarpSize];
};
BACKHAUL_TEAM_VARIABLE(ReductionScratchTy, reductionScratch,
                       __backhaul_reduction_scratch)

/// Combines the records of the team's first \p Count lanes in this warp into
/// that of the first one. Only every \p Spacing-th lane counts.
static BACKHAUL_INLINE void reduceLanes(const ReductionTy &Reduction,
                                        const TeamTy &Team, uint32_t Count,
                                        uint32_t Spacing) {
  uint32_t Lanes = Team.getLanes();
  for (uint32_t Distance = Spacing; Distance < Count; Distance *= 2) {
    Reduction.forEachWord(0, Reduction.NumWords, [&](uint32_t Word) {
      Reduction.Other[Word] = hardware::shuffle(
          Lanes, Reduction.Own[Word], hardware::threadId() + Distance);
    });
    if (Team.Rank % WarpSize + Distance < Count)
      Reduction.Combine(Reduction.Own, Reduction.Other);
  }
}

/// Passes records through shared memory. A thread that \p Sends writes its
/// record to slot \p To, and one that \p Receives replaces its own with slot \p
/// From.
static BACKHAUL_INLINE void passRecords(const ReductionTy &Reduction,
                                        const TeamTy &Team, bool Sends,
                                        uint32_t To, bool Receives,
                                        uint32_t From) {
  constexpr uint32_t Part = ReductionScratchTy::NumWords;
  auto &Scratch = reductionScratch().Words;
  for (uint32_t Begin = 0; Begin < Reduction.NumWords; Begin += Part) {
    uint32_t End = min(Begin + Part, Reduction.NumWords);
    // Some threads may still be reading the previous part.
    Team.barrier();
    if (Sends)
      Reduction.forEachWord(Begin, End, [&](uint32_t Word) {
        Scratch[Word % Part][To] = Reduction.Own[Word];
      });
    Team.barrier();
    if (Receives)
      Reduction.forEachWord(Begin, End, [&](uint32_t Word) {
        Reduction.Own[Word] = Scratch[Word % Part][From];
      });
  }
}

/// Combines the records of the team's first \p Count threads into thread 0's.
/// All threads of the team call this.
static BACKHAUL_INLINE void reduceThreads(const ReductionTy &Reduction,
                                          const TeamTy &Team, uint32_t Count,
                                          uint32_t Spacing = 1) {
  if (Spacing >= Count)
    return;
  uint32_t FirstInWarp = Team.Rank - Team.Rank % WarpSize;
  reduceLanes(Reduction, Team, min(Count - min(FirstInWarp, Count), WarpSize),
              Spacing);
  if (Count <= WarpSize)
    return;
  uint32_t NumWarps = (Count + WarpSize - 1) / WarpSize;
  passRecords(Reduction, Team, Team.Rank == FirstInWarp, Team.Rank / WarpSize,
              Team.Rank < NumWarps, Team.Rank);
  if (Team.Rank < WarpSize)
    reduceLanes(Reduction, Team, NumWarps, 1);
}

static BACKHAUL_INLINE void broadcastRecord(const ReductionTy &Reduction,
                                            const TeamTy &Team) {
  if (Team.Size > WarpSize) {
    passRecords(Reduction, Team, !Team.Rank, 0, true, 0);
    return;
  }
  uint32_t Lanes = Team.getLanes();
  Reduction.forEachWord(0, Reduction.NumWords, [&](uint32_t Word) {
    Reduction.Own[Word] = hardware::shuffle(Lanes, Reduction.Own[Word],
                                            hardware::threadId() - Team.Rank);
  });
}

static BACKHAUL_INLINE uint32_t getSpacing(uint32_t Flags) {
  return Flags & ReductionIsSpaced ? getGroup().Size : 1;
}

/// Returns whether the caller's record is the team's result. \p Flags is a
/// combination of ReductionFlagTy.
BACKHAUL_ENTRY bool __backhaul_reduce_in_team(uint32_t *Own, uint32_t *Other,
                                              uint32_t NumWords,
                                              void (*Combine)(void *, void *),
                                              uint32_t Flags) {
  ReductionTy Reduction = {Own, Other, NumWords, Combine};
  TeamTy Team = Flags & ReductionIsInGroup ? getGroup() : currentTask().Team;
  reduceThreads(Reduction, Team, Team.Size, getSpacing(Flags));
  if (Flags & ReductionIsForAll)
    broadcastRecord(Reduction, Team);
  return !Team.Rank || (Flags & ReductionIsForAll);
}

BACKHAUL_TEAM_VARIABLE(bool, isLastTeam, __backhaul_is_last_team)

/// Each team has its result in thread 0's record, and stores it in the launch's
/// buffer. The last team to do so combines them all, and its thread 0 gets
/// true. \p Barrier waits for the threads of \p Team.
static BACKHAUL_INLINE bool reduceTeams(const ReductionTy &Reduction,
                                        const TeamTy &Team, uint32_t NumTeams,
                                        LaunchEnvironmentTy &Launch,
                                        auto Barrier) {
  auto [Own, Other, NumWords, Combine] = Reduction;
  auto GetRecord = [&](uint32_t Index) {
    return static_cast<uint32_t *>(Launch.ReductionBuffer) +
           size_t{Index} * NumWords;
  };
  // The fences and the counter order each team's record before the last team's
  // loads, and the barrier passes that order on to the other threads.
  bool IsLast = false;
  if (!Team.Rank) {
    Reduction.copy(GetRecord(hardware::blockId()), Own);
    hardware::fence();
    IsLast = hardware::add(Launch.ReductionCounters[0], 1) == NumTeams - 1;
    if (IsLast) {
      hardware::fence();
      hardware::store(Launch.ReductionCounters[0], 0);
    }
  }
  if (Team.Size > 1) {
    if (!Team.Rank)
      isLastTeam() = IsLast;
    Barrier();
    IsLast = isLastTeam();
  }
  if (!IsLast)
    return false;

  if (Team.Rank < NumTeams)
    Reduction.copy(Own, GetRecord(Team.Rank));
  for (uint32_t Index = Team.Rank + Team.Size; Index < NumTeams;
       Index += Team.Size) {
    Reduction.copy(Other, GetRecord(Index));
    Combine(Own, Other);
  }
  reduceThreads(Reduction, Team, min(Team.Size, NumTeams));
  return !Team.Rank;
}

/// The threads that run a kernel's sequential code call this.
BACKHAUL_ENTRY bool __backhaul_reduce_across_teams(
    uint32_t *Own, uint32_t *Other, uint32_t NumWords,
    void (*Combine)(void *, void *), uint32_t Flags) {
  ReductionTy Reduction = {Own, Other, NumWords, Combine};
  TeamTy Team = getSequentialTeam();
  uint32_t NumTeams = hardware::gridSize();
  LaunchEnvironmentTy &Launch = currentThread().getLaunch();
  if (Flags & ReductionIsSpaced)
    reduceThreads(Reduction, Team, Team.Size, getSpacing(Flags));
  return reduceTeams(Reduction, Team, NumTeams, Launch,
                     [] { hardware::barrier(); });
}

/// In flang's code, the threads of one parallel region of each team call this
/// instead. Each of them has its own copy of the team's variables.
BACKHAUL_ENTRY bool
__backhaul_reduce_across_regions(uint32_t *Own, uint32_t *Other,
                                 uint32_t NumWords,
                                 void (*Combine)(void *, void *),
                                 uint32_t Flags, LaunchEnvironmentTy *Launch) {
  ReductionTy Reduction = {Own, Other, NumWords, Combine};
  TeamTy Team = currentTask().Team;
  currentThread().Launch = Launch;
  reduceThreads(Reduction, Team, Team.Size, getSpacing(Flags));
  return reduceTeams(Reduction, Team, hardware::gridSize(),
                     currentThread().getLaunch(), [&] { Team.barrier(); });
}

/// All threads of the block call these, for an array in shared memory that they
/// add to atomically.
BACKHAUL_ENTRY void __backhaul_clear_array(uint32_t *Words, uint32_t NumWords) {
  for (uint32_t Index = hardware::threadId(); Index < NumWords;
       Index += hardware::blockSize())
    Words[Index] = 0;
  hardware::barrier();
}

template <typename T>
static BACKHAUL_INLINE void addArray(T *Original, const T *Array,
                                     uint32_t Length) {
  hardware::barrier();
  for (uint32_t Index = hardware::threadId(); Index < Length;
       Index += hardware::blockSize())
    if (Array[Index])
      hardware::add(Original[Index], Array[Index]);
}

BACKHAUL_ENTRY void __backhaul_add_array_32(uint32_t *Original,
                                            const uint32_t *Array,
                                            uint32_t Length) {
  addArray(Original, Array, Length);
}
BACKHAUL_ENTRY void __backhaul_add_array_64(uint64_t *Original,
                                            const uint64_t *Array,
                                            uint32_t Length) {
  addArray(Original, Array, Length);
}

extern "C" {
[[gnu::weak]] LockTy __backhaul_reduction_lock = {};
}

/// A thread that is cancelled skips its reduction, so the others cannot wait
/// for it. If this returns true, the thread adds its values to the original
/// variables by itself, and then calls the next function.
BACKHAUL_ENTRY bool __backhaul_begin_cancellable_reduction() {
  if (!__backhaul_device_settings.IsCancellationEnabled)
    return false;
  __backhaul_reduction_lock.acquire();
  return true;
}

BACKHAUL_ENTRY void __backhaul_end_cancellable_reduction() {
  __backhaul_reduction_lock.release();
}

} // namespace backhaul::device
