//===- ProgramStartup.cpp - An image's globals and constructors -----------===//

#include "api/omptarget/Program.h"

#include "api/omptarget/Runtime.h"
#include "common/Trace.h"
#include "reverse-offload/server/RunningKernel.h"

namespace backhaul::omptarget {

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
  return Device.getGeneric().runOnStream([&](GenericStreamTy &Stream) {
    return reverse::RunningKernelTy::run(
        Stream, Server, Name, std::bind_front(Launch, std::ref(*Image)));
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

} // namespace backhaul::omptarget
