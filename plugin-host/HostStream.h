//===- HostStream.h - A thread that runs kernels ----------------*- C++ -*-===//
//
// Each stream has a thread, so that a kernel sees none of the OpenMP state of
// the thread that launched it. But handing a kernel to another thread costs
// more than a small kernel does, and a whole time slice on a busy machine. So
// the stream holds each launch back until the next call:
//
// - If that call waits for the kernel anyway, and the launch allows it, its
//   thread runs the kernel inline. It does so on a stack of the stream's. If
//   the kernel could notice that thread's OpenMP state, it also borrows the
//   state of the stream's thread, which is idle meanwhile.
// - Any other call hands the kernel to the stream's thread.
//
// Copies wait for the work before them, and then run on the calling thread.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_PLUGIN_HOST_HOSTSTREAM_H
#define BACKHAUL_PLUGIN_HOST_HOSTSTREAM_H

#include "plugin-host/HostDevice.h"
#include "plugin-host/KernelStack.h"

#include <condition_variable>
#include <deque>

namespace backhaul::host {

class HostKernelTy;

class HostStreamTy final : public GenericStreamTy {
public:
  explicit HostStreamTy(HostDeviceTy &Device) : Device(Device) {}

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
  Error flush() override;
  Expected<bool> query() override;
  Error synchronize() override;
  void *getNativeHandle() override { return nullptr; }

  /// Runs \p Work on the stream's thread, after the work before it.
  Error run(unique_function<void()> Work);

  /// Whether the first \p Count jobs given to run() have finished.
  Expected<bool> hasFinished(uint64_t Count);

  /// Any thread may ask.
  bool isRunningInline() const { return IsRunningInline; }

private:
  struct LaunchTy {
    void operator()();

    HostKernelTy *Kernel;
    LaunchGeometryTy Geometry;
    SmallVector<void *> Arguments;
  };

  Error post(unique_function<void()> Work);
  [[noreturn]] void runJobs();
  unique_function<void()> takeJob();
  bool isIdle() const { return NumStarted == NumFinished; }
  Error awaitJobs();
  Error borrowThreadState();
  Error runInlineIfPossible();
  void runInline();

  HostDeviceTy &Device;
  bool HasThread = false;
  /// The launch that is being held back. It comes after all jobs.
  std::optional<LaunchTy> Held;

  bool HasAskedForState = false;
  /// Null if the stream's thread cannot lend its state.
  InlineHooksTy::SwapTy SwapThreadState;
  std::unique_ptr<KernelStackTy> Stack;
  std::atomic<bool> IsRunningInline = false;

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
