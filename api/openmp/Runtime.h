//===- Runtime.h - Libraries, plugins and device numbers --------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_RUNTIME_H
#define BACKHAUL_API_OPENMP_RUNTIME_H

#include "api/openmp/Device.h"
#include "common/device/GenericPlugin.h"

namespace backhaul::omptarget {

/// Whether \p Library has an image for the kind of device that \p Plugin
/// drives.
bool hasImageFor(const LibraryTy &Library, const GenericPluginTy &Plugin);

/// The image with which \p Device can run \p Library, or why it cannot.
Expected<const ImageTy *> chooseImage(const LibraryTy &Library,
                                      const GenericDeviceTy &Device);

/// Safe from any thread.
class RuntimeTy {
public:
  static constexpr size_t MaxDevices = 128;

  ImageRegistryTy<LibraryTy> &getLibraries() { return Libraries; }

  /// A device gets a number, for good, once some library can run on it. This is
  /// the first thing to touch a driver.
  ArrayRef<DeviceTy *> getDevices() {
    if (EnrolledGeneration.load(std::memory_order_acquire) !=
        Libraries.getGeneration())
      enrollDevices();
    return getDevicesSoFar();
  }
  ArrayRef<DeviceTy *> getDevicesSoFar() const {
    return {Devices.data(), NumDevices.load(std::memory_order_acquire)};
  }

  /// Numbers the GPUs, for a program whose kernels are not OpenMP's.
  Error enrollAllGPUs();

  /// Why getDevices() has left devices out.
  std::string getAbsenceReason();

  void requireSharedMemory() { IsSharedMemoryRequired = true; }
  bool isSharedMemoryRequired() const { return IsSharedMemoryRequired; }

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

  ImageRegistryTy<LibraryTy> Libraries;
  std::atomic<bool> IsSharedMemoryRequired = false;
  std::atomic<uint64_t> EnrolledGeneration = 0;

  /// Guards additions to Devices, and AbsenceReason.
  std::mutex Lock;
  std::array<DeviceTy *, MaxDevices> Devices = {};
  std::atomic<size_t> NumDevices = 0;
  std::string AbsenceReason;
};

inline RuntimeTy &getRuntime() { return immortal<RuntimeTy>(); }

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_RUNTIME_H
