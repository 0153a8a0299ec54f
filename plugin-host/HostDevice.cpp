//===- HostDevice.cpp - One CPU device ------------------------------------===//

#include "plugin-host/HostDevice.h"

#include "common/support/Pages.h"
#include "common/support/Threads.h"
#include "plugin-host/HostImage.h"
#include "plugin-host/HostStream.h"

#include <cstring>

namespace backhaul::host {

static DeviceInfoTy describeHost(unsigned Index) {
  return {.Name = "CPU",
          .Uid = formatText("CPU-{0}", Index),
          .Architecture = "x86-64",
          .CompilerOption = "-fopenmp-targets=x86_64-pc-linux-gnu",
          .MemorySize = getHostMemorySize(),
          .NumMultiprocessors = getNumProcessCPUs(),
          .CanAccessHostMemory = true};
}

HostDeviceTy::HostDeviceTy(GenericPluginTy &Plugin, unsigned Index)
    : GenericDeviceTy(Plugin, describeHost(Index)) {}

Error HostDeviceTy::startImpl() {
  catchKernelFaults();
  return Error::success();
}

Error HostDeviceTy::checkUsable() {
  if (int Signal = FaultSignal.load(std::memory_order_relaxed))
    return recordFault(formatText("a kernel faulted: {0} (SIG{1})",
                                  sigdescr_np(Signal), sigabbrev_np(Signal)));
  return GenericDeviceTy::checkUsable();
}

Expected<void *> HostDeviceTy::allocateImpl(size_t Size, MemoryKindTy) {
  return mapPages(Size);
}

void HostDeviceTy::releaseImpl(void *Block, size_t Size, MemoryKindTy) {
  unmapPages(Block, Size);
}

Expected<std::unique_ptr<GenericStreamTy>> HostDeviceTy::createStreamImpl() {
  return std::make_unique<HostStreamTy>(*this, FaultSignal);
}

Expected<std::unique_ptr<GenericEventTy>> HostDeviceTy::createEventImpl() {
  return std::make_unique<HostEventTy>();
}

Expected<std::unique_ptr<DeviceImageTy>>
HostDeviceTy::loadImage(const ImageTy &Image, ImageSymbolsTy Symbols) {
  return HostImageTy::load(Image, std::move(Symbols), FaultSignal);
}

} // namespace backhaul::host
