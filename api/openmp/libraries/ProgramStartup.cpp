//===- ProgramStartup.cpp - An image's globals and constructors -----------===//

#include "api/openmp/libraries/Program.h"

#include "api/openmp/Runtime.h"
#include "common/support/Trace.h"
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

void ProgramTy::mapGlobal(const LibraryTy::EntryTy &Entry, size_t Size,
                          void *Address) {
  uintptr_t Host = toAddress(Entry.Address);
  auto Mapping = llvm::makeIntrusiveRefCnt<MappingTy>(
      MappingTy::KindTy::Global, Host, Host, Size, toAddress(Address),
      Entry.EncodedName.c_str());
  BACKHAUL_DEBUG("Add mapping from host {0:x} to device {1:x} with size {2}, "
                 "name \"{3}\"",
                 Entry.Address, Address, Size, Entry.Name);
  // Of libraries that share a variable on the host, the first one has it.
  if (!Device.getMappings().insert(*Mapping))
    Variables.push_back(std::move(Mapping));
}

Expected<void *> ProgramTy::readPointer(GenericStreamTy &Stream,
                                        StringRef Name) {
  Expected<DeviceGlobalTy> Holder = Image->getGlobal(Name);
  if (!Holder)
    return Holder.takeError();
  void *Value = nullptr;
  if (Error Err = Stream.download(static_cast<void *>(&Value), Holder->Address,
                                  sizeof(Value)))
    return Err;
  if (Error Err = Stream.synchronize())
    return Err;
  return Value;
}

/// Each indirect function is mapped as one byte, so that a host pointer to it
/// is translated as any other pointer is. For pointers that arrive inside data,
/// the device runtime gets a table of the functions and of the virtual tables'
/// slots.
Error ProgramTy::writeIndirectCalls(GenericStreamTy &Stream) {
  std::vector<IndirectCallTy> Table;
  for (const LibraryTy::EntryTy &Function : Library->IndirectFunctions) {
    Expected<void *> Address = readPointer(Stream, Function.Name);
    if (!Address)
      return Address.takeError();
    mapGlobal(Function, /*Size=*/1, *Address);
    Table.push_back({Function.Address, *Address});
  }
  for (const LibraryTy::EntryTy &Slots : Library->VirtualTables) {
    Expected<void *> Address = readPointer(Stream, Slots.Name);
    if (!Address)
      return Address.takeError();
    for (size_t Offset = 0; Offset < Slots.Size; Offset += sizeof(void *))
      Table.push_back(
          {advance(Slots.Address, Offset), advance(*Address, Offset)});
  }
  NumIndirectCalls = Table.size();
  if (Table.empty())
    return Error::success();
  std::ranges::sort(Table, {}, &IndirectCallTy::Host);
  StringRef Bytes = asBytes(ArrayRef(Table));
  if (Error Err =
          Device.getGeneric().allocate(Bytes.size()).moveInto(IndirectCalls))
    return Err;
  if (Error Err =
          Stream.upload(IndirectCalls.get(), Bytes.data(), Bytes.size()))
    return Err;
  return Stream.synchronize();
}

Error ProgramTy::writeEnvironment(GenericStreamTy &Stream) {
  if (Error Err = Image->setDeviceNumber(Device.getNumber()))
    return Err;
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
  const DeviceInfoTy &Info = Device.getGeneric().getInfo();
  DeviceEnvironmentTy Environment = {
      .DebugKind = settings().DeviceRuntimeDebug,
      .NumDevices =
          static_cast<uint32_t>(getRuntime().getDevicesSoFar().size()),
      .DeviceNumber = static_cast<uint32_t>(Device.getNumber()),
      .DynamicSharedMemory = static_cast<uint32_t>(settings().SharedMemorySize),
      .ClockFrequency = std::nano::den,
      .IndirectCalls = IndirectCalls.get(),
      .NumIndirectCalls = NumIndirectCalls,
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
    mapGlobal(Entry, Entry.Size, Global->Address);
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
            if (Error Err = writeIndirectCalls(Stream))
              return Err;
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
