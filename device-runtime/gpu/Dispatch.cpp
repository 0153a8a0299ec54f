//===- Dispatch.cpp - Loops whose chunks are handed out -------------------===//
//
// The chunks of all dynamic and guided loops of a region are numbered in one
// sequence, and a thread draws the next number, its ticket, from a counter.
// Every thread computes the same chunk sizes, so it can tell which iterations a
// ticket stands for. A ticket past the end of the loop belongs to a later loop,
// and the thread keeps it until it gets there. So no loop needs a barrier or a
// reset, and threads may be in different `nowait` loops at once.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/gpu/Dispatch.h"

#include "device-runtime/gpu/Partition.h"

namespace backhaul::device {

/// A round has at most this many chunks, so that tickets may wrap around.
static constexpr uint64_t MaxRoundLength = 1 << 30;

static BACKHAUL_INLINE DispatchTy::KindTy
chooseKind(uint32_t Schedule, int64_t &Chunk, const ControlsTy &Controls) {
  switch (Schedule) {
  case ClangStatic:
    return DispatchTy::Blocked;
  case ClangDynamic:
    return DispatchTy::Dynamic;
  case ClangGuided:
    return DispatchTy::Guided;
  case ClangRuntime:
    Chunk = Controls.Chunk;
    switch (Controls.Schedule & ~MonotonicSchedule) {
    case DynamicSchedule:
      return DispatchTy::Dynamic;
    case GuidedSchedule:
      return DispatchTy::Guided;
    case StaticSchedule:
      return Chunk ? DispatchTy::Cyclic : DispatchTy::Blocked;
    default:
      break;
    }
    break;
  default:
    break;
  }
  // Without a chunk size, neighbouring threads get neighbouring iterations,
  // which lets their accesses coalesce.
  return DispatchTy::Cyclic;
}

static BACKHAUL_INLINE void beginLoop(uint32_t Schedule, uint64_t Lower,
                                      uint64_t Count, int64_t Chunk) {
  TaskTy &Task = currentTask();
  DispatchTy &Loop = Task.Dispatch;
  Schedule = withoutModifiers(Schedule);
  bool IsOrdered = Schedule >= ClangStaticChunked + ClangOrdered;
  DispatchTy::KindTy Kind =
      chooseKind(Schedule - (IsOrdered ? uint32_t{ClangOrdered} : 0), Chunk,
                 Task.Controls);
  // A thread on its own must not touch the counters, which belong to an
  // enclosing region.
  bool IsAlone = Task.Team.Size == 1;
  Loop.Kind = IsAlone ? DispatchTy::Blocked : Kind;
  Loop.IsOrdered = IsOrdered && !IsAlone;
  Loop.HasPassedTurn = false;
  Loop.Lower = Lower;
  Loop.Count = Count;
  Loop.MinChunk = max<int64_t>(Chunk, 1);
  Loop.Next = Loop.RoundChunk = Loop.RoundLength = 0;
  if (Kind == DispatchTy::Dynamic && Count / MaxRoundLength >= Loop.MinChunk)
    Loop.MinChunk *= Count / MaxRoundLength / Loop.MinChunk + 1;
}

/// Moves on to the next round. A guided loop gives out half of what is left in
/// each, one chunk for each thread, until the chunks have their least size.
static BACKHAUL_INLINE void beginRound(TaskTy &Task) {
  DispatchTy &Loop = Task.Dispatch;
  uint64_t Left = Loop.Count - Loop.Next;
  uint64_t Share =
      Loop.Kind == DispatchTy::Guided ? Left / (2 * Task.Team.Size) : 0;
  Loop.RoundChunk = max(Share, Loop.MinChunk);
  Loop.RoundLength =
      Share > Loop.MinChunk
          ? Task.Team.Size
          : min((Left - 1) / Loop.RoundChunk + 1, MaxRoundLength);
}

static BACKHAUL_INLINE RangeTy<uint64_t> drawChunk(TaskTy &Task) {
  DispatchTy &Loop = Task.Dispatch;
  if (!Task.HoldsTicket)
    Task.HeldTicket = hardware::add(teamCounters().NextTicket, 1);
  Task.HoldsTicket = true;
  while (Task.HeldTicket - Task.FirstTicket >= Loop.RoundLength) {
    Task.FirstTicket += Loop.RoundLength;
    uint64_t Drawn = 0;
    if (__builtin_mul_overflow(Loop.RoundLength, Loop.RoundChunk, &Drawn) ||
        Drawn >= Loop.Count - Loop.Next)
      return {0, 0};
    Loop.Next += Drawn;
    beginRound(Task);
  }
  Task.HoldsTicket = false;
  uint64_t Begin =
      Loop.Next + (Task.HeldTicket - Task.FirstTicket) * Loop.RoundChunk;
  return {Begin, min(Loop.RoundChunk, Loop.Count - Begin)};
}

/// Returns the thread's next chunk, or an empty one at the end of the loop.
static BACKHAUL_INLINE RangeTy<uint64_t> takeChunk(TaskTy &Task) {
  DispatchTy &Loop = Task.Dispatch;
  RangeTy<uint64_t> Chunk = {0, 0};
  if (Loop.Kind == DispatchTy::Blocked) {
    if (!Loop.Next++)
      Chunk = getBlock<uint64_t>(Loop.Count, Task.Team.Rank, Task.Team.Size);
  } else if (Loop.Kind == DispatchTy::Cyclic) {
    uint64_t Index = Loop.Next++ * Task.Team.Size + Task.Team.Rank;
    if (Loop.Count && Index <= (Loop.Count - 1) / Loop.MinChunk)
      Chunk = {Index * Loop.MinChunk,
               min(Loop.MinChunk, Loop.Count - Index * Loop.MinChunk)};
  } else {
    Chunk = drawChunk(Task);
  }
  Loop.Turn = Task.FirstTurn + Chunk.Begin;
  if (!Chunk.Length) {
    Loop.Kind = DispatchTy::Done;
    Task.FirstTurn += Loop.IsOrdered ? Loop.Count : 0;
  }
  return Chunk;
}

void abandonLoop(TaskTy &Task) {
  // Drawing all tickets keeps the threads in step for the next loop.
  while (Task.Dispatch.Kind != DispatchTy::Done)
    takeChunk(Task);
}

/// Ends with acquire order, so that an ordered region sees the previous one's
/// stores.
static BACKHAUL_INLINE void awaitTurn(const DispatchTy &Loop) {
  while (hardware::load(teamCounters().NextTurn) != Loop.Turn)
    hardware::sleep(20);
  hardware::fenceBlock();
}

static BACKHAUL_INLINE void passTurn(const DispatchTy &Loop) {
  hardware::fenceBlock();
  hardware::store(teamCounters().NextTurn, Loop.Turn + 1);
}

static BACKHAUL_INLINE bool isInOrderedLoop(const DispatchTy &Loop) {
  return Loop.Kind != DispatchTy::Done && Loop.IsOrdered;
}

BACKHAUL_ENTRY void __kmpc_ordered(void *, int32_t) {
  if (const DispatchTy &Loop = currentTask().Dispatch; isInOrderedLoop(Loop))
    awaitTurn(Loop);
}

BACKHAUL_ENTRY void __kmpc_end_ordered(void *, int32_t) {
  if (DispatchTy &Loop = currentTask().Dispatch; isInOrderedLoop(Loop)) {
    passTurn(Loop);
    Loop.HasPassedTurn = true;
  }
}

/// Clang calls this after each iteration of an ordered loop. An iteration that
/// has skipped its ordered region must still take its turn.
static BACKHAUL_INLINE void endIteration() {
  DispatchTy &Loop = currentTask().Dispatch;
  if (isInOrderedLoop(Loop) && !Loop.HasPassedTurn) {
    awaitTurn(Loop);
    passTurn(Loop);
  }
  Loop.HasPassedTurn = false;
  ++Loop.Turn;
}

template <typename T, typename SignedTy>
static BACKHAUL_INLINE bool nextChunk(int32_t &IsLast, T &Lower, T &Upper,
                                      SignedTy &Stride) {
  TaskTy &Task = currentTask();
  RangeTy<uint64_t> Chunk = takeChunk(Task);
  if (!Chunk.Length)
    return false;
  IsLast = Chunk.Begin + Chunk.Length == Task.Dispatch.Count;
  Lower = Task.Dispatch.Lower + Chunk.Begin;
  Upper = Task.Dispatch.Lower + Chunk.Begin + Chunk.Length - 1;
  Stride = 1;
  return true;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BACKHAUL_DEFINE(Suffix, T, SignedTy, UnsignedTy)                       \
  BACKHAUL_ENTRY void __kmpc_dispatch_init_##Suffix(                           \
      void *, int32_t, uint32_t Schedule, T Lower, T Upper, SignedTy,          \
      SignedTy Chunk) {                                                        \
    beginLoop(Schedule, Lower,                                                 \
              Upper < Lower ? 0 : uint64_t{UnsignedTy(Upper) - Lower} + 1,     \
              Chunk);                                                          \
  }                                                                            \
  BACKHAUL_ENTRY int32_t __kmpc_dispatch_next_##Suffix(                        \
      void *, int32_t, int32_t &IsLast, T &Lower, T &Upper,                    \
      SignedTy &Stride) {                                                      \
    return nextChunk(IsLast, Lower, Upper, Stride);                            \
  }                                                                            \
  BACKHAUL_ENTRY void __kmpc_dispatch_fini_##Suffix(void *, int32_t) {         \
    endIteration();                                                            \
  }
BACKHAUL_FOR_EACH_INDEX(BACKHAUL_DEFINE)
#undef BACKHAUL_DEFINE
// NOLINTEND(bugprone-macro-parentheses)

BACKHAUL_ENTRY void __kmpc_dispatch_deinit(void *, int32_t) {}

} // namespace backhaul::device
