//===- WorkerPool.cpp - The server's threads ------------------------------===//

#include "reverse-offload/server/WorkerPool.h"

#include "common/support/Settings.h"
#include "common/support/Threads.h"
#include "common/support/Trace.h"

#include <thread>

using namespace std::chrono_literals;

namespace backhaul::reverse {

/// How long a spare thread goes on polling, in case it is needed again.
static constexpr DurationTy LingerTime = 200us;
/// The longest sleep between polls, and so the most that the first call after
/// an idle period has to wait.
static constexpr DurationTy MaxNap = 400us;
/// The watchdog's period while no worker is free to poll, and at other times.
static constexpr DurationTy UrgentPeriod = 50us;
static constexpr DurationTy RelaxedPeriod = 500us;
static constexpr unsigned QuietPeriodsBeforeSleep = 20;
/// The most workers that run at once. Blocked workers do not count.
static constexpr unsigned MaxRunningThreads = 8;

void WorkerTy::beginRequest() {
  Progress.store(Progress.load(std::memory_order_relaxed) + 1,
                 std::memory_order_relaxed);
  ++Pool.NumServing;
  if (Pool.IsWatchdogAsleep) {
    std::lock_guard Guard(Pool.Lock);
    Pool.IsWatchdogAsleep = false;
    Pool.RequestBegan.notify_one();
  }
}

void WorkerTy::setTarget(const TargetTy &Running) {
  std::lock_guard Guard(TargetLock);
  Target = Running;
}

void WorkerTy::endRequest() {
  --Pool.NumServing;
  Progress.store(Progress.load(std::memory_order_relaxed) + 1,
                 std::memory_order_relaxed);
}

Error WorkerPoolTy::start() {
  std::lock_guard Guard(Lock);
  Guest = Workers.emplace_back(CreateWorker(*this)).get();
  if (Error Err = MaxThreads ? addThread() : Error::success())
    return Err;
  return startThread("backhaul-watch", [this] { watch(); });
}

Error WorkerPoolTy::addThread() {
  std::unique_ptr<WorkerTy> Worker = CreateWorker(*this);
  if (Error Err = startThread("backhaul-server", [this, Worker = Worker.get()] {
        {
          std::unique_lock Guard(Lock);
          awaitWakeup(Guard);
        }
        work(*Worker);
      }))
    return Err;
  Workers.push_back(std::move(Worker));
  ++NumAsleep;
  return Error::success();
}

void WorkerPoolTy::wakeOne() {
  // If no thread can be started, requests wait for an existing worker.
  if (NumAsleep == 0 && Workers.size() - 1 < MaxThreads)
    llvm::consumeError(addThread());
  if (NumAsleep == 0)
    return;
  --NumAsleep;
  ++NumAwake;
  ++NumWakeups;
  Wakeup.notify_one();
}

void WorkerPoolTy::awaitWakeup(std::unique_lock<std::mutex> &Guard) {
  Wakeup.wait(Guard, [this] { return NumWakeups > 0; });
  --NumWakeups;
}

void WorkerPoolTy::addListener() {
  std::lock_guard Guard(Lock);
  ++NumListeners;
  if (NumAwake == 0)
    wakeOne();
  else
    NapEnd.notify_all();
}

bool WorkerPoolTy::sleepIfSpare() {
  if (!isSpare())
    return false;

  std::unique_lock Guard(Lock);
  if (!isSpare())
    return false;
  --NumAwake;
  ++NumAsleep;
  awaitWakeup(Guard);
  return true;
}

void WorkerPoolTy::work(WorkerTy &Worker) {
  for (BackoffTy Backoff;;) {
    if (Worker.poll()) {
      Backoff = {};
      continue;
    }
    if (!WasIdle.load(std::memory_order_relaxed))
      WasIdle.store(true, std::memory_order_relaxed);

    std::optional<DurationTy> Nap = Backoff.spin();
    if (Backoff.elapsed() > LingerTime && sleepIfSpare()) {
      Backoff = {};
    } else if (Nap) {
      std::unique_lock Guard(Lock);
      if (NapEnd.wait_for(Guard, std::min(*Nap, MaxNap)) ==
          std::cv_status::no_timeout)
        Backoff = {};
    }
  }
}

void WorkerPoolTy::sleepUntilRequest() {
  std::unique_lock Guard(Lock);
  IsWatchdogAsleep = true;
  if (NumServing == 0)
    RequestBegan.wait(Guard, [this] { return !IsWatchdogAsleep; });
  IsWatchdogAsleep = false;
}

void WorkerPoolTy::reportStall(WorkerTy &Worker) {
  std::lock_guard Guard(Worker.TargetLock);
  // The C library never waits for the GPU, but may wait long for input.
  if (Worker.Target.Region || Worker.Target.Function)
    trace::printWarning(formatText(
        "{0} has kept its kernel waiting for {1} s. If it waits for the GPU, "
        "as cudaFree, cudaDeviceSynchronize and loading a module do, it will "
        "never return; move that call out of it. If it is just slow, raise "
        "BACKHAUL_REVERSE_STALL_SECONDS",
        Worker.Target.describe(), settings().ReverseStallSeconds));
}

void WorkerPoolTy::watch() {
  const unsigned MaxRunning =
      std::clamp(getNumProcessCPUs() / 2, 1U, MaxRunningThreads);
  const std::chrono::seconds StallTime(settings().ReverseStallSeconds);
  ClockTy::time_point NextReport;
  for (unsigned QuietPeriods = QuietPeriodsBeforeSleep;;) {
    if (QuietPeriods == QuietPeriodsBeforeSleep) {
      OnIdle();
      sleepUntilRequest();
      QuietPeriods = 0;
    }
    bool CanGrow = NumAwake < MaxThreads;
    std::this_thread::sleep_for(
        CanGrow && NumServing >= NumAwake ? UrgentPeriod : RelaxedPeriod);
    ClockTy::time_point Now = ClockTy::now();
    WorkerTy *Stalled = nullptr;
    {
      std::lock_guard Guard(Lock);
      unsigned NumBlocked = 0;
      ++QuietPeriods;
      for (const std::unique_ptr<WorkerTy> &Worker : Workers) {
        uint64_t Progress = Worker->Progress.load(std::memory_order_relaxed);
        if (std::exchange(Worker->SeenProgress, Progress) != Progress) {
          Worker->SeenAt = Now;
          Worker->HasStalled = false;
          QuietPeriods = 0;
        } else if (Progress % 2) {
          ++NumBlocked;
          QuietPeriods = 0;
          if (StallTime.count() && Now - Worker->SeenAt > StallTime &&
              !std::exchange(Worker->HasStalled, true))
            Stalled = Worker.get();
        }
      }
      if (!WasIdle.exchange(false) && NumServing >= NumAwake &&
          QuietPeriods == 0 && NumAwake < NumBlocked + MaxRunning)
        wakeOne();
    }
    // Hundreds of warps tend to stall together, so limit the rate of warnings.
    if (Stalled && Now >= NextReport) {
      reportStall(*Stalled);
      NextReport = Now + StallTime;
    }
  }
}

} // namespace backhaul::reverse
