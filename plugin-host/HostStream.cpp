//===- HostStream.cpp - A thread that runs kernels ------------------------===//

#include "plugin-host/HostStream.h"

#include "common/support/ParallelCopy.h"
#include "common/support/Threads.h"
#include "plugin-host/HostImage.h"

#include <cstring>

using namespace std::chrono_literals;

namespace backhaul::host {

/// How long to spin before sleeping, which saves back-to-back short kernels two
/// sleeps each. The spin ends before the backoff would yield, since a yield
/// among libomp's spinning threads loses a whole time slice.
static constexpr DurationTy SpinTime = 8us;
/// A signal handler cannot notify a condition variable, so sleeping threads
/// check for a fault this often.
static constexpr DurationTy FaultCheckPeriod = 100ms;

Error HostStreamTy::copy(void *To, const void *From, size_t Size) {
  if (Error Err = synchronize())
    return Err;
  parallelCopy(To, From, Size);
  return Error::success();
}

static void repeat(StringRef Pattern, void *To, size_t Size) {
  if (Pattern.size() == 1) {
    std::memset(To, Pattern.front(), Size);
    return;
  }
  std::memcpy(To, Pattern.data(), std::min(Pattern.size(), Size));
  for (size_t Done = Pattern.size(); Done < Size; Done *= 2)
    std::memcpy(advance(To, Done), To, std::min(Done, Size - Done));
}

Error HostStreamTy::fillWithPattern(void *To, StringRef Pattern, size_t Size) {
  if (Held || !isIdle())
    return run([=, Copy = Pattern.str()] { repeat(Copy, To, Size); });
  repeat(Pattern, To, Size);
  return Error::success();
}

Error HostStreamTy::launchFlat(GenericKernelTy &Kernel,
                               const LaunchGeometryTy &Geometry,
                               StringRef Parameters) {
  if (Error Err = flush())
    return Err;
  Held = {&static_cast<HostKernelTy &>(Kernel), Geometry,
          HostKernelTy::toWords(Parameters)};
  return Error::success();
}

void HostStreamTy::LaunchTy::operator()() { Kernel->run(Geometry, Arguments); }

Error HostStreamTy::flush() {
  return Held ? post(*std::exchange(Held, std::nullopt)) : Error::success();
}

Error HostStreamTy::run(unique_function<void()> Work) {
  Error Err = flush();
  return Err ? std::move(Err) : post(std::move(Work));
}

Error HostStreamTy::post(unique_function<void()> Work) {
  if (!HasThread) {
    if (Error Err = startThread("backhaul-kernel", [this] { runJobs(); }))
      return Err;
    HasThread = true;
  }
  {
    std::lock_guard Guard(Lock);
    Jobs.push_back(std::move(Work));
    ++NumStarted;
  }
  Changed.notify_all();
  return Error::success();
}

unique_function<void()> HostStreamTy::takeJob() {
  auto HasJob = [this] { return !isIdle(); };
  waitUntil(HasJob, SpinTime);
  std::unique_lock Guard(Lock);
  Changed.wait(Guard, HasJob);
  unique_function<void()> Job = std::move(Jobs.front());
  Jobs.pop_front();
  return Job;
}

void HostStreamTy::runJobs() {
  watchThread(Device.getFaultSignal());
  for (;;) {
    takeJob()();
    {
      std::lock_guard Guard(Lock);
      ++NumFinished;
    }
    Changed.notify_all();
  }
}

Expected<bool> HostStreamTy::hasFinished(uint64_t Count) {
  if (Error Err = Device.checkUsable())
    return Err;
  return NumFinished >= Count;
}

Expected<bool> HostStreamTy::query() {
  if (Error Err = flush())
    return Err;
  return hasFinished(NumStarted);
}

Error HostStreamTy::borrowThreadState() {
  if (std::exchange(HasAskedForState, true))
    return Error::success();
  Error Err = post(
      [this] { SwapThreadState = Device.getInlineHooks().LendThreadState(); });
  return Err ? std::move(Err) : awaitJobs();
}

Error HostStreamTy::runInlineIfPossible() {
  // Once the process is ending, only the exiting thread may report an error, so
  // it has to be able to return from a fault.
  if (!Held->Geometry.CPUMayRunInline || !Device.runsKernelsInline() ||
      !isIdle() || process::getPhase() != process::PhaseTy::Running ||
      process::hasDriverShutDown())
    return Error::success();
  if (!Stack)
    Stack = KernelStackTy::create();
  if (!Stack)
    return Error::success();

  OpenMPUseTy Use = Held->Kernel->getOpenMPUse();
  if (Use == OpenMPUseTy::None) {
    runInline();
    return Error::success();
  }
  if (Use == OpenMPUseTy::Teams &&
      Device.getInlineHooks().RunWithOwnState([this] { runInline(); }))
    return Error::success();
  if (Error Err = borrowThreadState())
    return Err;
  if (SwapThreadState) {
    SwapThreadState();
    runInline();
    SwapThreadState();
  }
  return Error::success();
}

void HostStreamTy::runInline() {
  LaunchTy Launch = std::move(*Held);
  Held.reset();
  IsRunningInline.store(true, std::memory_order_relaxed);
  watchThread(Device.getFaultSignal());
  Stack->call(Launch);
  forgetThread();
  IsRunningInline.store(false, std::memory_order_relaxed);
}

Error HostStreamTy::synchronize() {
  if (Error Err = Held ? runInlineIfPossible() : Error::success())
    return Err;
  Error Err = flush();
  return Err ? std::move(Err) : awaitJobs();
}

Error HostStreamTy::awaitJobs() {
  auto IsIdle = [this] { return isIdle(); };
  for (bool Idle = waitUntil(IsIdle, SpinTime); !Idle;) {
    if (Error Err = Device.checkUsable())
      return Err;
    std::unique_lock Guard(Lock);
    Idle = Changed.wait_for(Guard, FaultCheckPeriod, IsIdle);
  }
  return Error::success();
}

Error HostStreamTy::record(GenericEventTy &Event) {
  if (Error Err = flush())
    return Err;
  auto &HostEvent = static_cast<HostEventTy &>(Event);
  std::lock_guard Guard(HostEvent.Lock);
  HostEvent.Recording = {this, NumStarted};
  return Error::success();
}

// After a fault the job waits for ever, as the work behind it must not start.
Error HostStreamTy::waitFor(GenericEventTy &Event) {
  return run([Recording = static_cast<HostEventTy &>(Event).getRecording()] {
    waitUntil([&] {
      return llvm::expectedToOptional(Recording.isReached()).value_or(false);
    });
  });
}

} // namespace backhaul::host
