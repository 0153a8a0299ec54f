//===- LibraryStartup.cpp - An image's globals and constructors -----------===//
//
// The members of LoadedLibraryTy that initialize a loaded image and run its
// constructors and destructors.
//
//===----------------------------------------------------------------------===//

#include "api/openmp/libraries/LoadedLibrary.h"

#include "common/support/Trace.h"

namespace backhaul::omptarget {

void LoadedLibraryTy::mapGlobal(const LibraryTy::EntryTy &Entry, size_t Size,
                                void *Address) {
  uintptr_t Host = toAddress(Entry.Address);
  auto Mapping = llvm::makeIntrusiveRefCnt<MappingTy>(
      MappingTy::KindTy::Global, Host, Host, Size, toAddress(Address),
      Entry.EncodedName.c_str());
  BACKHAUL_DEBUG("Add mapping from host {0:x} to device {1:x} with size {2}, "
                 "name \"{3}\"",
                 Entry.Address, Address, Size, Entry.Name);
  // If several libraries share a variable on the host, the first one to be
  // loaded owns the mapping.
  if (!Device.getMappings().insert(*Mapping))
    Variables.push_back(std::move(Mapping));
}

Expected<void *> LoadedLibraryTy::readPointer(GenericStreamTy &Stream,
                                              StringRef Name) {
  Expected<void *> Holder = Code.findVariable(Name, sizeof(void *));
  if (!Holder)
    return Holder.takeError();
  void *Value = nullptr;
  if (Error Err =
          Stream.download(static_cast<void *>(&Value), *Holder, sizeof(Value)))
    return Err;
  if (Error Err = Stream.synchronize())
    return Err;
  return Value;
}

/// Each indirect function is mapped as one byte, so that a host pointer to it
/// is translated as any other pointer is. For pointers that arrive inside data,
/// the device runtime gets a table of the functions and of the virtual tables'
/// slots.
Error LoadedLibraryTy::writeIndirectCalls(GenericStreamTy &Stream) {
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

Error LoadedLibraryTy::writeEnvironment(GenericStreamTy &Stream) {
  if (Error Err = Code.getImage().setDeviceNumber(Device.getNumber()))
    return Err;
  if (Server) {
    ImageNumber = Server->getTargets().addImage(Library->ReverseRegions);
    reverse::ChannelTy Channel = Server->getChannel(ImageNumber);
    if (Error Err = Code.writeGlobal(Stream, reverse::ChannelSymbol, &Channel,
                                     sizeof(Channel)))
      return Err;
  }

  if (Error Err = Code.connectRuntime(Stream, Device.getHeap()))
    return Err;

  DeviceEnvironmentTy Environment = {};
  Environment.NumDevices = Device.countDevices();
  Environment.DeviceNumber = Device.getNumber();
  Environment.IndirectCalls = IndirectCalls.get();
  Environment.NumIndirectCalls = NumIndirectCalls;
  return Code.writeEnvironment(Library->ABI, Stream, Environment);
}

Error LoadedLibraryTy::mapVariables(GenericStreamTy &Stream) {
  for (const LibraryTy::EntryTy &Entry : Library->Variables) {
    // The device compilation drops a variable that its code cannot use.
    if (!Code.getImage().findSymbol(Entry.Name))
      continue;
    Expected<void *> Address = Code.findVariable(Entry.Name, Entry.Size);
    if (!Address)
      return Address.takeError();
    // With unified shared memory, device code reaches the host's variable
    // through this pointer, so copy its host value.
    if (Library->RequiresSharedMemory &&
        StringRef(Entry.Name).ends_with("_decl_tgt_ref_ptr"))
      if (Error Err = Stream.upload(*Address, Entry.Address, Entry.Size))
        return Err;
    mapGlobal(Entry, Entry.Size, *Address);
  }
  return Error::success();
}

Error LoadedLibraryTy::runCode(
    const char *Name, Error (DeviceImageTy::*Launch)(GenericStreamTy &)) {
  return Device.getGeneric().runOnStream([&](GenericStreamTy &Stream) {
    return RunningKernelTy::run(
        Stream, Server, Name,
        std::bind_front(Launch, std::ref(Code.getImage())));
  });
}

void LoadedLibraryTy::dumpEntries() const {
  trace::printLine(
      formatText("Device {0} offload entries:", Device.getNumber()));
  for (const LibraryTy::EntryTy &Entry : Library->Variables)
    trace::printLine("  global var.: " + Entry.Name);
  for (const LibraryTy::EntryTy &Entry : Library->Kernels)
    trace::printLine("       kernel: " + Entry.Name);
}

Error LoadedLibraryTy::initialize() {
  if (Error Err = Device.getGeneric().runOnStream(
          [this](GenericStreamTy &Stream) -> Error {
            if (Error Err = writeIndirectCalls(Stream))
              return Err;
            if (Error Err = writeEnvironment(Stream))
              return Err;
            return mapVariables(Stream);
          }))
    return prefixError(Library->Name, std::move(Err));
  if (settings().DumpEntries)
    dumpEntries();
  if (Error Err = runCode("the device constructors",
                          &DeviceImageTy::launchConstructors))
    return Err;
  AreDestructorsDue = Code.getImage().hasDestructors();
  return Error::success();
}

Error LoadedLibraryTy::runDestructors() {
  if (!AreDestructorsDue.exchange(false))
    return Error::success();
  // If the device is lost, so are the objects, and there is nothing to destroy.
  std::string Obstacle = llvm::toString(Device.getGeneric().checkUsable());
  BACKHAUL_DEBUG("Device destructors of {0}: {1}", Library->Name,
                 Obstacle.empty() ? "running" : Obstacle);
  if (!Obstacle.empty())
    return Error::success();
  return runCode("the device destructors", &DeviceImageTy::launchDestructors);
}

} // namespace backhaul::omptarget
