//===- DeviceData.h - What a device holds for OpenMP ------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_MAPPING_DEVICEDATA_H
#define BACKHAUL_API_OPENMP_MAPPING_DEVICEDATA_H

#include "api/openmp/mapping/Backlog.h"
#include "api/openmp/mapping/MappingTable.h"
#include "common/support/Settings.h"

namespace backhaul::omptarget {

/// What all devices need to know about the process.
struct ProcessStateTy {
  /// Whether any library has `requires unified_shared_memory`.
  std::atomic<bool> RequiresSharedMemory = false;
  /// The devices that have a number so far. This is also the host's number.
  std::atomic<size_t> NumDevices = 0;
};

/// All that mapping and loading need of a device. Safe from any thread.
class DeviceDataTy {
public:
  DeviceDataTy(GenericDeviceTy &Generic, int Number,
               const ProcessStateTy &Process)
      : Generic(Generic), Number(Number), Process(Process) {}

  GenericDeviceTy &getGeneric() const { return Generic; }
  int getNumber() const { return Number; }
  size_t countDevices() const { return Process.NumDevices; }
  MappingTableTy &getMappings() { return Mappings; }
  BacklogTy &getBacklog() { return Backlog; }

  /// Whether `requires unified_shared_memory` is in force.
  bool sharesHostMemory() const {
    return Process.RequiresSharedMemory &&
           Generic.getInfo().CanAccessHostMemory;
  }

  /// Whether an upload may wait in the backlog. A host function could not send
  /// it, as another thread may have blocked the driver. Read the backlog's
  /// epoch first: a kernel that may call passes the gate and then ends the
  /// epoch.
  bool canHoldUploads() const {
    return settings().HoldUploads && !Generic.getGate().hasCallingKernels();
  }

  /// Waits until the data that was mapped with \p Mapping is on the device. The
  /// caller's own new mappings must not depend on it any more.
  Error awaitData(const MappingTy &Mapping) {
    if (Error Err =
            Mapping.hasArrived() ? Error::success() : Mapping.awaitArrival())
      return Err;
    return Backlog.flushFor(Mapping);
  }

protected:
  GenericDeviceTy &Generic;
  const int Number;
  const ProcessStateTy &Process;
  MappingTableTy Mappings;
  BacklogTy Backlog{Generic};
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_MAPPING_DEVICEDATA_H
