//===- RunningKernel.cpp - A kernel from launch to end --------------------===//

#include "common/device/RunningKernel.h"

#include "common/support/Trace.h"

#include "llvm/ADT/StringExtras.h"

namespace backhaul {

RunningKernelTy::RunningKernelTy(GenericStreamTy &Stream, CallServerTy *Server,
                                 const char *Name, const char *Location)
    : Stream(Stream), Server(Server) {
  if (Server) {
    LauncherLock = Server->takeLauncherTurn();
    if (Server->getDevice().getInfo().NeedsGate)
      GatePass.emplace(Server->getDevice().getGate());
    Listener.emplace(*Server);
  }
  Stream.KernelLocation.store(Location, std::memory_order_relaxed);
  Stream.KernelName.store(Name, std::memory_order_release);
}

Error RunningKernelTy::run(GenericStreamTy &Stream, CallServerTy *Server,
                           const char *Name,
                           function_ref<Error(GenericStreamTy &)> Launch) {
  RunningKernelTy Running(Stream, Server, Name, nullptr);
  if (Error Err = Launch(Stream))
    return Err;
  if (Error Err = Running.markLaunched())
    return Err;
  return Running.wait();
}

Error RunningKernelTy::markLaunched() {
  if (!GatePass)
    return Error::success();
  if (Error Err = Server->getDevice().acquireEvent().moveInto(End))
    return Err;
  if (Error Err = Stream.record(*End))
    return Err;
  GatePass->setEndEvent(*End);
  return Error::success();
}

Error RunningKernelTy::wait() {
  if (Error Err = LauncherLock ? Server->waitFor([this] { return query(); })
                               : Stream.synchronize())
    return Err;
  Stream.KernelName.store(nullptr, std::memory_order_relaxed);
  if (Error Err = Server ? Server->finishPosts() : Error::success())
    return Err;
  Listener.reset();
  GatePass.reset();
  LauncherLock = {};
  return Error::success();
}

// Without -g there is no source location, but a kernel's name still ends in
// "_l" and its line number.
std::string describeKernel(StringRef Name, const char *Source) {
  trace::SourceLocationTy Location(Source);
  if (Location.isKnown())
    return formatText("{0} at {1}", Name, Location.str());
  unsigned Line = 0;
  if (StringRef Suffix = Name.rsplit("_l").second;
      !Suffix.consumeInteger(10, Line))
    return formatText("{0} at line {1}", Name, Line);
  return Name.str();
}

std::string describeKernelsInFlight(GenericDeviceTy &Device) {
  SmallVector<std::string> Kernels;
  Device.forEachStream([&](GenericStreamTy &Stream) {
    if (const char *Name = Stream.KernelName.load(std::memory_order_acquire))
      Kernels.push_back(describeKernel(Name, Stream.KernelLocation));
  });
  llvm::sort(Kernels);
  Kernels.erase(llvm::unique(Kernels), Kernels.end());
  return llvm::join(Kernels, ", ");
}

} // namespace backhaul
