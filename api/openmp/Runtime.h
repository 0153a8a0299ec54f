//===- Runtime.h - Libraries, plugins and device numbers --------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_RUNTIME_H
#define BACKHAUL_API_OPENMP_RUNTIME_H

#include "api/openmp/Device.h"
#include "api/openmp/libraries/LibraryRegistry.h"

namespace backhaul::omptarget {

/// Safe from any thread.
class RuntimeTy {
public:
  static constexpr size_t MaxDevices = 128;

  LibraryRegistryTy &getLibraries() { return Libraries; }

  /// A device gets a number, for good, once some library can run on it. This is
  /// the first thing to touch a driver.
  ArrayRef<DeviceTy *> getDevices() {
    if (EnrolledGeneration.load(std::memory_order_acquire) !=
        Libraries.getGeneration())
      enrollDevices();
    return getDevicesSoFar();
  }
  ArrayRef<DeviceTy *> getDevicesSoFar() const {
    return {Devices.data(), State.NumDevices.load(std::memory_order_acquire)};
  }

  /// Numbers the GPUs, for a program whose kernels are not OpenMP's.
  Error enrollAllGPUs();

  /// Why getDevices() has left devices out.
  std::string getAbsenceReason();

  void requireSharedMemory() { State.RequiresSharedMemory = true; }

private:
  /// Why devices are left out. One that is there but cannot be used matters
  /// more than a missing one.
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
  std::atomic<uint64_t> EnrolledGeneration = 0;

  /// Guards additions to Devices, and AbsenceReason.
  std::mutex Lock;
  std::array<DeviceTy *, MaxDevices> Devices = {};
  std::string AbsenceReason;
};

inline RuntimeTy &getRuntime() { return immortal<RuntimeTy>(); }

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_RUNTIME_H
