//===- Runtime.h - Libraries, plugins and device numbers --------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_RUNTIME_H
#define BACKHAUL_API_OPENMP_RUNTIME_H

#include "api/openmp/Device.h"
#include "api/openmp/libraries/LibraryRegistry.h"

namespace backhaul::omptarget {

/// The process-wide state of the OpenMP runtime: the registered libraries and
/// the numbered devices. Thread-safe.
class RuntimeTy {
public:
  static constexpr size_t MaxDevices = 128;

  LibraryRegistryTy &getLibraries() { return Libraries; }

  /// Returns the devices, indexed by device number. A device gets a permanent
  /// number once some registered library can run on it. The first call
  /// starts the drivers, unless startGPUEarly() has.
  ArrayRef<DeviceTy *> getDevices() {
    if (EnrolledGeneration.load(std::memory_order_acquire) !=
        Libraries.getGeneration())
      enrollDevices();
    return getDevicesSoFar();
  }
  /// Returns the devices that are numbered already, without touching a driver.
  ArrayRef<DeviceTy *> getDevicesSoFar() const {
    return {Devices.data(), State.NumDevices.load(std::memory_order_acquire)};
  }

  /// Numbers all GPUs even though no library has an image for them. This serves
  /// programs whose kernels do not come from OpenMP.
  Error enrollAllGPUs();

  /// Returns a message that explains why getDevices() has left devices out.
  std::string getAbsenceReason();

  void requireSharedMemory() { State.RequiresSharedMemory = true; }

private:
  /// The reasons why devices are left out. A device that exists but cannot be
  /// used is reported in preference to a missing one.
  struct ObstaclesTy {
    std::string Unusable;
    std::string Missing;
  };

  void enrollDevices();
  void enrollDevicesOf(GenericPluginTy &Plugin, ArrayRef<LibraryRefTy> All,
                       ObstaclesTy &Obstacles);
  void explainAbsences(ArrayRef<LibraryRefTy> All, ObstaclesTy Obstacles);
  void enroll(GenericDeviceTy &Generic);

  LibraryRegistryTy Libraries;
  ProcessStateTy State;
  /// The generation of Libraries for which Devices is up to date.
  std::atomic<uint64_t> EnrolledGeneration = 0;

  /// Guards AbsenceReason and additions to Devices. Readers of Devices take no
  /// lock: the release store to State.NumDevices publishes each element.
  std::mutex Lock;
  std::array<DeviceTy *, MaxDevices> Devices = {};
  std::string AbsenceReason;
};

/// Starts the driver of \p Plugin, and arranges for its end. The devices get no
/// numbers yet.
Expected<ArrayRef<std::unique_ptr<GenericDeviceTy>>>
findDevices(GenericPluginTy &Plugin);

inline RuntimeTy &getRuntime() { return immortal<RuntimeTy>(); }

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_RUNTIME_H
