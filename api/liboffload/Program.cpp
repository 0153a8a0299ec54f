//===- Program.cpp - A loaded image and its symbols -----------------------===//

#include "api/liboffload/Program.h"

#include "common/program/JIT.h"

namespace backhaul::liboffload {

Expected<ImageTy> identifyFor(const GenericDeviceTy &Device,
                              ArrayRef<char> Bytes) {
  Expected<ImageTy> Image = ImageTy::identify(asBytes(Bytes));
  if (!Image || Device.canRun(*Image))
    return Image;
  if (Image->getKind() != ImageTy::KindTy::Bitcode || isHost(Device))
    return makeError("the image is for {0}, but the device ({1}) is {2}",
                     Image->getArchitecture(), Device.getInfo().Name,
                     Device.getInfo().Architecture);
  if (Error Err = jit::checkTarget(Image->getBytes()))
    return Err;
  return Image;
}

Error ProgramTy::loadImage() {
  Expected<ImageTy> Identified = identifyFor(Device, Bytes);
  if (!Identified)
    return withCode(OL_ERRC_INVALID_BINARY, Identified.takeError());
  if (Identified->getKind() == ImageTy::KindTy::Bitcode) {
    Expected<std::string> PTX =
        jit::compile(asBytes<char>(Bytes), Device.getInfo().Architecture);
    if (!PTX)
      return withCode(OL_ERRC_COMPILE_FAILURE, PTX.takeError());
    Bytes.assign(PTX->begin(), PTX->end());
    return loadImage();
  }
  KernelGateTy::QuietTy Quiet = Device.getGate().acquireQuiet();
  if (Error Err = Device.loadImage(*Identified).moveInto(Image))
    return blame(Device, OL_ERRC_INVALID_BINARY, std::move(Err));
  return Error::success();
}

Expected<std::unique_ptr<ProgramTy>> ProgramTy::load(GenericDeviceTy &Device,
                                                     StringRef Bytes) {
  std::unique_ptr<ProgramTy> Program(new ProgramTy(Device, Bytes));
  if (Error Err = Program->loadImage())
    return Err;
  if (Error Err = Device.runOnStream([&](GenericStreamTy &Stream) {
        return Program->Image->launchConstructors(Stream);
      }))
    return Err;
  return Program;
}

// Nobody is left to hear of a failure, and a fault stays with the device.
ProgramTy::~ProgramTy() {
  if (!Image)
    return;
  Device.getGate().whenQuiet([&Device = Device, Kept = std::move(Bytes),
                              Image = std::move(Image),
                              Kernels = std::move(Symbols)]() mutable {
    if (Image->hasDestructors())
      llvm::consumeError(Device.runOnStream([&](GenericStreamTy &Stream) {
        return Image->launchDestructors(Stream);
      }));
    Image = nullptr;
  });
}

Expected<SymbolTy> ProgramTy::loadKernel(StringRef Name) {
  KernelTy Kernel = {&Device, nullptr, std::nullopt};
  KernelGateTy::QuietTy Quiet = Device.getGate().acquireQuiet();
  if (Error Err = Image->getKernel(Name).moveInto(Kernel.Code))
    return blame(Device, OL_ERRC_NOT_FOUND, std::move(Err));
  if (Error Err =
          Kernel.Code->queryParameterSize().moveInto(Kernel.ParameterSize))
    return Err;
  return Kernel;
}

Expected<SymbolTy> ProgramTy::loadGlobal(StringRef Name) {
  Expected<DeviceGlobalTy> Global = Image->getGlobal(Name);
  if (!Global)
    return blame(Device, OL_ERRC_NOT_FOUND, Global.takeError());
  return *Global;
}

Expected<SymbolTy *> ProgramTy::getSymbol(StringRef Name,
                                          ol_symbol_kind_t Kind) {
  llvm::StringMap<SymbolTy> &Known = Symbols[Kind];
  std::unique_lock Guard(Lock);
  if (auto Found = Known.find(Name); Found != Known.end())
    return &Found->second;
  Guard.unlock();
  Expected<SymbolTy> Symbol =
      Kind == OL_SYMBOL_KIND_KERNEL ? loadKernel(Name) : loadGlobal(Name);
  if (!Symbol)
    return Symbol.takeError();
  Guard.lock();
  return &Known.try_emplace(Name, std::move(*Symbol)).first->second;
}

} // namespace backhaul::liboffload
