//===- ProgramSet.h - The libraries on one device ---------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_LIBRARIES_PROGRAMSET_H
#define BACKHAUL_API_OPENMP_LIBRARIES_PROGRAMSET_H

#include "api/openmp/libraries/LibraryRegistry.h"
#include "api/openmp/libraries/LoadedLibrary.h"

#include "llvm/ADT/MapVector.h"

#include <shared_mutex>

namespace backhaul::omptarget {

/// Safe from any thread. No lock is held while a library is loaded.
class ProgramSetTy {
public:
  using NeedTy = function_ref<bool(const LibraryTy &)>;

  /// A kernel that stays loaded, even if its library is being closed.
  struct PinnedKernelTy {
    const RegionKernelTy *Kernel;
    LibraryTy::PinTy Pin;
  };

  using ServerStarterTy = unique_function<Expected<reverse::ServerTy *>()>;

  /// \p StartServer is called, while the gate is quiet, for each image that may
  /// call the host.
  ProgramSetTy(DeviceDataTy &Device, const LibraryRegistryTy &Registry,
               ServerStarterTy StartServer)
      : Device(Device), Registry(Registry),
        StartServer(std::move(StartServer)) {}

  /// Loads the libraries registered since the last call. It waits, for calling
  /// kernels to end or for another thread's load, only where \p IsNeeded.
  void update(NeedTy IsNeeded);

  /// \p Key is the host's address for a target region.
  Expected<PinnedKernelTy> findKernel(const void *Key);

  /// Fails if a library that \p IsNeeded could not be loaded.
  Error checkLoaded(NeedTy IsNeeded);

  /// Runs the destructors of a closed library and unloads it.
  Error remove(const LibraryTy &Library);

  /// Visits the loaded libraries, newest first, until \p Visit fails.
  Error forEach(function_ref<Error(LoadedLibraryTy &)> Visit);

private:
  enum class StageTy : uint8_t { Absent, Opening, Initializing, Done };

  struct SlotTy {
    LibraryRefTy Library;
    StageTy Stage = StageTy::Absent;
    /// Once settled, one of these is set.
    std::unique_ptr<LoadedLibraryTy> Program;
    std::string Failure;
  };

  bool ensureLoaded(const LibraryRefTy &Library, bool IsNeeded);
  StageTy getStage(const LibraryTy &Library);
  /// Moves on to \p Stage, and returns the stage before.
  StageTy advanceTo(const LibraryRefTy &Library, StageTy Stage);
  Expected<std::unique_ptr<LoadedLibraryTy>> open(const LibraryRefTy &Library,
                                                  bool IsNeeded);
  void load(const LibraryRefTy &Library, bool IsNeeded);
  void addKernels(const LoadedLibraryTy &Program);

  DeviceDataTy &Device;
  const LibraryRegistryTy &Registry;
  ServerStarterTy StartServer;
  /// The registry's generation up to which all libraries are settled.
  std::atomic<uint64_t> DoneGeneration = 0;
  std::atomic<bool> HasFailures = false;

  /// Guards the fields below.
  std::shared_mutex Lock;
  llvm::MapVector<const LibraryTy *, SlotTy> Slots;
  /// Libraries share the key of a region in an inline function. The first wins.
  llvm::DenseMap<const void *, const RegionKernelTy *> Kernels;
  bool AreKeysShared = false;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LIBRARIES_PROGRAMSET_H
