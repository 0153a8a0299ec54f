//===- GenericPlugin.h - One kind of device ---------------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_DEVICE_GENERICPLUGIN_H
#define BACKHAUL_COMMON_DEVICE_GENERICPLUGIN_H

#include "common/device/GenericDevice.h"

#include <vector>

namespace backhaul {

/// Making a plugin touches no driver; getDevices() is what starts it.
class GenericPluginTy {
public:
  using DeviceListTy = std::vector<std::unique_ptr<GenericDeviceTy>>;

  virtual ~GenericPluginTy() = default;

  /// "NVPTX" or "CPU".
  virtual StringRef getName() const = 0;

  /// Whether its devices are the processors that run the program itself.
  virtual bool isHost() const { return false; }

  /// Whether \p Image is meant for this kind of device, be it for another
  /// model.
  virtual bool isOwnKind(const ImageTy &Image) const = 0;

  /// Finds the devices on the first call, and repeats the outcome on later
  /// ones. Having none is an error that says why. No device is started.
  Expected<ArrayRef<std::unique_ptr<GenericDeviceTy>>> getDevices();

  /// After getDevices() has failed: whether the machine has such a device
  /// anyway.
  virtual bool isHardwarePresent() const { return false; }

  /// For people to read; needs a successful getDevices().
  virtual std::string getDriverVersion() const = 0;

  /// Called when an image of this kind is registered, which is before the
  /// program's own code can start the driver. It must not start it either.
  virtual void anticipateUse() {}

  /// Whether the driver will still work in exit handlers that exist already.
  virtual bool outlivesExitHandlers() const { return true; }

  /// Lets the driver shut down with the process. Only for the end of exit, when
  /// no other thread uses a device.
  virtual void allowDriverShutdown() {}

protected:
  virtual Expected<DeviceListTy> findDevicesImpl() = 0;

private:
  OnceTy Search;
  DeviceListTy Devices;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_DEVICE_GENERICPLUGIN_H
