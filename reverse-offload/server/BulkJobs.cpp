//===- BulkJobs.cpp - Buffers and help for big copies ---------------------===//

#include "reverse-offload/server/BulkJobs.h"

#include "common/support/Threads.h"
#include "common/support/Trace.h"

namespace backhaul::reverse {

/// Keeps a megabyte on the bus, in blocks small enough to fit beside others.
static constexpr LaunchGeometryTy HelperGeometry = {{64, 1, 1}, {128, 1, 1}};

#if __has_include("BulkKernel.fatbin.inc")
#include "BulkKernel.fatbin.inc"
static std::optional<ImageTy> getHelperImage() {
  return llvm::cantFail(
      ImageTy::identify({reinterpret_cast<const char *>(BulkKernelFatbin),
                         sizeof(BulkKernelFatbin)}));
}
#else
static std::optional<ImageTy> getHelperImage() { return std::nullopt; }
#endif

Error BulkJobsTy::start(GenericDeviceTy &Device, TransportTy &Transport,
                        ControlTy *Control) {
  ControlTy Initial = {};
  for (ControlTy::LockTy &Lock : Initial.Locks)
    Lock.Loan = LoansAreMade;
  if (Error Err = Device.runOnStream([&](GenericStreamTy &Stream) {
        return Stream.upload(Control, &Initial, sizeof(Initial));
      }))
    return Err;

  // The copy transport already uses DMA. A device that needs no gate has no
  // driver, and so no copy engine.
  if (Transport.isMapped() && Device.getInfo().NeedsGate)
    for (auto [Engine, Buffers] :
         llvm::zip(Engines, Transport.getView().EngineBuffers))
      if (Error Err = Engine.start(Device, Buffers))
        return Err;
  return settings().ReverseBulkHelper ? startHelper(Device, Control)
                                      : Error::success();
}

Error BulkJobsTy::startHelper(GenericDeviceTy &Device, ControlTy *Control) {
  std::optional<ImageTy> Helper = getHelperImage();
  if (!Helper || !Device.canRun(*Helper))
    return Error::success();
  Error Err = Device.loadImage(*Helper, {}).moveInto(Image);
  if (!Err)
    Err = Image->getKernel("backhaul_help_bulk_copies").moveInto(Kernel);
  // Callers copy their data themselves if there is no helper.
  if (Err) {
    std::string Cause = llvm::toString(std::move(Err));
    BACKHAUL_DEBUG("Doing without the bulk-copy helper: {0}", Cause);
    return Error::success();
  }
  return startThread("backhaul-bulk", [this, &Device, Control] {
    launchOnDemand(Device, Control);
  });
}

void BulkJobsTy::launchOnDemand(GenericDeviceTy &Device, ControlTy *Control) {
  for (;;) {
    IsHelpWanted.wait(false);
    IsHelpWanted = false;
    process::ActivityTy Activity;
    // Errors are ignored: the calling lane copies without help, and the thread
    // that launched its kernel reports any fault.
    if (process::getPhase() == process::PhaseTy::Running)
      llvm::consumeError(Device.runOnStream([&](GenericStreamTy &Stream) {
        return Stream.launch(*Kernel, HelperGeometry, {Control});
      }));
  }
}

void BulkJobsTy::callForHelp() {
  if (Kernel && !IsHelpWanted.exchange(true))
    IsHelpWanted.notify_one();
}

std::optional<unsigned> BulkJobsTy::tryAcquire() {
  for (unsigned Job = 0; Job < NumBulkJobs; ++Job)
    if (!InUse[Job].exchange(true, std::memory_order_acquire))
      return Job;
  return std::nullopt;
}

} // namespace backhaul::reverse
