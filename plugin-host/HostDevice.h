//===- HostDevice.h - One CPU device ----------------------------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_HOST_HOSTDEVICE_H
#define BACKHAUL_PLUGIN_HOST_HOSTDEVICE_H

#include "common/device/GenericDevice.h"
#include "plugin-host/Faults.h"

namespace backhaul::host {

/// The CPU as a device. All its kinds of memory are ordinary host pages.
class HostDeviceTy final : public GenericDeviceTy {
public:
  HostDeviceTy(GenericPluginTy &Plugin, unsigned Index);

  bool canRun(const ImageTy &Image) const override {
    return Image.getKind() == ImageTy::KindTy::Host;
  }

  Expected<void *> lockHostMemory(void *Begin, size_t) override {
    return Begin;
  }
  Error unlockHostMemory(void *) override { return Error::success(); }
  bool isPageLocked(const void *, size_t) const override { return true; }
  Expected<bool> queryNativeStream(void *) override { return true; }
  Error checkUsable() override;

  void allowInlineKernels(InlineHooksTy Given) override;
  bool runsKernelsInline() const override {
    return RunsInline.load(std::memory_order_acquire);
  }
  /// Valid once runsKernelsInline() has returned true.
  const InlineHooksTy &getInlineHooks() const { return Hooks; }
  FaultSignalTy &getFaultSignal() { return FaultSignal; }

private:
  void reportInlineFault();

  Error startImpl() override;
  Expected<void *> allocateImpl(size_t Size, MemoryKindTy Kind) override;
  void releaseImpl(void *Block, size_t Size, MemoryKindTy Kind) override;
  bool areBlocksChecked() const override;
  Expected<std::unique_ptr<GenericStreamTy>> createStreamImpl() override;
  Expected<std::unique_ptr<GenericEventTy>> createEventImpl() override;
  Expected<std::unique_ptr<DeviceImageTy>>
  loadImage(const ImageTy &Image, ImageSymbolsTy Symbols) override;

  FaultSignalTy FaultSignal = 0;
  InlineHooksTy Hooks;
  /// The release store publishes Hooks.
  std::atomic<bool> RunsInline = false;
};

} // namespace backhaul::host

#endif // BACKHAUL_PLUGIN_HOST_HOSTDEVICE_H
