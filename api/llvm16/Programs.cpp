//===- Programs.cpp - Loading images and launching their kernels ----------===//

#include "api/llvm16/Queue.h"
#include "api/openmp/launch/LaunchGeometry.h"
#include "common/support/Trace.h"

#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"

#include <deque>
#include <list>

namespace backhaul::rtl {

using namespace omptarget;

namespace {

/// __tgt_target_table.
struct TableTy {
  const OffloadEntryTy *Begin;
  const OffloadEntryTy *End;
};

struct KernelTy {
  const char *Name;
  KernelConfigurationTy Configuration;
  std::unique_ptr<GenericKernelTy> Code;
};

/// One image on one device. It stays loaded even after dlclose, as libomptarget
/// keeps the mappings of its variables.
struct ProgramTy {
  Error addKernel(OffloadEntryTy &Entry);
  Error addVariable(OffloadEntryTy &Entry, GenericStreamTy &Stream);
  Error writeEnvironment(int32_t Device, GenericStreamTy &Stream);

  std::unique_ptr<DeviceImageTy> Image;
  /// Entries point to these.
  std::deque<KernelTy> Kernels;
  /// The host's entries, with the device's addresses.
  std::vector<OffloadEntryTy> Entries;
  TableTy Table = {};
};

} // namespace

static std::atomic<bool> RequiresSharedMemory = false;

Error ProgramTy::addKernel(OffloadEntryTy &Entry) {
  KernelTy &Kernel = Kernels.emplace_back(Entry.Name);
  // Constructors and destructors have no mode.
  const ImageSymbolTy *Mode =
      Image->findSymbol(formatText("{0}_exec_mode", Entry.Name));
  Kernel.Configuration.Mode = Mode && !Mode->Contents.empty()
                                  ? Mode->Contents.front()
                                  : char{llvm::omp::OMP_TGT_EXEC_MODE_SPMD};
  Entry.Address = &Kernel;
  return Image->getKernel(Entry.Name).moveInto(Kernel.Code);
}

Error ProgramTy::addVariable(OffloadEntryTy &Entry, GenericStreamTy &Stream) {
  Expected<DeviceGlobalTy> Global = Image->getGlobal(Entry.Name);
  if (!Global)
    return Global.takeError();
  if (Global->Size < Entry.Size)
    return makeError("the device's '{0}' is smaller than the host's",
                     Entry.Name);
  const void *Host = std::exchange(Entry.Address, Global->Address);
  // Every variable is then a pointer to the host's object.
  return RequiresSharedMemory ? Stream.upload(Entry.Address, Host, Entry.Size)
                              : Error::success();
}

Error ProgramTy::writeEnvironment(int32_t Device, GenericStreamTy &Stream) {
  constexpr StringRef Name = "__omp_rtl_device_environment";
  constexpr size_t Size = offsetof(DeviceEnvironmentTy, ClockFrequency);
  if (!Image->findSymbol(Name))
    return Error::success();
  Expected<DeviceGlobalTy> Global = Image->getGlobal(Name);
  if (!Global)
    return Global.takeError();
  if (Global->Size != Size)
    return makeError("this plugin runs the code of clang 16, and the image is "
                     "from another compiler");
  DeviceEnvironmentTy Environment = {};
  Environment.DebugKind = settings().DeviceRuntimeDebug;
  Environment.NumDevices = llvm::cantFail(getPlugin().getDevices()).size();
  Environment.DeviceNumber = Device;
  Environment.DynamicSharedMemory = settings().SharedMemorySize;
  return Stream.upload(Global->Address, &Environment, Size);
}

static Expected<ImageTy> identify(const ImageDescriptorTy &File) {
  return ImageTy::identify({File.Begin, size_t(File.End - File.Begin)});
}

static Error load(ProgramTy &Program, int32_t Number,
                  const ImageDescriptorTy &File) {
  GenericDeviceTy &Device = getDevice(Number);
  Expected<ImageTy> Image = identify(File);
  if (!Image)
    return Image.takeError();
  if (Error Err = Device.loadImage(*Image).moveInto(Program.Image))
    return Err;
  Program.Entries.assign(File.EntriesBegin, File.EntriesEnd);
  Program.Table = {Program.Entries.data(),
                   Program.Entries.data() + Program.Entries.size()};
  return Device.runOnStream([&](GenericStreamTy &Stream) -> Error {
    for (OffloadEntryTy &Entry : Program.Entries)
      if (Error Err = Entry.Size ? Program.addVariable(Entry, Stream)
                                 : Program.addKernel(Entry))
        return Err;
    return Program.writeEnvironment(Number, Stream);
  });
}

BACKHAUL_EXPORT int64_t __tgt_rtl_init_requires(int64_t Flags) {
  RequiresSharedMemory = Flags & RequiresUnifiedSharedMemory;
  return Flags;
}

// An image that does not fit is no error: the program may have one that does.
BACKHAUL_EXPORT int32_t
__tgt_rtl_is_valid_binary(const ImageDescriptorTy *File) {
  std::optional<ImageTy> Image = llvm::expectedToOptional(identify(*File));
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
  ProgramTy Program;
  if (report(load(Program, Device, *File)) != Success)
    return nullptr;
  // libomptarget loads one image at a time, under the lock of its tables.
  return &immortal<std::list<ProgramTy>>()
              .emplace_back(std::move(Program))
              .Table;
}

BACKHAUL_EXPORT int32_t
__tgt_rtl_launch_kernel(int32_t Device, const KernelTy *Kernel,
                        void *const *Values, const ptrdiff_t *Offsets,
                        const KernelArgumentsTy *Request, AsyncInfoTy *Async) {
  // The kernel may run until the host has done more.
  if (Request->Flags & KernelArgumentsTy::NoWaitFlag)
    if (Error Err = getDevice(Device).reserveStreams())
      return report(std::move(Err));
  // libomptarget has set the count to that of the kernel's parameters.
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
  Expected<QueueTy &> Queue = QueueTy::of(Device, *Async);
  return report(Queue ? Queue->launch(*Kernel->Code, Geometry, Arguments)
                      : Queue.takeError());
}

} // namespace backhaul::rtl
