//===- Backoff.cpp - Spin, then sleep -------------------------------------===//

#include "common/support/Backoff.h"

#include <algorithm>
#include <immintrin.h>
#include <thread>

using namespace std::chrono_literals;

namespace backhaul {

/// After this long, yield between polls: the awaited thread may need this core.
static constexpr DurationTy YieldTime = 12us;
static constexpr unsigned PollsPerClockRead = 8;

DurationTy BackoffTy::napAfter(DurationTy Waited) {
  return std::min<DurationTy>(Waited / 64, 8ms);
}

std::optional<DurationTy> BackoffTy::spin() {
  if (++Polls == PollsPerClockRead)
    Start = ClockTy::now();
  else if (Elapsed >= YieldTime || Polls % PollsPerClockRead == 0)
    Elapsed = ClockTy::now() - Start;

  if (Elapsed >= SpinTime)
    return napAfter(Elapsed);
  if (Elapsed >= YieldTime)
    std::this_thread::yield();
  else
    _mm_pause();
  return std::nullopt;
}

void BackoffTy::pause() {
  if (std::optional<DurationTy> Nap = spin())
    std::this_thread::sleep_for(*Nap);
}

} // namespace backhaul
