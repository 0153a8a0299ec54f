//===- DeviceRoutines.cpp - Routines about devices ------------------------===//

#include "api/openmp/Runtime.h"
#include "api/openmp/entry/Routine.h"
#include "api/openmp/mapping/MappingTrace.h"

#include <cstdio>
#include <omp.h>

namespace backhaul::omptarget {

// libomp's omp_get_num_devices looks this name up first, in the whole process.
BACKHAUL_EXPORT int __tgt_get_num_devices() {
  RuntimeTy &Runtime = getRuntime();
  bool CanSearch = process::getPhase() == process::PhaseTy::Running;
  return static_cast<int>(
      (CanSearch ? Runtime.getDevices() : Runtime.getDevicesSoFar()).size());
}

BACKHAUL_EXPORT int omp_get_num_devices() { return __tgt_get_num_devices(); }
BACKHAUL_EXPORT int omp_get_initial_device() { return __tgt_get_num_devices(); }
BACKHAUL_EXPORT int omp_get_device_num() { return __tgt_get_num_devices(); }

static constexpr const char *HostUid = "HOST";
static constexpr int InvalidDevice = -2;

BACKHAUL_EXPORT const char *omp_get_uid_from_device(int Number) {
  const char *Uid = nullptr;
  if (Number != InvalidDevice)
    runRoutine(__func__, [&]() -> Error {
      Expected<DeviceTy *> Device = findDevice(Number);
      if (Device)
        Uid = *Device ? (*Device)->getGeneric().getInfo().Uid.c_str() : HostUid;
      return Device.takeError();
    });
  return Uid;
}

BACKHAUL_EXPORT int omp_get_device_from_uid(const char *Uid) {
  int NumDevices = __tgt_get_num_devices();
  for (DeviceTy *Device : getRuntime().getDevicesSoFar())
    if (Device->getGeneric().getInfo().Uid == StringRef(Uid))
      return Device->getNumber();
  return StringRef(Uid) == HostUid ? NumDevices : InvalidDevice;
}

BACKHAUL_EXPORT void __tgt_init_all_rtls() {
  runRoutine(__func__, []() -> Error {
    for (DeviceTy *Device : getRuntime().getDevices())
      if (Error Err = Device->start())
        return Err;
    return Error::success();
  });
}

/// What libomp passes for omp_pause_resource_all.
static constexpr int AllDevices = -11;

// Called by libomp's omp_pause_resource. Only idle memory is released, since
// even a hard pause is allowed to keep the program's data.
BACKHAUL_EXPORT int tgt_pause_resource(int /*Kind*/, int Number) {
  return !runRoutine("omp_pause_resource", [Number]() -> Error {
    if (Error Err = Number == AllDevices ? Error::success()
                                         : findDevice(Number).takeError())
      return Err;
    for (DeviceTy *Device : getRuntime().getDevicesSoFar())
      if ((Number == AllDevices || Number == Device->getNumber()) &&
          Device->getGeneric().isStarted())
        Device->getGeneric().releaseIdleMemory();
    return Error::success();
  });
}

// The runtime starts on demand and stays usable until the process ends, so
// these two neither start nor stop it.
BACKHAUL_EXPORT void __tgt_rtl_init() {}
BACKHAUL_EXPORT void __tgt_rtl_deinit() {
  tgt_pause_resource(omp_pause_soft, AllDevices);
}

// libomp never calls this function. Instead, ompt::connect() calls libomp.
BACKHAUL_EXPORT void ompt_libomptarget_connect(void *) {}

BACKHAUL_EXPORT void __tgt_set_info_flag(uint32_t Mask) {
  trace::setInfoMask(Mask);
}

BACKHAUL_EXPORT void ompx_dump_mapping_tables() {
  for (DeviceTy *Device : getRuntime().getDevicesSoFar())
    printMappingTable(Device->getNumber(), Device->getMappings(), nullptr);
}

/// Returns whether the device's description was printed.
BACKHAUL_EXPORT int __tgt_print_device_info(int64_t Number) {
  return runRoutine(__func__, [Number]() -> Error {
    Expected<DeviceTy *> Device = findDevice(static_cast<int>(Number));
    if (!Device)
      return Device.takeError();
    if (!*Device)
      return makeError("device {0} is the host", Number);
    const DeviceInfoTy &Info = (*Device)->getGeneric().getInfo();
    std::puts(formatText("Device {0}: {1}, {2}, {3} MiB, {4} multiprocessors",
                         Number, Info.Name, Info.Architecture,
                         Info.MemorySize / MiB, Info.NumMultiprocessors)
                  .c_str());
    return Error::success();
  });
}

} // namespace backhaul::omptarget
