//===- BulkJobs.h - Buffers and help for big copies -------------*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_SERVER_BULKJOBS_H
#define BACKHAUL_REVERSE_OFFLOAD_SERVER_BULKJOBS_H

#include "common/device/GenericDevice.h"
#include "reverse-offload/protocol/Channel.h"

namespace backhaul::reverse {

class BulkJobsTy {
public:
  /// Loads the helper kernel where the device can run it, so the gate has to be
  /// quiet. Without this, callers make bulk copies alone.
  Error startHelper(GenericDeviceTy &Device, ControlTy *Control);

  /// The index of a job that nobody else is using, if there is one.
  std::optional<unsigned> tryAcquire();
  void release(unsigned Job) {
    InUse[Job].store(false, std::memory_order_release);
  }

  /// Has the helper kernel launched soon, by a thread that can afford to be
  /// stuck in the driver.
  void callForHelp();

private:
  [[noreturn]] void launchOnDemand(GenericDeviceTy &Device, ControlTy *Control);

  std::array<std::atomic<bool>, NumBulkJobs> InUse = {};
  std::atomic<bool> IsHelpWanted = false;
  std::unique_ptr<DeviceImageTy> Image;
  std::unique_ptr<GenericKernelTy> Kernel;
};

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_BULKJOBS_H
