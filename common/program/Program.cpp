//===- Program.cpp - The program loader -----------------------------------===//

#include "common/program/Program.h"

#include "Toolchains.h"
#include "common/device/GenericPlugin.h"
#include "common/support/Settings.h"

#include <cstring>

namespace backhaul {

using KindTy = ImageTy::KindTy;

Expected<ImageTy> identifyProgram(StringRef Bytes) {
  Expected<ImageTy> Image = ImageTy::identify(Bytes);
  if (Image && Image->getKind() == KindTy::Bitcode)
    if (Error Err = jit::checkBitcode(Bytes))
      return Err;
  return Image;
}

// With no RPC server, a kernel that uses the RPC client would wait for ever.
Expected<ImageSymbolsTy> readProgramSymbols(const ImageTy &Image) {
  Expected<ImageSymbolsTy> Symbols = Image.readSymbols();
  for (StringRef Name : {"__llvm_libc_rpc_client", "__llvm_rpc_client"})
    if (ImageSymbolTy Client =
            Symbols ? Symbols->lookup(Name) : ImageSymbolTy();
        Client.IsDefined && Client.IsUsed)
      return makeError(
          "it needs the RPC server of LLVM's libc ({0}), which Backhaul does "
          "not have; build it without the GPU libc, and call the host by "
          "reverse offload",
          Name);
  return Symbols;
}

Error checkFit(const ImageTy &Image, const GenericDeviceTy &Device,
               StringRef Subject, bool RequiresSharedMemory) {
  const DeviceInfoTy &Info = Device.getInfo();
  if (Image.getKind() == KindTy::Bitcode ? !Device.getPlugin().isOwnKind(Image)
                                         : !Device.canRun(Image))
    return makeError("{0} has code for {1}, but the device ({2}) is {3}; "
                     "rebuild with {4}",
                     Subject, Image.getArchitecture(), Info.Name,
                     Info.Architecture, Info.CompilerOption);
  if (RequiresSharedMemory && !Info.CanAccessHostMemory)
    return makeError("{0} requires unified_shared_memory, but the device ({1}) "
                     "cannot access pageable host memory; use a driver and "
                     "kernel with HMM or ATS, or drop the requirement",
                     Subject, Info.Name);
  return Error::success();
}

Expected<ProgramTy> ProgramTy::prepare(GenericDeviceTy &Device,
                                       std::vector<char> Bytes,
                                       jit::CompiledImagesTy *Cache) {
  Expected<ImageTy> Image = identifyProgram(asBytes<char>(Bytes));
  if (!Image)
    return Image.takeError();
  if (Error Err = checkFit(*Image, Device))
    return Err;
  if (Image->getKind() == KindTy::Bitcode || Image->getKind() == KindTy::PTX) {
    jit::CompiledImagesTy Uncached;
    Expected<std::vector<char>> Compiled =
        Image->getKind() == KindTy::PTX
            ? Device.assemble(*Image)
            : (Cache ? *Cache : Uncached)
                  .get(Image->getBytes(), Device.getInfo().Architecture);
    if (!Compiled)
      return Compiled.takeError();
    if (*Compiled == Bytes)
      return makeError("the JIT's replacement object is bitcode again");
    return prepare(Device, std::move(*Compiled), Cache);
  }
  Expected<ImageSymbolsTy> Symbols = readProgramSymbols(*Image);
  if (!Symbols)
    return Symbols.takeError();
  Expected<std::optional<HeapNeedTy>> HeapNeed = readHeapNeed(*Symbols);
  if (!HeapNeed)
    return HeapNeed.takeError();
  return ProgramTy(Device, std::move(Bytes), *Image, std::move(*Symbols),
                   *HeapNeed);
}

Error ProgramTy::load() {
  BACKHAUL_ASSERT(!Image, "a program is loaded once");
  BACKHAUL_ASSERT(Device->getGate().isQuiet(), "loading waits for all kernels");
  return Device->loadImage(Binary, std::move(Symbols)).moveInto(Image);
}

bool ProgramTy::readInitialValue(StringRef Name, void *Value,
                                 size_t Size) const {
  const ImageSymbolTy *Symbol = Image->findSymbol(Name);
  if (!Symbol || Symbol->Contents.size() < Size)
    return false;
  std::memcpy(Value, Symbol->Contents.data(), Size);
  return true;
}

static Error refuseLayout(StringRef Name) {
  return makeError("'{0}' has the unknown ABI version of another compiler; {1}",
                   Name, UseKnownCompiler);
}

Error ProgramTy::readConfiguration(const CompilerABITy &ABI, StringRef Kernel,
                                   KernelConfigurationTy &Configuration) const {
  std::string Name = Kernel.str() + ABI.ConfigurationSuffix;
  if (Image->findSymbol(Name) &&
      !readInitialValue(Name, advance(&Configuration, ABI.ConfigurationOffset),
                        ABI.ConfigurationSize))
    return refuseLayout(Name);
  return Error::success();
}

Error ProgramTy::checkVersion(StringRef Name, uint32_t Version) const {
  uint32_t Found = 0;
  if (readInitialValue(Name, &Found, sizeof(Found)) && Found == Version)
    return Error::success();
  return makeError("it has the device runtime of another release of Backhaul "
                   "('{0}' has version {1}, not {2}); rebuild it with this "
                   "release",
                   Name, Found, Version);
}

Expected<std::optional<KernelDescriptorTy>>
ProgramTy::readDescriptor(StringRef Kernel) const {
  std::string Name = Kernel.str() + DescriptorSuffix;
  if (!Image->findSymbol(Name))
    return std::nullopt;
  if (Error Err = checkVersion(Name, DescriptorVersion))
    return Err;
  KernelDescriptorTy Descriptor = {};
  if (!readInitialValue(Name, &Descriptor, sizeof(Descriptor)))
    return refuseLayout(Name);
  return Descriptor;
}

Expected<void *> ProgramTy::findVariable(StringRef Name,
                                         size_t HostSize) const {
  Expected<DeviceGlobalTy> Global = Image->getGlobal(Name);
  if (!Global)
    return Global.takeError();
  if (Global->Size < HostSize)
    return makeError("'{0}' has {1} bytes on the host but {2} on the device; "
                     "give it the same type on both",
                     Name, HostSize, Global->Size);
  return Global->Address;
}

Error ProgramTy::writeGlobal(GenericStreamTy &Stream, StringRef Name,
                             const void *Value, size_t Size) const {
  Expected<DeviceGlobalTy> Global = Image->getGlobal(Name);
  if (!Global)
    return Global.takeError();
  return Global->Size == Size ? Stream.upload(Global->Address, Value, Size)
                              : refuseLayout(Name);
}

Error ProgramTy::writeEnvironment(const CompilerABITy &ABI,
                                  GenericStreamTy &Stream,
                                  DeviceEnvironmentTy Environment) const {
  constexpr StringRef Name = "__omp_rtl_device_environment";
  if (!Image->findSymbol(Name))
    return Error::success();
  const DeviceInfoTy &Info = Device->getInfo();
  Environment.DebugKind = settings().DeviceRuntimeDebug;
  Environment.DynamicSharedMemory = settings().SharedMemorySize;
  Environment.ClockFrequency = std::nano::den;
  Environment.ResidentWarps = uint64_t{Info.NumMultiprocessors} *
                              Info.MaxThreadsPerMultiprocessor / Info.WarpSize;
  return writeGlobal(Stream, Name, &Environment, ABI.DeviceEnvironmentSize);
}

Error ProgramTy::writeSettings(GenericStreamTy &Stream) const {
  if (!Image->findSymbol(DeviceSettingsName))
    return Error::success();
  if (Error Err = checkVersion(DeviceSettingsName, DeviceSettingsVersion))
    return Err;
  DeviceSettingsTy Settings = {};
  Settings.Version = DeviceSettingsVersion;
  Settings.IsCancellationEnabled = settings().Cancellation;
  Settings.MaxTaskPriority = settings().MaxTaskPriority;
  Settings.NumTeams = settings().NumTeams;
  Settings.TeamsThreadLimit = settings().TeamsThreadLimit;
  return writeGlobal(Stream, DeviceSettingsName, &Settings, sizeof(Settings));
}

Error ProgramTy::connectRuntime(GenericStreamTy &Stream,
                                DeviceHeapTy &DeviceHeap) {
  if (Error Err = writeSettings(Stream))
    return Err;
  if (!HeapNeed)
    return Error::success();
  if (Error Err = checkVersion(HeapLinkName, HeapVersion))
    return Err;
  Expected<HeapLinkTy> Link = DeviceHeap.getLink();
  if (!Link)
    return Link.takeError();
  Heap = &DeviceHeap;
  // These kernels run the constructors and the destructors, on one thread. The
  // heap never shrinks, so the room that is made now lasts for both.
  if (Image->findSymbol("nvptx$device$init") ||
      Image->findSymbol("nvptx$device$fini"))
    if (Error Err = Heap->reserve(*HeapNeed, LaunchGeometryTy()).takeError())
      return Err;
  return writeGlobal(Stream, HeapLinkName, &*Link, sizeof(*Link));
}

Expected<DeviceHeapTy::ReservationTy>
ProgramTy::reserveHeap(const std::optional<KernelDescriptorTy> &Descriptor,
                       const LaunchGeometryTy &Geometry) const {
  if (!Heap || (Descriptor && !Descriptor->has(KernelDescriptorTy::MayUseHeap)))
    return DeviceHeapTy::ReservationTy();
  return Heap->reserve(*HeapNeed, Geometry);
}

} // namespace backhaul
