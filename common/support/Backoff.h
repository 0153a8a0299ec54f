//===- Backoff.h - Spin, then sleep -----------------------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_SUPPORT_BACKOFF_H
#define BACKHAUL_COMMON_SUPPORT_BACKOFF_H

#include <chrono>
#include <optional>

namespace backhaul {

using ClockTy = std::chrono::steady_clock;
using DurationTy = std::chrono::nanoseconds;

/// Paces a loop that polls for something which cannot wake a thread, such as a
/// word that a device writes. Short waits lose nothing, and long ones cost
/// almost no CPU time and overshoot by a few percent.
class BackoffTy {
public:
  /// A nap oversleeps by the kernel's timer slack, 50 us, so naps start only
  /// when that has become a small part of the wait.
  static constexpr DurationTy SpinTime = std::chrono::milliseconds(2);

  /// Call between two polls.
  void pause();

  /// As pause(), but leaves a nap to the caller by returning its length.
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

/// Returns whether the condition was met in time.
template <typename ConditionTy>
bool waitUntil(ConditionTy IsMet, DurationTy Limit = DurationTy::max()) {
  for (BackoffTy Backoff; !IsMet(); Backoff.pause())
    if (Backoff.elapsed() > Limit)
      return false;
  return true;
}

} // namespace backhaul

#endif // BACKHAUL_COMMON_SUPPORT_BACKOFF_H
