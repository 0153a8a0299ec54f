//===- Loops.h - Worksharing loops as clang compiles them -------*- C++ -*-===//

#ifndef BACKHAUL_TEST_UNIT_DEVICE_RUNTIME_LOOPS_H
#define BACKHAUL_TEST_UNIT_DEVICE_RUNTIME_LOOPS_H

#include "test/unit/device-runtime/Harness.h"

namespace backhaul::device {

template <typename T> struct LoopEntriesTy;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BACKHAUL_DEFINE(Suffix, T, SignedTy, UnsignedTy)                       \
  template <> struct LoopEntriesTy<T> {                                        \
    static constexpr auto BeginStatic = __kmpc_for_static_init_##Suffix;       \
    static constexpr auto Distribute = __kmpc_distribute_static_init_##Suffix; \
    static constexpr auto Begin = __kmpc_dispatch_init_##Suffix;               \
    static constexpr auto Next = __kmpc_dispatch_next_##Suffix;                \
    static constexpr auto EndIteration = __kmpc_dispatch_fini_##Suffix;        \
  };
BACKHAUL_FOR_EACH_INDEX(BACKHAUL_DEFINE)
#undef BACKHAUL_DEFINE
// NOLINTEND(bugprone-macro-parentheses)

/// Calls \p Visit with a value of one of the four types of index.
template <typename VisitorTy>
auto withIndexType(unsigned Type, VisitorTy Visit) {
  return Type == 0   ? Visit(int32_t{})
         : Type == 1 ? Visit(uint32_t{})
         : Type == 2 ? Visit(int64_t{})
                     : Visit(uint64_t{});
}

/// Gets a chunk's first and last iteration. Returns false to leave the loop.
using ChunkBodyTy = std::function<bool(uint64_t First, uint64_t Last)>;

/// A loop over [Lower, Upper]. Clang counts iterations from zero, so only the
/// inner loop of a `distribute parallel for` starts anywhere else.
struct LoopTy {
  /// Draws a schedule for a loop of \p Count iterations.
  static LoopTy pickSmall(uint64_t Count) {
    LoopTy Loop;
    Loop.pickSchedule();
    Loop.Upper = Count - 1;
    Loop.Chunk = pickFlag() ? 1 : pick(1, Count + 1);
    return Loop;
  }

  void pickSchedule() {
    Type = pick(0, 3);
    Schedule = pick(ClangStaticChunked, ClangAuto);
    Modifiers = pick(0, 2) << 29;
    RuntimeSchedule = pick(StaticSchedule, AutoSchedule) |
                      (pickFlag() ? uint32_t{MonotonicSchedule} : 0);
  }

  bool isStatic() const {
    return !IsOrdered && (Schedule <= ClangStatic || isDistributed());
  }
  bool isDistributed() const { return Schedule >= ClangDistributeChunked; }

  /// Runs the thread's part. Returns the flag for lastprivate.
  bool run(const ChunkBodyTy &Body) const {
    return withIndexType(Type, [&]<typename T>(T) {
      return isStatic() ? runStatic<T>(Body) : runDispatched<T>(Body);
    });
  }

  bool forEach(const std::function<void(uint64_t Iteration)> &Body) const {
    return run([&](uint64_t First, uint64_t Last) {
      for (uint64_t Iteration = First; Iteration <= Last; ++Iteration) {
        Body(Iteration);
        if (IsOrdered)
          withIndexType(Type, [&]<typename T>(T) {
            LoopEntriesTy<T>::EndIteration(nullptr, 0);
          });
      }
      return true;
    });
  }

  unsigned Type = 0;
  uint32_t Schedule = ClangStatic;
  /// The bits for `monotonic` and `nonmonotonic`.
  uint32_t Modifiers = 0;
  /// What omp_set_schedule() gets, for a loop with schedule(runtime).
  uint32_t RuntimeSchedule = StaticSchedule;
  bool IsOrdered = false;
  uint64_t Lower = 0, Upper = 0, Chunk = 1;

private:
  template <typename T> bool runStatic(const ChunkBodyTy &Body) const {
    int32_t IsLast = false;
    T First = Lower, Last = Upper;
    std::make_signed_t<T> Stride = 1;
    (isDistributed() ? LoopEntriesTy<T>::Distribute
                     : LoopEntriesTy<T>::BeginStatic)(
        nullptr, 0, Schedule | Modifiers, IsLast, First, Last, Stride, 1,
        Chunk);
    bool IsChunked =
        Schedule == ClangStaticChunked || Schedule == ClangDistributeChunked;
    do {
      Last = std::min<T>(Last, Upper);
      if (First > Last || !Body(First, Last))
        break;
      // The plugin makes these sums saturate if they have 32 bits.
      for (T *Bound : {&First, &Last})
        if (__builtin_add_overflow(*Bound, T(Stride), Bound) && sizeof(T) == 4)
          *Bound = std::numeric_limits<T>::max();
    } while (IsChunked);
    return IsLast;
  }

  template <typename T> bool runDispatched(const ChunkBodyTy &Body) const {
    bool HasChunk = Schedule != ClangRuntime && Schedule != ClangAuto &&
                    Schedule != ClangStatic;
    if (Schedule == ClangRuntime)
      omp_set_schedule(RuntimeSchedule, Chunk);
    LoopEntriesTy<T>::Begin(
        nullptr, 0,
        (Schedule + (IsOrdered ? uint32_t{ClangOrdered} : 0)) | Modifiers,
        Lower, Upper, 1, HasChunk ? Chunk : 1);
    int32_t IsLast = false;
    T First = Lower, Last = Upper;
    std::make_signed_t<T> Stride = 1;
    while (LoopEntriesTy<T>::Next(nullptr, 0, IsLast, First, Last, Stride) &&
           Body(First, Last)) {
    }
    __kmpc_dispatch_deinit(nullptr, 0);
    return IsLast;
  }
};

inline std::ostream &operator<<(std::ostream &Out, const LoopTy &Loop) {
  return Out << "type " << Loop.Type << ", schedule " << Loop.Schedule << '/'
             << Loop.RuntimeSchedule << ", [" << Loop.Lower << ", "
             << Loop.Upper << "], chunk " << Loop.Chunk << '\n';
}

} // namespace backhaul::device

#endif // BACKHAUL_TEST_UNIT_DEVICE_RUNTIME_LOOPS_H
