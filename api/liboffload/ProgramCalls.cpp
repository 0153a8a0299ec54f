//===- ProgramCalls.cpp - Programs, symbols and launches ------------------===//

#include "api/liboffload/CallProfile.h"
#include "api/liboffload/Calls.h"
#include "api/liboffload/Session.h"
#include "common/device/RunningKernel.h"
#include "reverse-offload/server/Server.h"

namespace backhaul::liboffload {

static StringRef view(const void *Data, size_t Size) {
  return {static_cast<const char *>(Data), Size};
}

Error isValidBinary(SessionTy &, ol_device_handle_t Device,
                    const void *ProgData, size_t ProgDataSize, bool *Valid) {
  // Copy the image, since the user's bytes need not be aligned.
  StringRef Bytes = view(ProgData, ProgDataSize);
  std::vector<char> Copy(Bytes.begin(), Bytes.end());
  *Valid = !llvm::errorToBool(identifyFor(*unwrap(Device), Copy).takeError());
  return Error::success();
}

Error createProgram(SessionTy &Session, ol_device_handle_t Device,
                    const void *ProgData, size_t ProgDataSize,
                    ol_program_handle_t *Program) {
  if (Error Err = unwrap(Device)->start())
    return Err;
  CallPartTy Part(profile::what::ImageLoad, ProgDataSize);
  Expected<std::unique_ptr<ProgramHandleTy>> Loaded =
      ProgramHandleTy::load(*unwrap(Device), view(ProgData, ProgDataSize));
  if (Loaded)
    *Program = wrap(Session.Programs.add(std::move(*Loaded)));
  return Loaded.takeError();
}

// Waits for the device's queues before the program is unloaded. If a calling
// kernel makes waiting unsafe, the gate defers the unloading instead.
Error destroyProgram(SessionTy &Session, ol_program_handle_t Handle) {
  std::unique_ptr<ProgramHandleTy> Program =
      Session.Programs.take(unwrap(Handle));
  if (!Program)
    return fail(OL_ERRC_INVALID_ARGUMENT, "there is no such program");
  for (const TicketTy &Ticket : Session.Queues.getBusy())
    if (&Ticket.Queue->getDevice() == &Program->getDevice())
      Ticket.awaitIfSafe();
  return Error::success();
}

Error getSymbol(SessionTy &, ol_program_handle_t Program, const char *Name,
                ol_symbol_kind_t Kind, ol_symbol_handle_t *Symbol) {
  if (Kind >= OL_SYMBOL_KIND_LAST)
    return refuseEnumerator(Kind, "ol_symbol_kind_t");
  Expected<SymbolTy *> Found = unwrap(Program)->getSymbol(Name, Kind);
  if (Found)
    *Symbol = wrap(*Found);
  return Found.takeError();
}

Expected<PropertyTy> describe(SessionTy &, ol_symbol_handle_t Symbol,
                              ol_symbol_info_t Name) {
  if (Name >= OL_SYMBOL_INFO_LAST)
    return refuseEnumerator(Name, "ol_symbol_info_t");
  auto *Global = std::get_if<DeviceGlobalTy>(unwrap(Symbol));
  if (Name == OL_SYMBOL_INFO_KIND)
    return makeProperty<ol_symbol_kind_t>(
        Global ? OL_SYMBOL_KIND_GLOBAL_VARIABLE : OL_SYMBOL_KIND_KERNEL);
  if (!Global)
    return fail(OL_ERRC_SYMBOL_KIND, "the symbol is not a global variable");
  return Name == OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS
             ? makeProperty<void *>(Global->Address)
             : makeProperty<size_t>(Global->Size);
}

static Expected<KernelSymbolTy &> getKernel(ol_device_handle_t Device,
                                            ol_symbol_handle_t Symbol) {
  auto *Kernel = std::get_if<KernelSymbolTy>(unwrap(Symbol));
  if (!Kernel)
    return fail(OL_ERRC_SYMBOL_KIND, "the symbol is not a kernel");
  if (Kernel->Device != unwrap(Device))
    return fail(OL_ERRC_INVALID_DEVICE, "the kernel is of another device");
  return *Kernel;
}

Error calculateOccupancy(SessionTy &, ol_device_handle_t Device,
                         ol_symbol_handle_t Symbol, size_t SharedMemory,
                         size_t *GroupSize) {
  Expected<KernelSymbolTy &> Kernel = getKernel(Device, Symbol);
  if (!Kernel)
    return Kernel.takeError();
  return Kernel->Code->queryBestBlockSize(SharedMemory).moveInto(*GroupSize);
}

/// As in LLVM, all three dimensions are used, regardless of Sizes.Dimensions.
static Expected<LaunchGeometryTy>
toGeometry(const ol_kernel_launch_size_args_t &Sizes) {
  const auto &[Dimensions, Groups, Group, SharedMemory] = Sizes;
  LaunchGeometryTy Geometry = {{Groups.x, Groups.y, Groups.z},
                               {Group.x, Group.y, Group.z},
                               static_cast<uint32_t>(SharedMemory)};
  if (llvm::is_contained(Geometry.Blocks, 0) ||
      llvm::is_contained(Geometry.Threads, 0))
    return fail(OL_ERRC_INVALID_SIZE,
                "NumGroups or GroupSize has a zero; set unused sizes to 1");
  if (SharedMemory > UINT32_MAX)
    return fail(OL_ERRC_INVALID_SIZE, "DynSharedMemory is too large");
  return Geometry;
}

/// liboffload cannot tell which kernels call the host. So once a device has a
/// reverse offload server, every kernel on it is treated as a calling kernel.
static Error run(QueueTy *Queue, GenericDeviceTy &Device,
                 QueueTy::WorkTy Launch) {
  reverse::ServerTy *Server = reverse::findServer(Device);
  if (!Server)
    return Queue ? Queue->submit(Launch) : Device.runOnStream(Launch);
  if (Queue && !reverse::ServerTy::servesOnLauncher())
    return Queue->submitCallingKernel(Launch);

  auto LaunchAndServe = [&](GenericStreamTy &Stream) {
    return RunningKernelTy::run(Stream, Server, nullptr, Launch);
  };
  return Queue ? Queue->submitAndWait(LaunchAndServe)
               : Device.runOnStream(LaunchAndServe);
}

Error launchKernel(SessionTy &, ol_queue_handle_t Queue,
                   ol_device_handle_t Device, ol_symbol_handle_t Symbol,
                   const void *ArgumentsData, size_t ArgumentsSize,
                   const ol_kernel_launch_size_args_t *LaunchSizeArgs) {
  if (Queue && &unwrap(Queue)->getDevice() != unwrap(Device))
    return fail(OL_ERRC_INVALID_DEVICE, "the queue is of another device");
  Expected<KernelSymbolTy &> Kernel = getKernel(Device, Symbol);
  if (!Kernel)
    return Kernel.takeError();
  Expected<LaunchGeometryTy> Geometry = toGeometry(*LaunchSizeArgs);
  if (!Geometry)
    return Geometry.takeError();
  Expected<StringRef> Parameters =
      Kernel->Code->trimParameters(view(ArgumentsData, ArgumentsSize));
  if (!Parameters)
    return blame(*unwrap(Device), OL_ERRC_INVALID_ARGUMENT,
                 Parameters.takeError());
  // Nothing tells when a queued kernel ends, so the reservation ends at once,
  // and kernels that overlap share the heap's headroom.
  if (Error Err = Kernel->Program->reserveHeap(Kernel->Descriptor, *Geometry)
                      .takeError())
    return Err;
  CallPartTy Part(profile::what::Kernel, 0, Kernel->Name);
  return run(unwrap(Queue), *unwrap(Device), [&](GenericStreamTy &Stream) {
    auto Launch = [&] {
      return Stream.launchFlat(*Kernel->Code, *Geometry, *Parameters);
    };
    return profile::hasSummary()
               ? timeLaunch({*Kernel->Device, Stream, *Kernel->Code,
                             Kernel->Name, *Geometry},
                            Launch)
               : Launch();
  });
}

} // namespace backhaul::liboffload
