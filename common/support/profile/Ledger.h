//===- Ledger.h - What each moment of the run was used for ------*- C++ -*-===//
//
// Threads and deferred constructs overlap, so their times add up to more than
// the run took. The ledger instead counts each moment once, for the first
// TimeUseTy that is in progress on any thread.
//
// A device starts before the profile can, and perhaps before main() has chosen
// the settings. So the ledger always records start-up, which happens only a few
// times in a process. It is told of other work only while the profile is on.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMMON_SUPPORT_PROFILE_LEDGER_H
#define BACKHAUL_COMMON_SUPPORT_PROFILE_LEDGER_H

#include "common/support/Backoff.h"
#include "common/support/Support.h"

#include <array>
#include <vector>

namespace backhaul::profile {

enum class TimeUseTy : uint8_t {
  Kernel,
  ToDevice,
  FromDevice,
  BetweenDevices,
  Allocation,
  Startup,
  /// A thread waits for a queue of liboffload.
  Waiting,
  /// The rest of a construct or routine.
  Runtime,
  /// This is always in progress.
  Host,
};

template <typename T>
using PerTimeUseTy = std::array<T, static_cast<size_t>(TimeUseTy::Host) + 1>;

/// These two are thread-safe, and return the time of the call.
ClockTy::time_point beginUse(TimeUseTy Use);
ClockTy::time_point endUse(TimeUseTy Use);

struct StartupStepTy {
  /// What was started, such as a driver or a device.
  std::string Subject;
  ClockTy::time_point Start;
  DurationTy Duration;
};

/// Records a step of start-up, which lasts as long as this object.
class StartupTy {
public:
  explicit StartupTy(std::string Subject)
      : Step{std::move(Subject), beginUse(TimeUseTy::Startup), {}} {}
  StartupTy(const StartupTy &) = delete;
  ~StartupTy();

private:
  StartupStepTy Step;
};

struct BalanceTy {
  /// These add up to the time since Backhaul was loaded.
  PerTimeUseTy<DurationTy> Times = {};
  std::vector<StartupStepTy> StartupSteps;
};

/// Returns what has been recorded up to now.
BalanceTy readLedger();

} // namespace backhaul::profile

#endif // BACKHAUL_COMMON_SUPPORT_PROFILE_LEDGER_H
