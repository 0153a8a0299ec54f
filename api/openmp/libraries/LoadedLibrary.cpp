//===- LoadedLibrary.cpp - Loading and unloading a library's image --------===//

#include "api/openmp/libraries/LoadedLibrary.h"

#include "api/openmp/tools/OMPT.h"
#include "common/process/LoadedObject.h"
#include "common/support/Trace.h"

#include <dlfcn.h>

namespace backhaul::omptarget {

Expected<std::unique_ptr<LoadedLibraryTy>>
LoadedLibraryTy::prepare(DeviceDataTy &Device, LibraryRefTy Library) {
  Expected<const ImageTy *> Chosen = Library->chooseImage(Device.getGeneric());
  if (!Chosen)
    return Chosen.takeError();
  StringRef HostImage = (*Chosen)->getBytes();
  std::vector<char> Bytes;
  if (LibraryTy::PinTy Pin = Library->pin())
    Bytes.assign(HostImage.begin(), HostImage.end());
  BACKHAUL_TRACE(Registration, Device.getNumber(),
                 "Loading the {0} image of {1}", (*Chosen)->getArchitecture(),
                 Library->Name);
  Expected<ProgramTy> Code = ProgramTy::prepare(
      Device.getGeneric(), std::move(Bytes), &Library->CompiledImages);
  if (!Code)
    return prefixError(Library->Name, Code.takeError());
  return std::unique_ptr<LoadedLibraryTy>(new LoadedLibraryTy(
      Device, std::move(Library), HostImage, std::move(*Code)));
}

Error LoadedLibraryTy::open(ServerStarterTy StartServer) {
  Error Err = Code.load();
  if (!Err)
    Err = loadKernels();
  if (!Err)
    Err = connectServer(StartServer);
  return prefixError(Library->Name, std::move(Err));
}

Error LoadedLibraryTy::loadKernels() {
  Kernels.reserve(Library->Kernels.size());
  for (const LibraryTy::EntryTy &Entry : Library->Kernels) {
    RegionKernelTy &Kernel = Kernels.emplace_back(this, &Entry);
    Kernel.Scratch = {Device.getGeneric().getInfo(), Code.getImage(),
                      Entry.Name};
    // Some of the library's files may have been built for other targets only.
    if (Code.getImage().findSymbol(Entry.Name))
      if (Error Err =
              Code.getImage().getKernel(Entry.Name).moveInto(Kernel.Code))
        return Err;
    if (Error Err = Code.readConfiguration(Library->ABI, Entry.Name,
                                           Kernel.Configuration))
      return Err;
    if (Error Err = Code.readDescriptor(Entry.Name).moveInto(Kernel.Descriptor))
      return Err;
    if (!Kernel.Code || !Kernel.Descriptor)
      continue;
    Expected<uint32_t> Blocks =
        Kernel.Code->queryResidentBlocks(DefaultThreads, 0);
    if (!Blocks)
      return Blocks.takeError();
    Kernel.ResidentThreads = *Blocks * DefaultThreads;
  }
  return Error::success();
}

Error LoadedLibraryTy::connectServer(ServerStarterTy StartServer) {
  uint32_t Version = 0;
  if (!Code.readInitialValue(reverse::ChannelSymbol, &Version, sizeof(Version)))
    return Error::success();
  if (Error Err = checkProtocolVersion(Version))
    return Err;
  return StartServer().moveInto(Server);
}

// The tool reads the image, so the library must stay mapped. A pin could
// deadlock: the tool may wait for the loader's lock, and dlclose holds that
// lock while it waits for pins. So take a dlopen reference instead, unless this
// thread already holds the loader's lock. The reference postpones another
// thread's dlclose, so it is taken only for a tool that does read images.
void LoadedLibraryTy::reportLoad() {
  if (!ompt::hasTool())
    return;
  std::string Path;
  if (ompt::readsImages())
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

void LoadedLibraryTy::reportUnload() {
  ompt::reportUnload(Device.getNumber(), ToolModule.exchange(0));
}

void LoadedLibraryTy::discard(std::unique_ptr<LoadedLibraryTy> Program) {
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
