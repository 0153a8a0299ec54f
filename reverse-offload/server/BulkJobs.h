//===- BulkJobs.h - Buffers and help for big copies -------------*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_SERVER_BULKJOBS_H
#define BACKHAUL_REVERSE_OFFLOAD_SERVER_BULKJOBS_H

#include "reverse-offload/server/CopyEngine.h"

namespace backhaul::reverse {

class BulkJobsTy {
public:
  /// Prepares \p Control, and starts whatever help the device can give. Loads
  /// the helper kernel, so the gate has to be quiet.
  Error start(GenericDeviceTy &Device, TransportTy &Transport,
              ControlTy *Control);

  /// The index of a job that nobody else is using, if there is one.
  std::optional<unsigned> tryAcquire();
  void release(unsigned Job) {
    InUse[Job].store(false, std::memory_order_release);
  }

  /// Only for the holder of \p Job.
  CopyEngineTy &getEngine(unsigned Job) { return Engines[Job]; }

  /// Has the helper kernel launched soon, by a thread that can afford to be
  /// stuck in the driver.
  void callForHelp();

private:
  Error startHelper(GenericDeviceTy &Device, ControlTy *Control);
  [[noreturn]] void launchOnDemand(GenericDeviceTy &Device, ControlTy *Control);

  std::array<std::atomic<bool>, NumBulkJobs> InUse = {};
  std::array<CopyEngineTy, NumBulkJobs> Engines;
  std::atomic<bool> IsHelpWanted = false;
  std::unique_ptr<DeviceImageTy> Image;
  std::unique_ptr<GenericKernelTy> Kernel;
};

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_BULKJOBS_H
