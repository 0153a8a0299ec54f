//===- LoadedLibrary.h - One library on one device --------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_LIBRARIES_LOADEDLIBRARY_H
#define BACKHAUL_API_OPENMP_LIBRARIES_LOADEDLIBRARY_H

#include "api/openmp/launch/LaunchGeometry.h"
#include "api/openmp/launch/ReductionBuffer.h"
#include "api/openmp/libraries/Library.h"
#include "api/openmp/mapping/DeviceData.h"
#include "common/program/Program.h"
#include "reverse-offload/server/ScratchPolicy.h"
#include "reverse-offload/server/Server.h"

namespace backhaul::omptarget {

class LoadedLibraryTy;

/// The kernel of one target region, on one device.
struct RegionKernelTy {
  LoadedLibraryTy *Program;
  const LibraryTy::EntryTy *Entry;
  /// Null if the image lacks the kernel.
  std::unique_ptr<GenericKernelTy> Code;
  KernelConfigurationTy Configuration;
  /// Empty unless the kernel uses Backhaul's device runtime.
  std::optional<KernelDescriptorTy> Descriptor;
  /// Known only for a kernel with a descriptor.
  uint32_t ResidentThreads;
  reverse::ScratchPolicyTy Scratch;

  std::optional<KernelTraitsTy> getTraits() const {
    if (!Descriptor)
      return std::nullopt;
    return KernelTraitsTy{*Descriptor, ResidentThreads};
  }
};

/// One library's program on one device, with its kernels and the mappings of
/// its variables. ProgramSetTy calls prepare(), open(), reportLoad() and
/// initialize(), in that order.
class LoadedLibraryTy {
public:
  using ServerStarterTy = function_ref<Expected<reverse::ServerTy *>()>;

  /// Copies the library's image, and compiles it if necessary. The gate need
  /// not be quiet.
  static Expected<std::unique_ptr<LoadedLibraryTy>>
  prepare(DeviceDataTy &Device, LibraryRefTy Library);

  /// Loads the image and all its kernels, without running or mapping anything.
  /// The gate must be quiet. The caller must not hold a pin: loading may wait
  /// for the loader's lock, whose holder may be in dlclose, waiting for that
  /// pin.
  Error open(ServerStarterTy StartServer);

  /// Reports the image to an OMPT tool. As with open(), the caller must not
  /// hold a pin.
  void reportLoad();

  /// Maps the variables and runs the device constructors. The caller must hold
  /// a pin.
  Error initialize();

  /// Runs the device destructors. Does nothing after the first call.
  Error runDestructors();

  /// Reports the unloading to an OMPT tool. Does nothing after the first call.
  void reportUnload();

  /// Unmaps the variables, unregisters the reverse regions, and unloads the
  /// image once the gate is quiet. Does not run the device destructors.
  static void discard(std::unique_ptr<LoadedLibraryTy> Program);

  LibraryTy &getLibrary() const { return *Library; }
  const ProgramTy &getCode() const { return Code; }
  size_t getImageSize() const { return HostImage.size(); }
  ArrayRef<RegionKernelTy> getKernels() const { return Kernels; }
  /// Null unless the image may call the host.
  reverse::ServerTy *getServer() const { return Server; }

  SpareReductionBufferTy SpareBuffer;

private:
  LoadedLibraryTy(DeviceDataTy &Device, LibraryRefTy Library,
                  StringRef HostImage, ProgramTy Code)
      : Device(Device), Library(std::move(Library)), HostImage(HostImage),
        Code(std::move(Code)) {}

  Error loadKernels();
  Error connectServer(ServerStarterTy StartServer);
  Error writeEnvironment(GenericStreamTy &Stream);
  Expected<void *> readPointer(GenericStreamTy &Stream, StringRef Name);
  Error writeIndirectCalls(GenericStreamTy &Stream);
  Error mapVariables(GenericStreamTy &Stream);
  void mapGlobal(const LibraryTy::EntryTy &Entry, size_t Size, void *Address);
  void dumpEntries() const;
  Error runCode(const char *Name,
                Error (DeviceImageTy::*Launch)(GenericStreamTy &));

  DeviceDataTy &Device;
  const LibraryRefTy Library;
  /// Points into the library's memory, which dlclose may unmap.
  const StringRef HostImage;
  ProgramTy Code;
  std::vector<RegionKernelTy> Kernels;
  std::vector<MappingRefTy> Variables;
  AllocationTy IndirectCalls;
  size_t NumIndirectCalls = 0;
  reverse::ServerTy *Server = nullptr;
  /// The image's number in the server's table; zero before initialize().
  uint32_t ImageNumber = 0;
  std::atomic<bool> AreDestructorsDue = false;
  /// The module id that an OMPT tool was given, or zero.
  std::atomic<uint64_t> ToolModule = 0;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LIBRARIES_LOADEDLIBRARY_H
