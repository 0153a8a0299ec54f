//===- Programs.cpp - Loading images and launching their kernels ----------===//

#include "abi/Entries.h"
#include "api/llvm16/AsyncWork.h"
#include "api/openmp/launch/LaunchGeometry.h"
#include "common/program/Program.h"
#include "common/support/Trace.h"

#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"

#include <deque>
#include <list>

namespace backhaul::llvm16 {

using namespace omptarget;

namespace {

/// __tgt_target_table.
struct TableTy {
  const OffloadEntryTy *Begin;
  const OffloadEntryTy *End;
};

struct KernelEntryTy {
  const char *Name;
  KernelConfigurationTy Configuration;
  std::unique_ptr<GenericKernelTy> Code;
};

/// One image on one device. It stays loaded even after dlclose, as libomptarget
/// keeps the mappings of its variables.
struct LoadedTableTy {
  Error addKernel(OffloadEntryTy &Entry);
  Error addVariable(OffloadEntryTy &Entry, GenericStreamTy &Stream);

  ProgramTy Code;
  /// The kernels' elements of Entries point into this deque.
  std::deque<KernelEntryTy> Kernels = {};
  /// A copy of the host's entries, with device addresses in place of the
  /// host's.
  std::vector<OffloadEntryTy> Entries = {};
  TableTy Table = {};
};

} // namespace

static std::atomic<bool> RequiresSharedMemory = false;

Error LoadedTableTy::addKernel(OffloadEntryTy &Entry) {
  KernelEntryTy &Kernel = Kernels.emplace_back(Entry.Name);
  // The default is for constructors and destructors, which have no execution
  // mode in the image.
  Kernel.Configuration.Mode = llvm::omp::OMP_TGT_EXEC_MODE_SPMD;
  if (Error Err =
          Code.readConfiguration(Clang16ABI, Entry.Name, Kernel.Configuration))
    return Err;
  Entry.Address = &Kernel;
  return Code.getImage().getKernel(Entry.Name).moveInto(Kernel.Code);
}

Error LoadedTableTy::addVariable(OffloadEntryTy &Entry,
                                 GenericStreamTy &Stream) {
  const void *Host = Entry.Address;
  if (Error Err =
          Code.findVariable(Entry.Name, Entry.Size).moveInto(Entry.Address))
    return Err;
  // With unified shared memory, each device variable is a pointer to the host's
  // object, and has to be initialised.
  return RequiresSharedMemory ? Stream.upload(Entry.Address, Host, Entry.Size)
                              : Error::success();
}

static Expected<const TableTy *> load(int32_t Number,
                                      const ImageDescriptorTy &File) {
  GenericDeviceTy &Device = getDevice(Number);
  Expected<ProgramTy> Code = ProgramTy::prepare(Device, {File.Begin, File.End});
  KernelGateTy::QuietTy Quiet = Device.getGate().acquireQuiet();
  if (Error Err = Code ? Code->load() : Code.takeError())
    return Err;
  // libomptarget loads one image at a time, under the lock of its tables.
  auto &Loaded =
      immortal<std::list<LoadedTableTy>>().emplace_back(std::move(*Code));
  Loaded.Entries.assign(File.EntriesBegin, File.EntriesEnd);
  Loaded.Table = {Loaded.Entries.data(),
                  Loaded.Entries.data() + Loaded.Entries.size()};
  DeviceEnvironmentTy Environment = {};
  Environment.NumDevices = llvm::cantFail(getPlugin().getDevices()).size();
  Environment.DeviceNumber = Number;
  if (Error Err = Device.runOnStream([&](GenericStreamTy &Stream) -> Error {
        for (OffloadEntryTy &Entry : Loaded.Entries)
          if (Error Err = Entry.Size ? Loaded.addVariable(Entry, Stream)
                                     : Loaded.addKernel(Entry))
            return Err;
        return Loaded.Code.writeEnvironment(Clang16ABI, Stream, Environment);
      }))
    return Err;
  return &Loaded.Table;
}

BACKHAUL_EXPORT int64_t __tgt_rtl_init_requires(int64_t Flags) {
  RequiresSharedMemory = Flags & RequiresUnifiedSharedMemory;
  return Flags;
}

// An image that no device can run is not an error, since the program may
// contain another that one can.
BACKHAUL_EXPORT int32_t
__tgt_rtl_is_valid_binary(const ImageDescriptorTy *File) {
  std::optional<ImageTy> Image = llvm::expectedToOptional(
      ImageTy::identify(StringRef(File->Begin, File->End - File->Begin)));
  if (Image && Image->getKind() == ImageTy::KindTy::Bitcode)
    trace::printWarning(
        "Backhaul's plugin for libomptarget 16 does not run JIT "
        "images; build without -fopenmp-target-jit");
  return Image && llvm::any_of(llvm::cantFail(getPlugin().getDevices()),
                               [&](const auto &Device) {
                                 return Device->canRun(*Image);
                               });
}

BACKHAUL_EXPORT const TableTy *
__tgt_rtl_load_binary(int32_t Device, const ImageDescriptorTy *File) {
  BACKHAUL_TRACE(Registration, Device, "Backhaul's plugin loads an image");
  const TableTy *Table = nullptr;
  report(load(Device, *File).moveInto(Table));
  return Table;
}

BACKHAUL_EXPORT int32_t
__tgt_rtl_launch_kernel(int32_t Device, const KernelEntryTy *Kernel,
                        void *const *Values, const ptrdiff_t *Offsets,
                        const KernelArgumentsTy *Request, AsyncInfoTy *Async) {
  // A nowait kernel may run until the host has done more work, so later streams
  // must be available without waiting for it.
  if (Request->Flags & KernelArgumentsTy::NoWaitFlag)
    if (Error Err = getDevice(Device).reserveStreams())
      return report(std::move(Err));
  // libomptarget has set NumItems to the number of kernel parameters.
  SmallVector<void *, 16> Arguments;
  for (uint32_t I = 0; I < Request->NumItems; ++I)
    Arguments.push_back(advance(Values[I], Offsets[I]));
  LaunchGeometryTy Geometry = chooseGeometry(
      *Request, Kernel->Configuration, Kernel->Code->getMaxThreads(),
      getDevice(Device).getInfo(), settings());
  if (Error Err =
          checkBlockSize(Kernel->Name, Geometry, Kernel->Code->getMaxThreads()))
    return report(std::move(Err));
  traceLaunch(Device, Kernel->Name, Geometry, Kernel->Configuration);
  Expected<AsyncWorkTy &> Queue = AsyncWorkTy::of(Device, *Async);
  return report(Queue ? Queue->launch(*Kernel->Code, Geometry, Arguments)
                      : Queue.takeError());
}

} // namespace backhaul::llvm16
