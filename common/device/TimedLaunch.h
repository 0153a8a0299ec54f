//===- TimedLaunch.h - A launch that the summary follows --------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_DEVICE_TIMEDLAUNCH_H
#define BACKHAUL_COMMON_DEVICE_TIMEDLAUNCH_H

#include "common/device/GenericDevice.h"

namespace backhaul {

/// Everything that the summary has to know about a launch.
struct LaunchDetailsTy {
  GenericDeviceTy &Device;
  GenericStreamTy &Stream;
  GenericKernelTy &Kernel;
  StringRef Symbol;
  const LaunchGeometryTy &Geometry;
  /// Whether the caller waits for the kernel at once, and then calls report().
  bool IsWaitNext = false;
};

/// Reports one launch, and later its time on the device, to the summary's table
/// of kernels. Use it only if profile::hasSummary().
class TimedLaunchTy {
public:
  /// Calls \p Launch to enqueue the kernel, between the two points of a timer.
  /// \p Site is where the program launches it.
  Error run(const LaunchDetailsTy &Details, StringRef Site,
            function_ref<Error()> Launch);

  /// False if run() could enqueue nothing but the kernel.
  bool hasTimer() const { return Timer != nullptr; }

  /// Reports the timer's result. Returns false, without waiting, if the kernel
  /// has not ended yet. After a fault there is no result, and this returns
  /// true.
  bool tryReport();

  /// For a kernel that has ended. Reports the timer's result, which may follow
  /// a moment later, or without a timer the time since run().
  void report();

private:
  std::string Symbol;
  ClockTy::time_point Start;
  TimerLoanTy Timer;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_DEVICE_TIMEDLAUNCH_H
