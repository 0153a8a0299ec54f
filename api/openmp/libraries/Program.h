//===- Program.h - One library on one device --------------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_LIBRARIES_PROGRAM_H
#define BACKHAUL_API_OPENMP_LIBRARIES_PROGRAM_H

#include "api/openmp/libraries/Library.h"
#include "api/openmp/mapping/Mapping.h"
#include "reverse-offload/server/Server.h"

namespace backhaul::omptarget {

class DeviceTy;
class ProgramTy;

struct KernelTy {
  ProgramTy *Program;
  const LibraryTy::EntryTy *Entry;
  /// Null if the image lacks the kernel.
  std::unique_ptr<GenericKernelTy> Code;
  KernelConfigurationTy Configuration;
};

class ProgramTy {
public:
  /// Loads the image and all its kernels, and has no other effect. The gate has
  /// to be quiet. The library need not be pinned, and must not be: this may
  /// wait for the loader's lock, whose holder may be closing the library.
  static Expected<std::unique_ptr<ProgramTy>> open(DeviceTy &Device,
                                                   LibraryRefTy Library);

  /// Tells an OMPT tool. As for open(), the library must not be pinned.
  void reportLoad();

  /// Maps the variables and runs the constructors. Needs a pin.
  Error initialize();

  /// Does nothing after the first call.
  Error runDestructors();

  /// Tells an OMPT tool, once.
  void reportUnload();

  /// Undoes initialize(), and has the image unloaded when the gate allows.
  static void discard(std::unique_ptr<ProgramTy> Program);

  LibraryTy &getLibrary() const { return *Library; }
  ArrayRef<KernelTy> getKernels() const { return Kernels; }
  /// Null unless the image may call the host.
  reverse::ServerTy *getServer() const { return Server; }

private:
  ProgramTy(DeviceTy &Device, LibraryRefTy Library)
      : Device(Device), Library(std::move(Library)) {}

  Error loadImage(std::vector<char> Bytes, ImageTy::KindTy Kind);
  Error loadKernels();
  Error startServer();
  Error writeGlobal(GenericStreamTy &Stream, StringRef Name, const void *Value,
                    size_t Size);
  Error writeEnvironment(GenericStreamTy &Stream);
  Expected<void *> readPointer(GenericStreamTy &Stream, StringRef Name);
  Error writeIndirectCalls(GenericStreamTy &Stream);
  Error mapVariables(GenericStreamTy &Stream);
  void mapGlobal(const LibraryTy::EntryTy &Entry, size_t Size, void *Address);
  void dumpEntries() const;
  Error runCode(const char *Name,
                Error (DeviceImageTy::*Launch)(GenericStreamTy &));

  DeviceTy &Device;
  const LibraryRefTy Library;
  /// In the library's memory.
  StringRef HostImage;
  std::unique_ptr<DeviceImageTy> Image;
  std::vector<KernelTy> Kernels;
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

#endif // BACKHAUL_API_OPENMP_LIBRARIES_PROGRAM_H
