//===- TargetRegion.h - One run of a target construct -----------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_LAUNCH_TARGETREGION_H
#define BACKHAUL_API_OPENMP_LAUNCH_TARGETREGION_H

#include "api/openmp/entry/Admission.h"
#include "api/openmp/mapping/Downloader.h"
#include "api/openmp/mapping/Uploader.h"
#include "api/openmp/tools/Observation.h"
#include "common/device/RunningKernel.h"

namespace backhaul::omptarget {

/// The steps come in the order given, and may each run on another thread. After
/// launch(), nothing refers to the caller's stack.
class TargetRegionTy {
public:
  TargetRegionTy(AdmissionTy Admission, DeviceTy &Device,
                 ProgramSetTy::PinnedKernelTy Kernel, MapItemsTy Items,
                 ObservationTy::RefTy Observation)
      : Admission(std::move(Admission)), Observation(std::move(Observation)),
        Device(Device), Kernel(std::move(Kernel)),
        Data(Device, std::move(Items)) {}

  DeviceTy &getDevice() const { return Device; }

  /// Gets all device memory. A failure leaves no trace on the device.
  Error allocate();
  bool isProgramWrong() const { return Data.isProgramWrong(); }

  /// Whether only the launching thread can see the kernel to its end.
  bool needsLauncher() const {
    return Kernel.Kernel->Program->getServer() &&
           reverse::ServerTy::servesOnLauncher();
  }

  /// Queues the uploads and the kernel. \p IsWaitNext promises that finish()
  /// follows at once.
  Error launch(const KernelArgumentsTy &Request, const char *Source,
               bool IsWaitNext);

  /// Optional: whether finish() would find the kernel done.
  Expected<bool> query() { return Running->query(); }

  /// Waits for the kernel, and unmaps the items.
  Error finish();

private:
  Error allocatePrivate(MapItemTy &Item);
  Error allocateLaunchEnvironment();
  void releasePrivate();
  Error uploadPrivate(GenericStreamTy &Stream);
  SmallVector<void *, 16> getArguments();

  AdmissionTy Admission;
  ObservationTy::RefTy Observation;
  DeviceTy &Device;
  ProgramSetTy::PinnedKernelTy Kernel;
  SmallVector<AllocationTy, 2> PrivateStorage;
  /// Empty unless the kernel has a team reduction, whose buffer follows this.
  AllocationTy LaunchEnvironment;
  DataEnvironmentTy Data;
  UploaderTy Uploader{Data, Transfers};
  DownloaderTy Downloader{Data, Transfers};
  TransfersTy Transfers{Device};
  std::optional<RunningKernelTy> Running;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LAUNCH_TARGETREGION_H
