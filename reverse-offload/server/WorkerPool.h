//===- WorkerPool.h - The server's threads ----------------------*- C++ -*-===//
//
// The thread that finds a request also serves it, as handing it over would cost
// more than the whole round trip. A watchdog thread wakes or starts a worker
// whenever none is left to poll, and a worker that is not needed goes back to
// sleep.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_SERVER_WORKERPOOL_H
#define BACKHAUL_REVERSE_OFFLOAD_SERVER_WORKERPOOL_H

#include "common/support/Backoff.h"
#include "reverse-offload/server/TargetTable.h"

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

namespace backhaul::reverse {

class WorkerPoolTy;

/// The state with which one thread serves requests.
class WorkerTy {
public:
  virtual ~WorkerTy() = default;

  /// Serves one request, between beginRequest() and endRequest(), if any waits.
  virtual bool poll() = 0;

protected:
  explicit WorkerTy(WorkerPoolTy &Pool) : Pool(Pool) {}

  void beginRequest();
  void endRequest();
  /// Records the running host function, for the warning if it stalls.
  void setTarget(const TargetTy &Running);

private:
  friend WorkerPoolTy;
  WorkerPoolTy &Pool;

  /// Incremented when a request begins and when it ends, so it is odd during
  /// one.
  std::atomic<uint64_t> Progress = 0;
  /// Guards Target.
  std::mutex TargetLock;
  TargetTy Target;

  // Only the watchdog uses these fields.
  uint64_t SeenProgress = 0;
  ClockTy::time_point SeenAt;
  bool HasStalled = false;
};

/// The threads that poll for requests, and their watchdog. Never destroyed,
/// since its threads never end.
class WorkerPoolTy {
public:
  using FactoryTy = unique_function<std::unique_ptr<WorkerTy>(WorkerPoolTy &)>;

  /// \p OnIdle runs when there has been no request for a while.
  WorkerPoolTy(unsigned MaxThreads, FactoryTy CreateWorker,
               unique_function<void()> OnIdle)
      : MaxThreads(MaxThreads), CreateWorker(std::move(CreateWorker)),
        OnIdle(std::move(OnIdle)) {}

  Error start();

  /// Some thread polls while there are listeners.
  void addListener();
  void removeListener() { --NumListeners; }

  /// The worker that threads outside the pool use, one thread at a time.
  WorkerTy &getGuest() { return *Guest; }

private:
  friend WorkerTy;

  [[noreturn]] void work(WorkerTy &Worker);
  bool isSpare() const {
    return NumListeners == 0 || NumAwake > NumServing + 1;
  }
  bool sleepIfSpare();
  void awaitWakeup(std::unique_lock<std::mutex> &Guard);
  Error addThread();
  void wakeOne();

  [[noreturn]] void watch();
  void sleepUntilRequest();
  void reportStall(WorkerTy &Worker);

  const unsigned MaxThreads;
  FactoryTy CreateWorker;
  unique_function<void()> OnIdle;
  WorkerTy *Guest = nullptr;

  /// Guards Workers, the counts of sleepers and wakeups, and changes of
  /// NumAwake. Never held while a request is served.
  std::mutex Lock;
  std::vector<std::unique_ptr<WorkerTy>> Workers;
  unsigned NumAsleep = 0;
  unsigned NumWakeups = 0;
  std::condition_variable Wakeup;
  std::condition_variable NapEnd;
  std::condition_variable RequestBegan;

  std::atomic<unsigned> NumListeners = 0;
  std::atomic<unsigned> NumAwake = 0;
  /// Sequentially consistent with NumServing: either the watchdog sees a new
  /// request, or that request's worker sees that the watchdog is asleep.
  std::atomic<bool> IsWatchdogAsleep = false;
  alignas(CacheLineSize) std::atomic<unsigned> NumServing = 0;
  /// Whether any poll has found nothing since the watchdog last looked.
  alignas(CacheLineSize) std::atomic<bool> WasIdle = false;
};

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_WORKERPOOL_H
