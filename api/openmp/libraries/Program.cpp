//===- Program.cpp - Loading and unloading a library's image --------------===//

#include "api/openmp/libraries/Program.h"

#include "api/openmp/Runtime.h"
#include "api/openmp/tools/OMPT.h"
#include "common/process/LoadedObject.h"
#include "common/process/Process.h"
#include "common/support/Trace.h"
#include "common/support/profile/Profile.h"

#include "llvm/Support/Path.h"

#include <cstring>
#include <dlfcn.h>

namespace backhaul::omptarget {

/// Copies the start of a variable's initial value, if the image has that much.
template <typename T>
static bool readInitialValue(const DeviceImageTy &Image, StringRef Name,
                             T &Value) {
  const ImageSymbolTy *Symbol = Image.findSymbol(Name);
  if (!Symbol || Symbol->Contents.size() < sizeof(T))
    return false;
  std::memcpy(&Value, Symbol->Contents.data(), sizeof(T));
  return true;
}

/// Such an image's kernels would wait for ever.
static Error checkNeedsNoRPC(const DeviceImageTy &Image) {
  for (StringRef Client : {"__llvm_libc_rpc_client", "__llvm_rpc_client"})
    if (const ImageSymbolTy *Symbol = Image.findSymbol(Client);
        Symbol && Symbol->IsUsed)
      return makeError(
          "it needs the RPC server of LLVM's libc ({0}), which Backhaul does "
          "not have; build it without the GPU libc, and call the host by "
          "reverse offload",
          Client);
  return Error::success();
}

Expected<std::unique_ptr<ProgramTy>> ProgramTy::open(DeviceTy &Device,
                                                     LibraryRefTy Library) {
  Expected<const ImageTy *> Chosen = chooseImage(*Library, Device.getGeneric());
  if (!Chosen)
    return Chosen.takeError();
  std::vector<char> Bytes;
  if (LibraryTy::PinTy Pin = Library->pin())
    Bytes.assign((*Chosen)->getBytes().begin(), (*Chosen)->getBytes().end());
  BACKHAUL_TRACE(Registration, Device.getNumber(),
                 "Loading the {0} image of {1}", (*Chosen)->getArchitecture(),
                 Library->getName());

  std::unique_ptr<ProgramTy> Program(new ProgramTy(Device, Library));
  Program->HostImage = (*Chosen)->getBytes();
  std::optional<profile::SpanTy> Span;
  if (profile::isOn())
    Span.emplace(profile::LabelTy{
        .What = "image load",
        .Site = llvm::sys::path::filename(Library->getName()).str(),
        .Device = Device.getNumber(),
        .Bytes = Bytes.size()});
  if (Error Err = Program->loadImage(std::move(Bytes), (*Chosen)->getKind()))
    return makeError("{0}: {1}", Library->getName(),
                     llvm::toString(std::move(Err)));
  return Program;
}

Error ProgramTy::loadImage(std::vector<char> Bytes, ImageTy::KindTy Kind) {
  GenericDeviceTy &Generic = Device.getGeneric();
  if (Kind == ImageTy::KindTy::Bitcode)
    if (Error Err = Library->CompiledImages
                        .get({Bytes.data(), Bytes.size()},
                             Generic.getInfo().Architecture)
                        .moveInto(Bytes))
      return Err;
  Expected<ImageTy> Copy = ImageTy::identify({Bytes.data(), Bytes.size()});
  if (!Copy)
    return Copy.takeError();
  if (Error Err = Generic.loadImage(*Copy).moveInto(Image))
    return Err;
  if (Error Err = checkNeedsNoRPC(*Image))
    return Err;
  if (Error Err = loadKernels())
    return Err;
  return startServer();
}

/// A bare kernel has no environment, and keeps the empty configuration.
static Error readConfiguration(const DeviceImageTy &Image, KernelTy &Kernel) {
  std::string Name = Kernel.Entry->Name + "_kernel_environment";
  if (Image.findSymbol(Name) &&
      !readInitialValue(Image, Name, Kernel.Configuration))
    return makeError("'{0}' has the unknown ABI version of another compiler; "
                     "{1}",
                     Name, UseKnownCompiler);
  return Error::success();
}

Error ProgramTy::loadKernels() {
  Kernels.reserve(Library->Kernels.size());
  for (const LibraryTy::EntryTy &Entry : Library->Kernels) {
    KernelTy Kernel = {this, &Entry, nullptr, {}};
    // Some of the library's files may have been built for other targets only.
    if (Image->findSymbol(Entry.Name))
      if (Error Err = Image->getKernel(Entry.Name).moveInto(Kernel.Code))
        return Err;
    if (Error Err = readConfiguration(*Image, Kernel))
      return Err;
    Kernels.push_back(std::move(Kernel));
  }
  return Error::success();
}

Error ProgramTy::startServer() {
  uint32_t Version = 0;
  if (!readInitialValue(*Image, reverse::ChannelSymbol, Version))
    return Error::success();
  if (Error Err = checkProtocolVersion(Version))
    return Err;
  return Device.startServer().moveInto(Server);
}

// The tool reads the image, so the library has to stay. A pin will not do: the
// tool may wait for the loader's lock, and dlclose holds that while it waits
// for pins. So the library is opened once more, unless this thread has the
// lock.
void ProgramTy::reportLoad() {
  if (!ompt::hasTool())
    return;
  std::string Path;
  if (LibraryTy::PinTy Pin = Library->pin())
    if (auto Object = LoadedObjectTy::containing(HostImage.data());
        Object && !process::holdsLoaderLock())
      Path = Object->getPath();
  void *Handle =
      Path.empty() ? nullptr : dlopen(Path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (!Library->isClosed())
    ToolModule = ompt::reportLoad(Device.getNumber(), HostImage);
  if (Handle)
    dlclose(Handle);
}

void ProgramTy::reportUnload() {
  ompt::reportUnload(Device.getNumber(), ToolModule.exchange(0));
}

void ProgramTy::discard(std::unique_ptr<ProgramTy> Program) {
  Program->reportUnload();
  for (const MappingRefTy &Variable : Program->Variables)
    if (Variable->evict())
      Program->Device.getMappings().remove(*Variable);
  if (Program->ImageNumber)
    Program->Server->getTargets().removeImage(Program->ImageNumber);
  KernelGateTy &Gate = Program->Device.getGeneric().getGate();
  Gate.whenQuiet([Program = std::move(Program)]() mutable { Program.reset(); });
}

} // namespace backhaul::omptarget
