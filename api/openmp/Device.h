//===- Device.h - A device as OpenMP sees it --------------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_DEVICE_H
#define BACKHAUL_API_OPENMP_DEVICE_H

#include "api/openmp/libraries/ProgramSet.h"
#include "api/openmp/mapping/MapItems.h"

#include <thread>

namespace backhaul::omptarget {

/// One OpenMP device: its mappings, its loaded libraries and its
/// reverse-offload server, on top of a plugin's device. Thread-safe, and never
/// destroyed.
class DeviceTy final : public DeviceDataTy, reverse::HostEnvironmentTy {
public:
  DeviceTy(GenericDeviceTy &Generic, int Number, const ProcessStateTy &Process,
           const LibraryRegistryTy &Libraries)
      : DeviceDataTy(Generic, Number, Process),
        Programs(*this, Libraries, [this] { return startServer(); }) {}

  ProgramSetTy &getPrograms() { return Programs; }

  /// Starts the plugin's device. The first call also starts the profile and
  /// reports the device to an OMPT tool.
  Error start() {
    return IsAnnounced.load(std::memory_order_acquire) ? Error::success()
                                                       : startAndAnnounce();
  }

  /// Reports to an OMPT tool that the images are unloaded and the device is
  /// finalized.
  void reportEnd();

  /// Removes the mappings of host data in [Begin, End), the address range of a
  /// library that is about to be unmapped.
  void dropLibraryData(uintptr_t Begin, uintptr_t End);

  /// Loads the libraries that define the items' variables and, if \p KernelKey
  /// is given, that target region. Fails if an item is a variable of a library
  /// that the device cannot run.
  Error prepare(ArrayRef<MapItemTy> Items, const void *KernelKey = nullptr);

  /// Installs the thread hooks and flushes the backlog, both of which host
  /// functions rely on. Call it after a calling kernel has been registered with
  /// the gate, and before that kernel can start.
  Error prepareForCalls();

  /// Returns the reverse-offload server. The first call starts the server, and
  /// the gate must be quiet for that.
  Expected<reverse::ServerTy *> startServer();
  /// Returns null until the server has started.
  reverse::ServerTy *getServer() const { return reverse::findServer(Generic); }

  /// Whether the device may hold state of the program's, so that falling back
  /// to the host could change a region's result.
  bool holdsData() {
    return HasRunKernel || NumUserAllocations > 0 || !Mappings.getAll().empty();
  }
  /// Makes holdsData() true for good. A kernel may leave state where the
  /// runtime cannot see it: in a static variable, or on the device's heap.
  void noteKernelRun() {
    if (!HasRunKernel.load(std::memory_order_relaxed))
      HasRunKernel = true;
  }

  /// Live allocations from omp_target_alloc and related routines.
  std::atomic<size_t> NumUserAllocations = 0;
  /// The number of target tasks that are waiting for their kernels.
  std::atomic<unsigned> NumDeferred = 0;

private:
  Error startAndAnnounce();

  std::optional<reverse::HostMappingTy> findMapping(uintptr_t DeviceBegin,
                                                    size_t Size) override;
  void listAttachedPointers(uintptr_t DeviceBegin, size_t Size,
                            SmallVectorImpl<uintptr_t> &Pointers) override;
  [[noreturn]] void fail(Error Err) override;

  ProgramSetTy Programs;

  std::atomic<bool> HasRunKernel = false;
  /// The thread that reports the device's start to the tools.
  std::atomic<std::thread::id> Announcer;
  std::atomic<bool> IsAnnounced = false;

  OnceTy ServerStartup;
  std::unique_ptr<reverse::ServerTy> Server;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_DEVICE_H
