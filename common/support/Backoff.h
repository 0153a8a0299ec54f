//===- Backoff.h - Spin, then sleep -----------------------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_SUPPORT_BACKOFF_H
#define BACKHAUL_COMMON_SUPPORT_BACKOFF_H

#include <chrono>
#include <optional>

namespace backhaul {

using ClockTy = std::chrono::steady_clock;
using DurationTy = std::chrono::nanoseconds;

/// Paces a loop that polls for something which cannot wake a thread, such as a
/// word that a device writes. Short waits spin, and so add no latency. Long
/// waits sleep, use almost no CPU time, and overshoot by a few percent.
class BackoffTy {
public:
  /// How long to spin before the first sleep. A sleep overshoots by Linux's
  /// timer slack, 50 us, so sleeping starts only when that is a small part of
  /// the wait.
  static constexpr DurationTy SpinTime = std::chrono::milliseconds(2);

  /// Call between two polls.
  void pause();

  /// Like pause(), but never sleeps. When a sleep is due, returns its length.
  std::optional<DurationTy> spin();

  /// The wait so far, as of the last pause.
  DurationTy elapsed() const { return Elapsed; }

  /// How long to sleep in a wait that has lasted \p Waited.
  static DurationTy napAfter(DurationTy Waited);

private:
  unsigned Polls = 0;
  ClockTy::time_point Start;
  DurationTy Elapsed{};
};

/// Polls \p IsMet for about \p Limit at most, and returns whether it became
/// true.
template <typename ConditionTy>
bool waitUntil(ConditionTy IsMet, DurationTy Limit = DurationTy::max()) {
  for (BackoffTy Backoff; !IsMet(); Backoff.pause())
    if (Backoff.elapsed() > Limit)
      return false;
  return true;
}

} // namespace backhaul

#endif // BACKHAUL_COMMON_SUPPORT_BACKOFF_H
