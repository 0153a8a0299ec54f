//===- BulkJobs.h - Buffers and help for big copies -------------*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_SERVER_BULKJOBS_H
#define BACKHAUL_REVERSE_OFFLOAD_SERVER_BULKJOBS_H

#include "reverse-offload/server/CopyEngine.h"

namespace backhaul::reverse {

/// Hands out the device's few BulkJobTy to requests with large copies, and owns
/// the copy engines and the helper kernel that speed those up.
class BulkJobsTy {
public:
  /// Initialises \p Control, and starts the copy engines and the helper
  /// kernel's thread where the device supports them. Loads the helper kernel,
  /// so the gate must be quiet.
  Error start(GenericDeviceTy &Device, TransportTy &Transport,
              ControlTy *Control);

  /// Acquires a free job and returns its index, or nothing if all are in use.
  std::optional<unsigned> tryAcquire();
  void release(unsigned Job) {
    InUse[Job].store(false, std::memory_order_release);
  }

  /// Only for the holder of \p Job.
  CopyEngineTy &getEngine(unsigned Job) { return Engines[Job]; }

  /// Asks a background thread to launch the helper kernel. The launch may block
  /// in the driver, which a thread that serves a request must not do.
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
