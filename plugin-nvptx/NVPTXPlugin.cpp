//===- NVPTXPlugin.cpp - NVIDIA GPUs --------------------------------------===//

#include "plugin-nvptx/NVPTXPlugin.h"

#include "common/process/Teardown.h"
#include "plugin-nvptx/CUDADevice.h"
#include "plugin-nvptx/OtherCode.h"

#include <unistd.h>

namespace backhaul {
namespace nvptx {
namespace {

class NVPTXPluginTy final : public GenericPluginTy {
public:
  StringRef getName() const override { return "NVPTX"; }

  bool isOwnKind(const ImageTy &Image) const override {
    return Image.getKind() != ImageTy::KindTy::Host;
  }

  // GPUs that the user has excluded, as by CUDA_VISIBLE_DEVICES, do not count.
  bool isHardwarePresent() const override {
    return Driver.cuInit ? Driver.cuInit(0) != CUDA_ERROR_NO_DEVICE
                         : access("/dev/nvidiactl", F_OK) == 0;
  }

  std::string getDriverVersion() const override {
    return formatText("CUDA {0}.{1}", Version / 1000, Version % 1000 / 10);
  }

  // Load the driver early: once the program has initialised it, its exit
  // handlers can no longer be deferred.
  // This must not take the loader's lock, as a profiler's first hook waits for
  // a thread that needs it.
  void anticipateUse() override {
    if (mayOtherCodeUseDriver())
      llvm::consumeError(loadDriver());
  }

  bool outlivesExitHandlers() const override {
    return process::areExitHandlersHeld();
  }

  void allowDriverShutdown() override { process::releaseExitHandlers(); }

private:
  Expected<DeviceListTy> findDevicesImpl() override {
    if (Error Err = openDriver())
      return Err;
    if (Error Err = check(CUDA_CALL(cuDriverGetVersion, &Version)))
      return Err;
    int Count = 0;
    if (Error Err = check(CUDA_CALL(cuDeviceGetCount, &Count)))
      return Err;
    if (Count == 0)
      return makeError("the NVIDIA driver lists no GPU; check nvidia-smi and "
                       "CUDA_VISIBLE_DEVICES");
    DeviceListTy Devices(Count);
    for (int Index = 0; Index < Count; ++Index)
      if (Error Err =
              CUDADeviceTy::create(*this, Index).moveInto(Devices[Index]))
        return Err;
    return Devices;
  }

  int Version = 0;
};

} // namespace
} // namespace nvptx

std::unique_ptr<GenericPluginTy> createNVPTXPlugin() {
  return std::make_unique<nvptx::NVPTXPluginTy>();
}

} // namespace backhaul
