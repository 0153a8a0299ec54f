//===- Device.cpp - A device as OpenMP sees it ----------------------------===//

#include "api/openmp/Device.h"

#include "api/openmp/Failure.h"
#include "api/openmp/InitialTask.h"
#include "api/openmp/LibompThread.h"
#include "api/openmp/libraries/ThreadHooks.h"
#include "api/openmp/mapping/MappingTrace.h"
#include "api/openmp/tools/Observation.h"
#include "common/process/LoaderLock.h"
#include "common/support/profile/Profile.h"

#include <sys/uio.h>
#include <unistd.h>

namespace backhaul::omptarget {

Error DeviceTy::startAndAnnounce() {
  if (Error Err = Generic.start())
    return Err;
  std::thread::id First;
  if (!Announcer.compare_exchange_strong(First, std::this_thread::get_id())) {
    // Another call is reporting the device. Do not wait for it if this call
    // comes from the tool's callback, or if this thread holds the loader's
    // lock, which the callback may need.
    if (First != std::this_thread::get_id() && !process::holdsLoaderLock())
      waitUntil([this] { return IsAnnounced.load(std::memory_order_acquire); });
    return Error::success();
  }
  // Both calls load libraries while holding a lock of their own, which a
  // library's constructor may want too. So take the loader's lock first.
  underLoaderLock([] {
    profile::start();
    ompt::connect();
  });
  // A tool may keep state of its own for each of libomp's threads.
  if (!ompt::hasTool())
    Generic.allowInlineKernels({runUnderInitialTask, lendLibompThread,
                                [this](Error Err) { fail(std::move(Err)); }});
  ompt::reportDeviceStart(Number, Generic.getInfo().Architecture.c_str(), this);
  IsAnnounced.store(true, std::memory_order_release);
  return Error::success();
}

void DeviceTy::dropLibraryData(uintptr_t Begin, uintptr_t End) {
  // A failed flush is recorded as the device's fault, and the next user of the
  // device reports it.
  llvm::consumeError(Backlog.flushAll());
  ObservationTy Observation("dlclose");
  ObservationTy::ScopeTy Scope(&Observation);
  for (const MappingRefTy &Mapping : Mappings.removeLibrary(Begin, End)) {
    traceRemoved(Number, *Mapping);
    if (Mapping->Kind == MappingTy::KindTy::Counted)
      DataOperationTy::noteRelease(Mapping->DeviceBegin, Number);
  }
}

void DeviceTy::reportEnd() {
  if (!IsAnnounced)
    return;
  llvm::cantFail(Programs.forEach([](LoadedLibraryTy &Program) -> Error {
    Program.reportUnload();
    return Error::success();
  }));
  ompt::reportDeviceEnd(Number);
}

Error DeviceTy::prepare(ArrayRef<MapItemTy> Items, const void *KernelKey) {
  auto HasItem = [&](const LibraryTy &Library) {
    return llvm::any_of(Items, [&](const MapItemTy &Item) {
      return Item.Role != RoleTy::Literal &&
             (Library.mayHaveVariableIn(Item.Begin, Item.Size) ||
              Library.mayHaveVariableIn(Item.Base, 0) ||
              Library.mayHaveVariableIn(Item.Pointer, 0));
    });
  };
  Programs.update([&](const LibraryTy &Library) {
    return Library.hasKernel(KernelKey) || HasItem(Library);
  });
  return Programs.checkLoaded(HasItem);
}

Error DeviceTy::prepareForCalls() {
  if (Error Err = watchForThreads())
    return Err;
  return Backlog.flushAll();
}

Expected<reverse::ServerTy *> DeviceTy::startServer() {
  if (Error Err = ServerStartup.run([this] {
        HostEnvironmentTy &Host = *this;
        Server = std::make_unique<reverse::ServerTy>(Generic, Host, Number);
        return Server->start();
      }))
    return prefixError("cannot start the reverse-offload server",
                       std::move(Err));
  return getServer();
}

static bool isHostReadable(uintptr_t Address) {
  char Byte = 0;
  iovec To = {&Byte, 1};
  iovec From = {toPointer(Address), 1};
  return process_vm_readv(getpid(), &To, 1, &From, 1, 0) == 1;
}

std::optional<reverse::HostMappingTy>
DeviceTy::findMapping(uintptr_t DeviceBegin, size_t Size) {
  if (MappingRefTy Mapping = Mappings.findByDevice(DeviceBegin, Size))
    return {{Mapping->DeviceBegin, Mapping->HostBegin, Mapping->getSize()}};
  // With unified shared memory, an unmapped host object has the same address on
  // the device.
  if (sharesHostMemory() && isHostReadable(DeviceBegin))
    return {{DeviceBegin, DeviceBegin, Size}};
  return std::nullopt;
}

void DeviceTy::listAttachedPointers(uintptr_t DeviceBegin, size_t Size,
                                    SmallVectorImpl<uintptr_t> &Pointers) {
  MappingRefTy Mapping = Mappings.findByDevice(DeviceBegin, 1);
  if (!Mapping)
    return;
  SmallVector<MappingTy::AttachmentTy, 4> Attachments;
  Mapping->listAttachments(DeviceBegin - Mapping->getShift(), Size,
                           Attachments);
  for (auto [Pointer, Value] : Attachments)
    Pointers.push_back(Pointer + Mapping->getShift());
}

void DeviceTy::fail(Error Err) { die(*this, std::move(Err)); }

} // namespace backhaul::omptarget
