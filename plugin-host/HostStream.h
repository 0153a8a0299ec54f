//===- HostStream.h - A thread that runs kernels ----------------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_HOST_HOSTSTREAM_H
#define BACKHAUL_PLUGIN_HOST_HOSTSTREAM_H

#include "common/device/GenericDevice.h"
#include "plugin-host/Faults.h"

#include <condition_variable>
#include <deque>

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
  Error fillWithPattern(void *To, StringRef Pattern, size_t Size) override;
  Error launchFlat(GenericKernelTy &Kernel, const LaunchGeometryTy &Geometry,
                   StringRef Parameters) override;
  Error callHost(void (*Function)(void *), void *Argument) override {
    return run([=] { Function(Argument); });
  }
  Error record(GenericEventTy &Event) override;
  Error waitFor(GenericEventTy &Event) override;
  Expected<bool> query() override { return hasFinished(NumStarted); }
  Error synchronize() override;
  void *getNativeHandle() override { return nullptr; }

  /// Runs \p Work on the stream's thread, after the work before it.
  Error run(unique_function<void()> Work);

  /// Whether the first \p Count jobs given to run() have finished.
  Expected<bool> hasFinished(uint64_t Count);

private:
  [[noreturn]] void runJobs();
  unique_function<void()> takeJob();

  GenericDeviceTy &Device;
  FaultSignalTy &FaultSignal;
  bool HasThread = false;

  std::deque<unique_function<void()>> Jobs;
  std::atomic<uint64_t> NumStarted = 0;
  std::atomic<uint64_t> NumFinished = 0;
  /// Guards Jobs, and changes of the counters.
  std::mutex Lock;
  std::condition_variable Changed;
};

/// An event that is reached when a stream has finished a given number of jobs.
class HostEventTy final : public GenericEventTy {
public:
  Expected<bool> isReached() override { return getRecording().isReached(); }

private:
  friend HostStreamTy;

  /// The point after the first Count jobs of Stream. Stream is null if the
  /// event has never been recorded.
  struct RecordingTy {
    Expected<bool> isReached() const {
      return Stream ? Stream->hasFinished(Count) : true;
    }

    HostStreamTy *Stream = nullptr;
    uint64_t Count = 0;
  };

  RecordingTy getRecording() {
    std::lock_guard Guard(Lock);
    return Recording;
  }

  std::mutex Lock;
  RecordingTy Recording;
};

} // namespace backhaul::host

#endif // BACKHAUL_PLUGIN_HOST_HOSTSTREAM_H
