//===- LoadedLibrary.h - One library on one device --------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_LIBRARIES_LOADEDLIBRARY_H
#define BACKHAUL_API_OPENMP_LIBRARIES_LOADEDLIBRARY_H

#include "api/openmp/libraries/Library.h"
#include "api/openmp/mapping/DeviceData.h"
#include "common/program/Program.h"
#include "reverse-offload/server/ScratchPolicy.h"
#include "reverse-offload/server/Server.h"

namespace backhaul::omptarget {

class LoadedLibraryTy;

struct RegionKernelTy {
  LoadedLibraryTy *Program;
  const LibraryTy::EntryTy *Entry;
  /// Null if the image lacks the kernel.
  std::unique_ptr<GenericKernelTy> Code;
  KernelConfigurationTy Configuration;
  reverse::ScratchPolicyTy Scratch;
};

class LoadedLibraryTy {
public:
  using ServerStarterTy = function_ref<Expected<reverse::ServerTy *>()>;

  /// Copies the library's image, and compiles it if need be. Needs no gate.
  static Expected<std::unique_ptr<LoadedLibraryTy>>
  prepare(DeviceDataTy &Device, LibraryRefTy Library);

  /// Loads the image and all its kernels, and has no other effect. The gate has
  /// to be quiet. The library need not be pinned, and must not be: this may
  /// wait for the loader's lock, whose holder may be closing the library.
  Error open(ServerStarterTy StartServer);

  /// Tells an OMPT tool. As for open(), the library must not be pinned.
  void reportLoad();

  /// Maps the variables and runs the constructors. Needs a pin.
  Error initialize();

  /// Does nothing after the first call.
  Error runDestructors();

  /// Tells an OMPT tool, once.
  void reportUnload();

  /// Undoes initialize(), and has the image unloaded when the gate allows.
  static void discard(std::unique_ptr<LoadedLibraryTy> Program);

  LibraryTy &getLibrary() const { return *Library; }
  size_t getImageSize() const { return HostImage.size(); }
  ArrayRef<RegionKernelTy> getKernels() const { return Kernels; }
  /// Null unless the image may call the host.
  reverse::ServerTy *getServer() const { return Server; }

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
  /// In the library's memory.
  const StringRef HostImage;
  ProgramTy Code;
  std::vector<RegionKernelTy> Kernels;
  std::vector<MappingRefTy> Variables;
  AllocationTy IndirectCalls;
  size_t NumIndirectCalls = 0;
  reverse::ServerTy *Server = nullptr;
  /// In the server's table; zero before initialize().
  uint32_t ImageNumber = 0;
  std::atomic<bool> AreDestructorsDue = false;
  /// What an OMPT tool knows the image by, or zero.
  std::atomic<uint64_t> ToolModule = 0;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LIBRARIES_LOADEDLIBRARY_H
