//===- Device.h - A device as OpenMP sees it --------------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_DEVICE_H
#define BACKHAUL_API_OPENMP_DEVICE_H

#include "api/openmp/libraries/ProgramSet.h"
#include "api/openmp/mapping/MapItems.h"

#include <thread>

namespace backhaul::omptarget {

/// Safe from any thread, and never destroyed.
class DeviceTy final : public DeviceDataTy, reverse::HostEnvironmentTy {
public:
  DeviceTy(GenericDeviceTy &Generic, int Number, const ProcessStateTy &Process,
           const LibraryRegistryTy &Libraries)
      : DeviceDataTy(Generic, Number, Process),
        Programs(*this, Libraries, [this] { return startServer(); }) {}

  ProgramSetTy &getPrograms() { return Programs; }

  /// As GenericDeviceTy::start(), and tells the tools.
  Error start() {
    return IsAnnounced.load(std::memory_order_acquire) ? Error::success()
                                                       : startAndAnnounce();
  }

  /// Tells an OMPT tool that the images and the device are going.
  void reportEnd();

  /// Unmaps what lies in a library whose memory is about to go.
  void dropLibraryData(uintptr_t Begin, uintptr_t End);

  /// Loads what is needed to use the items, and the region \p KernelKey if
  /// given. Fails if an item is a variable of a library that the device cannot
  /// run.
  Error prepare(ArrayRef<MapItemTy> Items, const void *KernelKey = nullptr);

  /// Call when the gate knows of a kernel that may call the host, and before
  /// that kernel can start.
  Error prepareForCalls();

  /// Starts the server on the first call, for which the gate has to be quiet.
  Expected<reverse::ServerTy *> startServer();
  /// Null until it has started.
  reverse::ServerTy *getServer() const { return reverse::findServer(Generic); }

  /// Whether running a region on the host could give another result.
  bool holdsData() {
    return HasRunKernel || NumUserAllocations > 0 || !Mappings.getAll().empty();
  }
  /// A kernel may leave state where the runtime cannot see it: in a static
  /// variable, or on the device's heap.
  void noteKernelRun() {
    if (!HasRunKernel.load(std::memory_order_relaxed))
      HasRunKernel = true;
  }

  std::atomic<size_t> NumUserAllocations = 0;
  /// Target tasks that are waiting for their kernels.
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
  /// The thread that tells the tools of the device.
  std::atomic<std::thread::id> Announcer;
  std::atomic<bool> IsAnnounced = false;

  OnceTy ServerStartup;
  std::unique_ptr<reverse::ServerTy> Server;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_DEVICE_H
