//===- HostStream.cpp - A thread that runs kernels ------------------------===//

#include "plugin-host/HostStream.h"

#include "common/ParallelCopy.h"
#include "common/Threads.h"
#include "plugin-host/HostImage.h"

#include <cstring>

using namespace std::chrono_literals;

namespace backhaul::host {

/// Spares back-to-back short kernels two sleeps each. It ends before a backoff
/// would yield, which among libomp's spinning threads loses a whole time slice.
static constexpr DurationTy SpinTime = 8us;
/// A signal handler cannot notify, so sleepers look for faults this often.
static constexpr DurationTy FaultCheckPeriod = 100ms;

Error HostStreamTy::copy(void *To, const void *From, size_t Size) {
  if (Error Err = synchronize())
    return Err;
  parallelCopy(To, From, Size);
  return Error::success();
}

Error HostStreamTy::fill(void *To, uint8_t Value, size_t Size) {
  if (Error Err = synchronize())
    return Err;
  std::memset(To, Value, Size);
  return Error::success();
}

// The kernel asks libomp for its teams and threads by itself.
Error HostStreamTy::launch(GenericKernelTy &Kernel, const LaunchGeometryTy &,
                           ArrayRef<void *> Arguments) {
  return run([&Kernel, Values = SmallVector<void *>(Arguments)]() mutable {
    static_cast<HostKernelTy &>(Kernel).call(Values);
  });
}

void HostStreamTy::publish(std::atomic<uint64_t> &Counter) {
  {
    std::lock_guard Guard(Lock);
    ++Counter;
  }
  Changed.notify_all();
}

Error HostStreamTy::run(unique_function<void()> Work) {
  if (Error Err = synchronize())
    return Err;
  if (!HasThread) {
    if (Error Err = startThread("backhaul-kernel", [this] { runJobs(); }))
      return Err;
    HasThread = true;
  }
  Job = std::move(Work);
  publish(NumStarted);
  return Error::success();
}

void HostStreamTy::runJobs() {
  watchThread(FaultSignal);
  auto HasJob = [this] { return NumStarted != NumFinished; };
  for (;;) {
    if (!waitUntil(HasJob, SpinTime)) {
      std::unique_lock Guard(Lock);
      Changed.wait(Guard, HasJob);
    }
    std::exchange(Job, nullptr)();
    publish(NumFinished);
  }
}

Expected<bool> HostStreamTy::hasFinished(uint64_t Count) {
  if (Error Err = Device.checkUsable())
    return Err;
  return NumFinished >= Count;
}

Error HostStreamTy::synchronize() {
  auto IsIdle = [this] { return NumStarted == NumFinished; };
  for (bool Idle = waitUntil(IsIdle, SpinTime); !Idle;) {
    if (Error Err = Device.checkUsable())
      return Err;
    std::unique_lock Guard(Lock);
    Idle = Changed.wait_for(Guard, FaultCheckPeriod, IsIdle);
  }
  return Error::success();
}

Error HostStreamTy::record(GenericEventTy &Event) {
  auto &Marker = static_cast<HostEventTy &>(Event);
  std::lock_guard Guard(Marker.Lock);
  Marker.Stream = this;
  Marker.Count = NumStarted;
  return Error::success();
}

Expected<bool> HostEventTy::isReached() {
  std::lock_guard Guard(Lock);
  return Stream ? Stream->hasFinished(Count) : true;
}

} // namespace backhaul::host
