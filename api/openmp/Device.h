//===- Device.h - A device as OpenMP sees it --------------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_DEVICE_H
#define BACKHAUL_API_OPENMP_DEVICE_H

#include "api/openmp/libraries/ProgramSet.h"
#include "api/openmp/mapping/Backlog.h"
#include "api/openmp/mapping/MapItems.h"
#include "api/openmp/mapping/MappingTable.h"

#include <thread>

namespace backhaul::omptarget {

/// Safe from any thread, and never destroyed.
class DeviceTy final : reverse::HostEnvironmentTy {
public:
  DeviceTy(GenericDeviceTy &Generic, int Number)
      : Generic(Generic), Number(Number) {}

  GenericDeviceTy &getGeneric() const { return Generic; }
  int getNumber() const { return Number; }
  MappingTableTy &getMappings() { return Mappings; }
  BacklogTy &getBacklog() { return Backlog; }
  ProgramSetTy &getPrograms() { return Programs; }

  /// As GenericDeviceTy::start(), and tells the tools.
  Error start() {
    return IsAnnounced.load(std::memory_order_acquire) ? Error::success()
                                                       : startAndAnnounce();
  }

  /// Tells an OMPT tool that the images and the device are going.
  void reportEnd();

  /// Unmaps what lies in a library whose memory is about to go.
  void dropLibraryData(uintptr_t Begin, uintptr_t End);

  /// Whether `requires unified_shared_memory` is in force.
  bool sharesHostMemory() const;

  /// Loads what is needed to use the items, and the region \p KernelKey if
  /// given. Fails if an item is a variable of a library that the device cannot
  /// run.
  Error prepare(ArrayRef<MapItemTy> Items, const void *KernelKey = nullptr);
  Error prepare(const void *HostAddress);

  /// Waits until the data that was mapped with \p Mapping is on the device. The
  /// caller's own new mappings must not depend on it any more.
  Error awaitData(const MappingTy &Mapping) {
    if (Error Err =
            Mapping.hasArrived() ? Error::success() : Mapping.awaitArrival())
      return Err;
    return Backlog.reveal(Mapping);
  }

  /// Call when the gate knows of a kernel that may call the host, and before
  /// that kernel can start.
  Error prepareForCalls();
  /// Whether an upload may wait in the backlog. A host function could not send
  /// it, as another thread may have blocked the driver. Read the backlog's
  /// epoch first.
  bool canHoldUploads() const;

  /// Starts the server on the first call, for which the gate has to be quiet.
  Expected<reverse::ServerTy *> startServer();
  /// Null until it has started.
  reverse::ServerTy *getServer() const { return reverse::findServer(Generic); }

  /// Whether running a region on the host could give another result.
  bool holdsData() {
    return HasRunKernel || NumUserAllocations > 0 || !Mappings.getAll().empty();
  }
  /// A kernel may leave state where the runtime cannot see it: in a static
  /// variable, or on the device's heap.
  void noteKernelRun() {
    if (!HasRunKernel.load(std::memory_order_relaxed))
      HasRunKernel = true;
  }

  std::atomic<size_t> NumUserAllocations = 0;
  /// Target tasks that are waiting for their kernels.
  std::atomic<unsigned> NumDeferred = 0;

private:
  Error startAndAnnounce();

  std::optional<reverse::HostMappingTy> findMapping(uintptr_t DeviceBegin,
                                                    size_t Size) override;
  void listAttachedPointers(uintptr_t DeviceBegin, size_t Size,
                            SmallVectorImpl<uintptr_t> &Pointers) override;
  [[noreturn]] void fail(Error Err) override;

  GenericDeviceTy &Generic;
  const int Number;
  MappingTableTy Mappings;
  BacklogTy Backlog{Generic};
  ProgramSetTy Programs{*this};

  std::atomic<bool> HasRunKernel = false;
  /// The thread that tells the tools of the device.
  std::atomic<std::thread::id> Announcer;
  std::atomic<bool> IsAnnounced = false;

  std::once_flag ServerOnce;
  std::unique_ptr<reverse::ServerTy> Server;
  std::string ServerFailure;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_DEVICE_H
