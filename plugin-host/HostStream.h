//===- HostStream.h - A thread that runs kernels ----------------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_HOST_HOSTSTREAM_H
#define BACKHAUL_PLUGIN_HOST_HOSTSTREAM_H

#include "common/GenericDevice.h"
#include "plugin-host/Faults.h"

#include <condition_variable>

namespace backhaul::host {

/// Kernels run on the stream's own thread, where they see none of the caller's
/// OpenMP state. Copies wait for that thread and then run on the caller's.
class HostStreamTy final : public GenericStreamTy {
public:
  HostStreamTy(GenericDeviceTy &Device, FaultSignalTy &FaultSignal)
      : Device(Device), FaultSignal(FaultSignal) {}

  Error upload(void *To, const void *From, size_t Size) override {
    return copy(To, From, Size);
  }
  Error download(void *To, const void *From, size_t Size) override {
    return copy(To, From, Size);
  }
  Error copy(void *To, const void *From, size_t Size) override;
  Error fill(void *To, uint8_t Value, size_t Size) override;
  Error launch(GenericKernelTy &Kernel, const LaunchGeometryTy &Geometry,
               ArrayRef<void *> Arguments) override;
  Error record(GenericEventTy &Event) override;
  Expected<bool> query() override { return hasFinished(NumStarted); }
  Error synchronize() override;
  void *getNativeHandle() override { return nullptr; }

  /// Runs \p Work on the stream's thread, after the work before it.
  Error run(unique_function<void()> Work);

  /// Whether the first \p Count calls of run() have had their work done.
  Expected<bool> hasFinished(uint64_t Count);

private:
  [[noreturn]] void runJobs();
  void publish(std::atomic<uint64_t> &Counter);

  GenericDeviceTy &Device;
  FaultSignalTy &FaultSignal;
  bool HasThread = false;

  /// Belongs to the stream's thread while the two counters differ.
  unique_function<void()> Job;
  std::atomic<uint64_t> NumStarted = 0;
  std::atomic<uint64_t> NumFinished = 0;
  /// Only for sleeping; the counters change under it.
  std::mutex Lock;
  std::condition_variable Changed;
};

class HostEventTy final : public GenericEventTy {
public:
  Expected<bool> isReached() override;

private:
  friend HostStreamTy;

  std::mutex Lock;
  HostStreamTy *Stream = nullptr;
  uint64_t Count = 0;
};

} // namespace backhaul::host

#endif // BACKHAUL_PLUGIN_HOST_HOSTSTREAM_H
