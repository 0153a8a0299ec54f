//===- Program.cpp - One library on one device ----------------------------===//

#include "api/omptarget/Program.h"

#include "api/omptarget/OMPT.h"
#include "api/omptarget/Runtime.h"
#include "common/Trace.h"
#include "common/profile/Profile.h"
#include "reverse-offload/server/RunningKernel.h"

#include "llvm/Support/Path.h"

#include <cstring>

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
          "not have; "
          "build it without the GPU libc, and call the host by reverse offload",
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
  auto Load = [&]() -> Error {
    if ((*Chosen)->getKind() == ImageTy::KindTy::Bitcode)
      if (Error Err = Library->CompiledImages
                          .get({Bytes.data(), Bytes.size()},
                               Device.getGeneric().getInfo().Architecture)
                          .moveInto(Bytes))
        return Err;
    Expected<ImageTy> Copy = ImageTy::identify({Bytes.data(), Bytes.size()});
    if (!Copy)
      return Copy.takeError();
    if (Error Err =
            Device.getGeneric().loadImage(*Copy).moveInto(Program->Image))
      return Err;
    if (Error Err = checkNeedsNoRPC(*Program->Image))
      return Err;
    if (Error Err = Program->loadKernels())
      return Err;
    return Program->startServer();
  };
  if (Error Err = Load())
    return makeError("{0}: {1}", Library->getName(),
                     llvm::toString(std::move(Err)));
  return Program;
}

Error ProgramTy::loadKernels() {
  Kernels.reserve(Library->Kernels.size());
  for (const LibraryTy::EntryTy &Entry : Library->Kernels) {
    KernelTy Kernel = {this, &Entry, nullptr, {}};
    // Some of the library's files may have been built for other targets only.
    if (Image->findSymbol(Entry.Name))
      if (Error Err = Image->getKernel(Entry.Name).moveInto(Kernel.Code))
        return Err;
    readInitialValue(*Image, Entry.Name + "_kernel_environment",
                     Kernel.Configuration);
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

Error ProgramTy::writeGlobal(GenericStreamTy &Stream, StringRef Name,
                             const void *Value, size_t Size) {
  Expected<DeviceGlobalTy> Global = Image->getGlobal(Name);
  if (!Global)
    return Global.takeError();
  if (Global->Size != Size)
    return makeError("'{0}' has {1} bytes instead of {2}, which is the unknown "
                     "ABI version of another compiler; {3}",
                     Name, Global->Size, Size, UseKnownCompiler);
  return Stream.upload(Global->Address, Value, Size);
}

/// The device runtime bisects pairs of host and device addresses.
Error ProgramTy::writeIndirectCalls(GenericStreamTy &Stream) {
  ArrayRef<LibraryTy::EntryTy> Functions = Library->IndirectFunctions;
  if (Functions.empty())
    return Error::success();
  if (Error Err = Device.getGeneric()
                      .allocate(2 * sizeof(void *) * Functions.size())
                      .moveInto(IndirectCalls))
    return Err;
  auto **Pair = static_cast<void **>(IndirectCalls.get());
  for (const LibraryTy::EntryTy &Function : Functions) {
    Expected<DeviceGlobalTy> Holder = Image->getGlobal(Function.Name);
    if (!Holder)
      return Holder.takeError();
    if (Error Err = Stream.upload(Pair++, &Function.Address, sizeof(void *)))
      return Err;
    if (Error Err = Stream.copy(Pair++, Holder->Address, sizeof(void *)))
      return Err;
  }
  return Error::success();
}

Error ProgramTy::writeEnvironment(GenericStreamTy &Stream) {
  Image->setDeviceNumber(Device.getNumber());
  if (Server) {
    ImageNumber = Server->getTargets().addImage(Library->ReverseRegions);
    reverse::ChannelTy Channel = Server->getChannel(ImageNumber);
    if (Error Err = writeGlobal(Stream, reverse::ChannelSymbol, &Channel,
                                sizeof(Channel)))
      return Err;
  }

  constexpr StringRef Name = "__omp_rtl_device_environment";
  if (!Image->findSymbol(Name))
    return Error::success();
  if (Error Err = writeIndirectCalls(Stream))
    return Err;
  const DeviceInfoTy &Info = Device.getGeneric().getInfo();
  DeviceEnvironmentTy Environment = {
      .DebugKind = settings().DeviceRuntimeDebug,
      .NumDevices =
          static_cast<uint32_t>(getRuntime().getDevicesSoFar().size()),
      .DeviceNumber = static_cast<uint32_t>(Device.getNumber()),
      .DynamicSharedMemory = static_cast<uint32_t>(settings().SharedMemorySize),
      .ClockFrequency = std::nano::den,
      .IndirectCalls = IndirectCalls.get(),
      .NumIndirectCalls = Library->IndirectFunctions.size(),
      .ResidentWarps = uint64_t{Info.NumMultiprocessors} *
                       Info.MaxThreadsPerMultiprocessor / Info.WarpSize};
  return writeGlobal(Stream, Name, &Environment, sizeof(Environment));
}

Error ProgramTy::mapVariables(GenericStreamTy &Stream) {
  for (const LibraryTy::EntryTy &Entry : Library->Variables) {
    // The device compilation drops a variable that its code cannot use.
    if (!Image->findSymbol(Entry.Name))
      continue;
    Expected<DeviceGlobalTy> Global = Image->getGlobal(Entry.Name);
    if (!Global)
      return Global.takeError();
    if (Global->Size < Entry.Size)
      return makeError("'{0}' has {1} bytes on the host but {2} on the device; "
                       "give it the same type on both",
                       Entry.Name, Entry.Size, Global->Size);
    // The device reaches the variable itself through such a pointer.
    if (Library->RequiresSharedMemory &&
        StringRef(Entry.Name).ends_with("_decl_tgt_ref_ptr"))
      if (Error Err = Stream.upload(Global->Address, Entry.Address, Entry.Size))
        return Err;

    uintptr_t Host = toAddress(Entry.Address);
    auto Mapping = llvm::makeIntrusiveRefCnt<MappingTy>(
        MappingTy::KindTy::Global, Host, Host, Entry.Size,
        toAddress(Global->Address), Entry.EncodedName.c_str());
    BACKHAUL_DEBUG("Add mapping from host {0:x} to device {1:x} with size {2}, "
                   "name \"{3}\"",
                   Entry.Address, Global->Address, Entry.Size, Entry.Name);
    // Of libraries that share a variable on the host, the first one has it.
    if (!Device.getMappings().insert(*Mapping))
      Variables.push_back(std::move(Mapping));
  }
  return Error::success();
}

Error ProgramTy::runCode(const char *Name,
                         Error (DeviceImageTy::*Launch)(GenericStreamTy &)) {
  return Device.getGeneric().runOnStream([&](GenericStreamTy &Stream) -> Error {
    reverse::RunningKernelTy Running(Stream, Server, Name, nullptr);
    if (Error Err = ((*Image).*Launch)(Stream))
      return Err;
    if (Error Err = Running.markLaunched())
      return Err;
    return Running.wait();
  });
}

void ProgramTy::dumpEntries() const {
  trace::printLine(
      formatText("Device {0} offload entries:", Device.getNumber()));
  for (const LibraryTy::EntryTy &Entry : Library->Variables)
    trace::printLine("  global var.: " + Entry.Name);
  for (const LibraryTy::EntryTy &Entry : Library->Kernels)
    trace::printLine("       kernel: " + Entry.Name);
}

Error ProgramTy::initialize() {
  if (Error Err = Device.getGeneric().runOnStream(
          [this](GenericStreamTy &Stream) -> Error {
            if (Error Err = writeEnvironment(Stream))
              return Err;
            return mapVariables(Stream);
          }))
    return makeError("{0}: {1}", Library->getName(),
                     llvm::toString(std::move(Err)));
  ToolModule = ompt::reportLoad(Device.getNumber(), HostImage);
  if (settings().DumpEntries)
    dumpEntries();
  if (Error Err = runCode("the device constructors",
                          &DeviceImageTy::launchConstructors))
    return Err;
  AreDestructorsDue = Image->hasDestructors();
  return Error::success();
}

Error ProgramTy::runDestructors() {
  if (!AreDestructorsDue.exchange(false))
    return Error::success();
  // If the device has gone, so have the objects.
  std::string Obstacle = llvm::toString(Device.getGeneric().checkUsable());
  BACKHAUL_DEBUG("Device destructors of {0}: {1}", Library->getName(),
                 Obstacle.empty() ? "running" : Obstacle);
  if (!Obstacle.empty())
    return Error::success();
  return runCode("the device destructors", &DeviceImageTy::launchDestructors);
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
