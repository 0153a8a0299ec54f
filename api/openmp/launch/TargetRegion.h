//===- TargetRegion.h - One run of a target construct -----------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_LAUNCH_TARGETREGION_H
#define BACKHAUL_API_OPENMP_LAUNCH_TARGETREGION_H

#include "api/openmp/entry/Admission.h"
#include "api/openmp/launch/UnmappedPointers.h"
#include "api/openmp/mapping/Downloader.h"
#include "api/openmp/mapping/Uploader.h"
#include "api/openmp/tools/Observation.h"
#include "common/device/RunningKernel.h"

namespace backhaul::omptarget {

/// One execution of a target construct. Call allocate(), launch() and finish()
/// in that order; each may run on a different thread. After launch(), nothing
/// refers to the caller's stack.
class TargetRegionTy {
public:
  TargetRegionTy(AdmissionTy Admission, DeviceTy &Device,
                 ProgramSetTy::PinnedKernelTy Kernel, MapItemsTy Items,
                 ObservationTy::RefTy Observation)
      : Admission(std::move(Admission)), Observation(std::move(Observation)),
        Device(Device), Kernel(std::move(Kernel)),
        Data(Device, std::move(Items)) {}

  DeviceTy &getDevice() const { return Device; }

  /// Chooses the grid, and allocates and maps all the device memory that the
  /// region needs. A failure leaves the device unchanged.
  Error allocate(const KernelArgumentsTy &Request);
  bool isProgramWrong() const { return Data.isProgramWrong(); }

  bool mayCallHost() const { return getServer(); }

  /// Whether the launching thread must wait for the kernel itself, because it
  /// has to serve the kernel's reverse calls.
  bool needsLauncher() const {
    return mayCallHost() && reverse::ServerTy::servesOnLauncher();
  }

  /// Queues the uploads and the kernel. \p IsWaitNext promises that finish()
  /// follows at once.
  Error launch(const KernelArgumentsTy &Request, const char *Source,
               bool IsWaitNext);

  /// Returns whether the kernel has ended, without blocking.
  Expected<bool> query() { return Running->query(); }

  /// Waits for the kernel, and unmaps the items.
  Error finish();
  /// The two halves of finish().
  Error wait();
  Error unmap();

  // These members serve a chain of regions. The first two come between
  // allocate() and launch(), and the others after launch().

  /// Finds out whether the kernel can affect nothing but device memory.
  void checkReach();
  /// Makes launch() queue its work behind that of \p Earlier. From then on,
  /// this region's wait() stands for that of \p Earlier too.
  void follow(TargetRegionTy &Earlier) {
    Transfers.takeStreamOf(Earlier.Transfers);
  }
  /// Whether ordinary loads and stores on the host cannot tell when the region
  /// finishes. False unless checkReach() has been called.
  bool canBeLeftRunning();
  /// Starts the work that launch() has queued, without waiting for it.
  Error start() { return llvm::cantFail(Transfers.getStream()).flush(); }
  std::string describe() const {
    return describeKernel(Kernel.Kernel->Entry->Name, Location);
  }

private:
  /// Null if the kernel makes no reverse calls, as far as is known.
  reverse::ServerTy *getServer() const {
    return StaysOnDevice ? nullptr : Kernel.Kernel->Program->getServer();
  }
  bool isInDeviceMemory(const MapItemTy &Item);
  Error allocatePrivate(MapItemTy &Item);
  Error allocateReductionBuffer(const KernelArgumentsTy &Request);
  void releasePrivate();
  Error uploadPrivate(GenericStreamTy &Stream,
                      const KernelArgumentsTy &Request);
  SmallVector<void *, 16> getArguments(const KernelArgumentsTy &Request);
  /// Keeps copies of \p Arguments, and returns an array of their addresses.
  void *storeArguments(ArrayRef<void *> Arguments);

  AdmissionTy Admission;
  ObservationTy::RefTy Observation;
  DeviceTy &Device;
  ProgramSetTy::PinnedKernelTy Kernel;
  LaunchGeometryTy Geometry;
  const char *Location = nullptr;
  bool StaysOnDevice = false;
  DeviceHeapTy::ReservationTy HeapReservation;
  SmallVector<AllocationTy, 2> PrivateStorage;
  std::vector<void *> StoredArguments;
  /// Empty unless the kernel needs a launch environment.
  ReductionBufferTy ReductionBuffer;
  DataEnvironmentTy Data;
  UploaderTy Uploader{Data, Transfers};
  DownloaderTy Downloader{Data, Transfers};
  TransfersTy Transfers{Device};
  std::optional<RunningKernelTy> Running;
  std::optional<UnmappedPointersTy> UnmappedPointers;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LAUNCH_TARGETREGION_H
