//===- HostDevice.cpp - One CPU device ------------------------------------===//

#include "plugin-host/HostDevice.h"

#include "common/support/Pages.h"
#include "common/support/Threads.h"
#include "plugin-host/HostImage.h"
#include "plugin-host/HostStream.h"

#include <csignal>
#include <cstdlib>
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

/// What the user can do about a kernel that has raised \p Signal.
static StringRef adviseOnSignal(int Signal) {
  if (Signal != SIGSEGV && Signal != SIGBUS)
    return "run under gdb to find the line";
  return "run under gdb or build with -fsanitize=address to find the line, or "
         "raise OMP_STACKSIZE if the kernel needs a large stack";
}

Error HostDeviceTy::checkUsable() {
  if (int Signal = FaultSignal.load(std::memory_order_relaxed))
    return recordFault(formatText("a kernel faulted: {0}; {1}",
                                  describeFault(Signal),
                                  adviseOnSignal(Signal)));
  return GenericDeviceTy::checkUsable();
}

// AddressSanitizer needs to know which stack each thread is on.
void HostDeviceTy::allowInlineKernels(InlineHooksTy Given) {
  Hooks = std::move(Given);
  if (!hasAddressSanitizer() &&
      !llvm::errorToBool(
          startThread("backhaul-fault", [this] { reportInlineFault(); })))
    RunsInline.store(true, std::memory_order_release);
}

/// Any other thread that waits for the device gets the fault as an error, which
/// it may be able to handle.
void HostDeviceTy::reportInlineFault() {
  FaultSignal.wait(0);
  waitUntil([this] {
    bool IsAnyInline = false;
    forEachStream([&](GenericStreamTy &Stream) {
      IsAnyInline |= static_cast<HostStreamTy &>(Stream).isRunningInline();
    });
    return IsAnyInline;
  });
  Hooks.Fail(checkUsable());
}

bool HostDeviceTy::areBlocksChecked() const { return hasAddressSanitizer(); }

// AddressSanitizer knows the bounds only of what comes from the C library's
// heap. It ends the process if a request is too large.
Expected<void *> HostDeviceTy::allocateImpl(size_t Size, MemoryKindTy) {
  if (!areBlocksChecked())
    return mapPages(Size);
  void *Block = nullptr;
  if (Size > getInfo().MemorySize ||
      posix_memalign(&Block,
                     std::max<size_t>(MemoryPoolTy::Alignment,
                                      llvm::MinAlign(Size, 4 * KiB)),
                     Size) != 0)
    return nullptr;
  return Block;
}

void HostDeviceTy::releaseImpl(void *Block, size_t Size, MemoryKindTy) {
  if (areBlocksChecked())
    std::free(Block);
  else
    unmapPages(Block, Size);
}

Expected<std::unique_ptr<GenericStreamTy>> HostDeviceTy::createStreamImpl() {
  return std::make_unique<HostStreamTy>(*this);
}

Expected<std::unique_ptr<GenericEventTy>> HostDeviceTy::createEventImpl() {
  return std::make_unique<HostEventTy>();
}

Expected<std::unique_ptr<DeviceImageTy>>
HostDeviceTy::loadImage(const ImageTy &Image, ImageSymbolsTy Symbols) {
  return HostImageTy::load(Image, std::move(Symbols), FaultSignal);
}

} // namespace backhaul::host
