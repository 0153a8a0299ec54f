//===- ProgramSet.h - The libraries on one device ---------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_LIBRARIES_PROGRAMSET_H
#define BACKHAUL_API_OPENMP_LIBRARIES_PROGRAMSET_H

#include "api/openmp/libraries/LibraryRegistry.h"
#include "api/openmp/libraries/LoadedLibrary.h"

#include "llvm/ADT/MapVector.h"

#include <shared_mutex>

namespace backhaul::omptarget {

/// Loads the registered libraries on one device, and finds their kernels.
/// Thread-safe. No lock is held while a library is being loaded.
class ProgramSetTy {
public:
  /// Says whether the caller depends on a library.
  using NeedTy = function_ref<bool(const LibraryTy &)>;

  /// A kernel, with a pin that keeps it loaded even if its library is being
  /// closed.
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

  /// Loads the libraries registered since the last call. If a load would have
  /// to wait, for calling kernels to end or for another thread's load, it is
  /// left for a later call unless the library \p IsNeeded.
  void update(NeedTy IsNeeded);

  /// Whether every registered library is loaded, so that update() and
  /// checkLoaded() have nothing to do.
  bool hasLoadedAll() const {
    return DoneGeneration.load(std::memory_order_acquire) ==
               Registry.getGeneration() &&
           !HasFailures;
  }

  /// \p Key is the host address that identifies a target region.
  Expected<PinnedKernelTy> findKernel(const void *Key);

  /// Fails if a library that \p IsNeeded could not be loaded.
  Error checkLoaded(NeedTy IsNeeded);

  /// Runs the destructors of a closed library and unloads it.
  Error remove(const LibraryTy &Library);

  /// Visits the loaded libraries, newest first, until \p Visit fails.
  Error forEach(function_ref<Error(LoadedLibraryTy &)> Visit);

private:
  /// Done means that the load has succeeded or failed, or that the library is
  /// closed.
  enum class StageTy : uint8_t { Absent, Opening, Initializing, Done };

  struct SlotTy {
    LibraryRefTy Library;
    StageTy Stage = StageTy::Absent;
    /// At StageTy::Done, exactly one of these two is set.
    std::unique_ptr<LoadedLibraryTy> Program;
    std::string Failure;
  };

  /// Returns whether the library has reached StageTy::Done.
  bool ensureLoaded(const LibraryRefTy &Library, bool IsNeeded);
  StageTy getStage(const LibraryTy &Library);
  /// Advances the library to at least \p Stage, and returns its previous stage.
  StageTy advanceTo(const LibraryRefTy &Library, StageTy Stage);
  Expected<std::unique_ptr<LoadedLibraryTy>> open(const LibraryRefTy &Library,
                                                  bool IsNeeded);
  void load(const LibraryRefTy &Library, bool IsNeeded);
  void addKernels(const LoadedLibraryTy &Program);

  DeviceDataTy &Device;
  const LibraryRegistryTy &Registry;
  ServerStarterTy StartServer;
  /// The registry's generation up to which all libraries have reached
  /// StageTy::Done.
  std::atomic<uint64_t> DoneGeneration = 0;
  std::atomic<bool> HasFailures = false;

  /// Guards the fields below.
  std::shared_mutex Lock;
  llvm::MapVector<const LibraryTy *, SlotTy> Slots;
  /// The kernels, by key. Several libraries can have the same key, for a region
  /// in an inline function. The first library to be loaded wins.
  llvm::DenseMap<const void *, const RegionKernelTy *> Kernels;
  bool AreKeysShared = false;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LIBRARIES_PROGRAMSET_H
