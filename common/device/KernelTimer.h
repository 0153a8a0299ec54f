//===- KernelTimer.h - Timing a kernel on its device ------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_DEVICE_KERNELTIMER_H
#define BACKHAUL_COMMON_DEVICE_KERNELTIMER_H

#include "common/device/ResourcePool.h"
#include "common/support/Backoff.h"

namespace backhaul {

class GenericStreamTy;

/// Measures the time between two points in a stream's work, as the device runs
/// it. Only the summary uses timers.
class KernelTimerTy {
public:
  virtual ~KernelTimerTy() = default;

  /// These enqueue the two points.
  virtual Error start(GenericStreamTy &Stream) = 0;
  virtual Error stop(GenericStreamTy &Stream) = 0;

  /// Does not wait. Returns nothing until the stream has passed both points.
  virtual Expected<std::optional<DurationTy>> read() = 0;
};

using TimerLoanTy = ResourcePoolTy<KernelTimerTy>::LoanTy;

/// Returns a timer that has the stream read the host's clock.
Expected<TimerLoanTy> acquireHostTimer();

} // namespace backhaul

#endif // BACKHAUL_COMMON_DEVICE_KERNELTIMER_H
