//===- GenericPlugin.h - One kind of device ---------------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_DEVICE_GENERICPLUGIN_H
#define BACKHAUL_COMMON_DEVICE_GENERICPLUGIN_H

#include "common/device/GenericDevice.h"

#include <vector>

namespace backhaul {

/// The base class of plugins, each of which finds and owns the devices of one
/// kind. Constructing a plugin does not touch the driver; getDevices() starts
/// it.
class GenericPluginTy {
public:
  using DeviceListTy = std::vector<std::unique_ptr<GenericDeviceTy>>;

  virtual ~GenericPluginTy() = default;

  /// "NVPTX" or "CPU".
  virtual StringRef getName() const = 0;

  /// Whether the plugin's devices are the CPUs that run the program itself.
  virtual bool isHost() const { return false; }

  /// Whether \p Image is for this kind of device, even if for another model.
  virtual bool isOwnKind(const ImageTy &Image) const = 0;

  /// Finds the devices on the first call; later calls return the same result.
  /// Finding none is an error that gives the reason. No device is started.
  Expected<ArrayRef<std::unique_ptr<GenericDeviceTy>>> getDevices();

  /// After getDevices() has failed: whether the machine nevertheless has such a
  /// device.
  virtual bool isHardwarePresent() const { return false; }

  /// A version for display. getDevices() must have succeeded.
  virtual std::string getDriverVersion() const = 0;

  /// Called when an image of this kind is registered, which is before the
  /// program's own code can start the driver. An override must not start the
  /// driver either.
  virtual void anticipateUse() {}

  /// Whether the driver will still work in the exit handlers that are already
  /// registered.
  virtual bool outlivesExitHandlers() const { return true; }

  /// Lets the driver shut down with the process. Call it only at the end of
  /// exit, when no other thread uses a device.
  virtual void allowDriverShutdown() {}

protected:
  virtual Expected<DeviceListTy> findDevicesImpl() = 0;

private:
  OnceTy Search;
  DeviceListTy Devices;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_DEVICE_GENERICPLUGIN_H
