//===- DeviceData.h - What a device holds for OpenMP ------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_MAPPING_DEVICEDATA_H
#define BACKHAUL_API_OPENMP_MAPPING_DEVICEDATA_H

#include "api/openmp/mapping/Backlog.h"
#include "api/openmp/mapping/MappingTable.h"
#include "common/program/DeviceHeap.h"
#include "common/support/Settings.h"

namespace backhaul::omptarget {

/// What all devices need to know about the process.
struct ProcessStateTy {
  /// Whether any library has `requires unified_shared_memory`.
  std::atomic<bool> RequiresSharedMemory = false;
  /// How many devices are numbered so far, which is also the host's number.
  std::atomic<size_t> NumDevices = 0;
};

/// The part of a device that mapping and library loading need: the plugin's
/// device, the mapping table, the backlog and the heap. Thread-safe.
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
  DeviceHeapTy &getHeap() { return Heap; }

  /// Whether `requires unified_shared_memory` is in force.
  bool sharesHostMemory() const {
    return Process.RequiresSharedMemory &&
           Generic.getInfo().CanAccessHostMemory;
  }

  /// Whether uploads may be deferred to the backlog. They may not while a
  /// calling kernel exists: its host function could not flush them, as another
  /// thread may have blocked the driver. Read the backlog's epoch before
  /// calling this. A calling kernel registers with the gate and then closes the
  /// epoch, so either this returns false or the caller's epoch gets flushed.
  bool canHoldUploads() const {
    return settings().HoldUploads && !Generic.getGate().hasCallingKernels();
  }

  /// Waits until the initial data of \p Mapping is on the device. To avoid a
  /// deadlock, the caller must have queued the uploads of its own new mappings.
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
  DeviceHeapTy Heap{Generic, settings().HeapSize.value_or(0)};
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_MAPPING_DEVICEDATA_H
