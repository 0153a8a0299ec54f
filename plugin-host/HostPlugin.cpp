//===- HostPlugin.cpp - The CPU as an offload device ----------------------===//

#include "plugin-host/HostPlugin.h"

#include "common/support/Settings.h"
#include "plugin-host/HostDevice.h"

namespace backhaul {
namespace {

class HostPluginTy final : public GenericPluginTy {
public:
  StringRef getName() const override { return "CPU"; }
  bool isHost() const override { return true; }

  bool isOwnKind(const ImageTy &Image) const override {
    return Image.getKind() == ImageTy::KindTy::Host;
  }

  std::string getDriverVersion() const override { return "built in"; }

private:
  Expected<DeviceListTy> findDevicesImpl() override {
    if (settings().HostDevices == 0)
      return makeError("BACKHAUL_HOST_DEVICES is 0; unset it to run x86-64 "
                       "images on the CPU device");
    DeviceListTy Devices;
    for (uint32_t I = 0; I < settings().HostDevices; ++I)
      Devices.push_back(std::make_unique<host::HostDeviceTy>(*this, I));
    return Devices;
  }
};

} // namespace

std::unique_ptr<GenericPluginTy> createHostPlugin() {
  return std::make_unique<HostPluginTy>();
}

} // namespace backhaul
