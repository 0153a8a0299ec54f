//===- ProgramHandle.cpp - A loaded image and its symbols -----------------===//

#include "api/liboffload/ProgramHandle.h"

#include "common/support/Settings.h"

namespace backhaul::liboffload {

Expected<ImageTy> identifyFor(const GenericDeviceTy &Device,
                              ArrayRef<char> Bytes) {
  Expected<ImageTy> Image = identifyProgram(asBytes(Bytes));
  if (Image)
    if (Error Err = checkFit(*Image, Device, "the image"))
      return Err;
  return Image;
}

ProgramHandleTy::ProgramHandleTy(GenericDeviceTy &Device, ProgramTy Code)
    : Device(Device), Heap(std::make_unique<DeviceHeapTy>(
                          Device, settings().HeapSize.value_or(0))),
      Code(std::move(Code)) {}

Expected<std::unique_ptr<ProgramHandleTy>>
ProgramHandleTy::load(GenericDeviceTy &Device, StringRef Bytes) {
  std::vector<char> Copy(Bytes.begin(), Bytes.end());
  Expected<ImageTy> Image = identifyFor(Device, Copy);
  if (!Image)
    return withCode(OL_ERRC_INVALID_BINARY, Image.takeError());
  Expected<ProgramTy> Code = ProgramTy::prepare(Device, std::move(Copy));
  if (!Code)
    return blame(Device,
                 Image->getKind() == ImageTy::KindTy::Bitcode
                     ? OL_ERRC_COMPILE_FAILURE
                     : OL_ERRC_INVALID_BINARY,
                 Code.takeError());
  if (KernelGateTy::QuietTy Quiet = Device.getGate().acquireQuiet();
      Error Err = Code->load())
    return blame(Device, OL_ERRC_INVALID_BINARY, std::move(Err));
  std::unique_ptr<ProgramHandleTy> Program(
      new ProgramHandleTy(Device, std::move(*Code)));
  if (Error Err = Device.runOnStream([&](GenericStreamTy &Stream) {
        if (Error Err = Program->Code.connectRuntime(Stream, *Program->Heap))
          return Err;
        return Program->Code.getImage().launchConstructors(Stream);
      }))
    return Err;
  return Program;
}

// Errors are dropped, since there is no caller to report them to. A device
// fault stays recorded in the device.
ProgramHandleTy::~ProgramHandleTy() {
  Device.getGate().whenQuiet([&Device = Device, Heap = std::move(Heap),
                              Code = std::move(Code),
                              Kernels = std::move(Symbols)] {
    if (Code.getImage().hasDestructors())
      llvm::consumeError(Device.runOnStream([&](GenericStreamTy &Stream) {
        return Code.getImage().launchDestructors(Stream);
      }));
  });
}

Expected<SymbolTy> ProgramHandleTy::loadKernel(StringRef Name) {
  KernelSymbolTy Kernel = {Name.str(), &Device, &Code, nullptr, std::nullopt};
  if (Error Err = Code.readDescriptor(Name).moveInto(Kernel.Descriptor))
    return Err;
  KernelGateTy::QuietTy Quiet = Device.getGate().acquireQuiet();
  if (Error Err = Code.getImage().getKernel(Name).moveInto(Kernel.Code))
    return Err;
  return Kernel;
}

Expected<SymbolTy *> ProgramHandleTy::getSymbol(StringRef Name,
                                                ol_symbol_kind_t Kind) {
  llvm::StringMap<SymbolTy> &Known = Symbols[Kind];
  std::unique_lock Guard(Lock);
  if (auto Found = Known.find(Name); Found != Known.end())
    return &Found->second;
  Guard.unlock();
  Expected<SymbolTy> Symbol = Kind == OL_SYMBOL_KIND_KERNEL
                                  ? loadKernel(Name)
                                  : Code.getImage().getGlobal(Name);
  if (!Symbol)
    return blame(Device, OL_ERRC_NOT_FOUND, Symbol.takeError());
  Guard.lock();
  return &Known.try_emplace(Name, std::move(*Symbol)).first->second;
}

} // namespace backhaul::liboffload
