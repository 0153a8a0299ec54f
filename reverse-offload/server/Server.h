//===- Server.h - Runs host functions for one device ------------*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_SERVER_SERVER_H
#define BACKHAUL_REVERSE_OFFLOAD_SERVER_SERVER_H

#include "common/device/RunningKernel.h"
#include "reverse-offload/server/Caller.h"
#include "reverse-offload/server/Doorbells.h"
#include "reverse-offload/server/HostEnvironment.h"
#include "reverse-offload/server/ReservedHeap.h"
#include "reverse-offload/server/WorkerPool.h"

namespace backhaul::reverse {

class ServerTy;

/// The host function that a thread is running.
struct CurrentCallTy : process::HostCallTy {
  ServerTy &Server;
  const TargetTy &Target;
  /// Null for a post, whose device thread is no longer waiting.
  CallerTy *Caller;
  /// Guards Caller, which the function's parallel regions share.
  mutable std::mutex CallerLock = {};
};

/// Serves the reverse calls of one device. Safe from any thread. Never
/// destroyed, since its threads never end.
class ServerTy final : public CallServerTy {
public:
  /// \p DeviceNumber is for traces.
  ServerTy(GenericDeviceTy &Device, HostEnvironmentTy &Host, int DeviceNumber);

  /// Call once, while the device's gate is quiet.
  Error start();

  GenericDeviceTy &getDevice() const override { return Device; }
  TargetTableTy &getTargets() { return Targets; }
  ReservedHeapTy &getHeap() { return Heap; }

  /// The channel for the client of \p Image, a number from TargetTableTy.
  ChannelTy getChannel(uint32_t Image) const;

  /// Whether requests are served only inside waitFor(), by its caller.
  static bool servesOnLauncher() {
    return settings().ReverseThread == ReverseThreadTy::Launcher;
  }

  std::unique_lock<std::mutex> takeLauncherTurn() override;
  Error waitFor(function_ref<Expected<bool>()> IsDone) override;
  Error finishPosts() override;

  /// Like finishPosts(), but takes the launcher lock itself. Returns false if
  /// posts are left after \p Patience.
  bool finishPostsAtExit(DurationTy Patience);

private:
  friend class DispatcherTy;
  friend ServerTy *findServer(const GenericDeviceTy &Device);

  void addListener() override { Workers.addListener(); }
  void removeListener() override { Workers.removeListener(); }
  Expected<bool> awaitPosts(function_ref<bool()> HasGivenUp);

  GenericDeviceTy &Device;
  HostEnvironmentTy &Host;
  const int DeviceNumber;
  /// The server that started before this one.
  ServerTy *Older = nullptr;

  std::unique_ptr<TransportTy> Transport;
  AllocationTy Control;
  DoorbellsTy Doorbells;
  BulkJobsTy BulkJobs;
  TargetTableTy Targets;
  ReservedHeapTy Heap;
  /// The gate of Scratch. It is always quiet, as freeing ordinary host memory
  /// waits for no kernel.
  KernelGateTy ScratchGate;
  /// Temporary host storage for calls. It is pooled, since faulting in fresh
  /// pages would cost more than filling them.
  MemoryPoolTy Scratch;
  WorkerPoolTy Workers;
};

/// The started server of \p Device, or null. It takes no lock.
ServerTy *findServer(const GenericDeviceTy &Device);

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_SERVER_H
