//===- TaskWorkers.h - The threads that run target tasks --------*- C++ -*-===//
//
// A job either is ready to run, such as starting a task, or waits for a
// condition, such as a kernel's end. No thread blocks on a kernel: one of the
// idle threads polls all the conditions in turn. Threads are added as they are
// needed. One that finds no job spins for a moment, and then sleeps.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_LAUNCH_TASKWORKERS_H
#define BACKHAUL_API_OPENMP_LAUNCH_TASKWORKERS_H

#include "common/support/Backoff.h"
#include "common/support/Support.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace backhaul::omptarget {

/// Safe from any thread. Never destroyed, since its threads never end.
class TaskWorkersTy {
public:
  using JobTy = unique_function<void()>;
  using ConditionTy = unique_function<bool()>;

  /// Each new thread runs \p Prepare before its first job.
  explicit TaskWorkersTy(void (*Prepare)()) : Prepare(Prepare) {}

  /// Returns once there is a thread that has run Prepare. Call it before
  /// post().
  Error start();

  /// Jobs begin in the order in which they were posted.
  void post(JobTy Job);

  /// Runs \p Job once \p IsDue, which must not block, has returned true. Only a
  /// job may call this, after endJob().
  void postWhen(ConditionTy IsDue, JobTy Job);

  /// Promises that the caller's job is about to return. The caller can then
  /// take what it posts itself, which is far quicker than waking a thread.
  void endJob();

  /// Whether no job is waiting or running.
  bool isIdle();

  static bool isWorker();

private:
  /// A job that waits for data may block its thread. Limiting how many of those
  /// run leaves threads for the jobs that they may be waiting for.
  static constexpr unsigned MaxPostedRunning = 8;
  static constexpr unsigned MaxThreads = 2 * MaxPostedRunning;

  struct WatchTy {
    ConditionTy IsDue;
    JobTy Job;
  };

  [[noreturn]] void work();
  JobTy findJob();
  JobTy takePosted();
  JobTy pollWatched();
  bool sleep(DurationTy Nap, uint64_t Search);

  // These need Lock.
  bool canTakePosted() const {
    return !Posted.empty() && NumPostedRunning < MaxPostedRunning;
  }
  void beginJob();
  void ensureSearcher();
  Error addThread();

  void (*const Prepare)();
  std::atomic<bool> HasPreparedThread = false;
  /// Counts the searches for a job, so that the latest one can be told.
  std::atomic<uint64_t> NumSearches = 0;
  /// Lets a searching thread skip Lock. It is a copy of canTakePosted().
  std::atomic<bool> HasPosted = false;
  /// One thread polls at a time, as more would only contend in the driver.
  std::atomic<bool> IsPolling = false;
  /// Includes the watch that is being polled. It changes under Lock.
  std::atomic<size_t> NumWatched = 0;

  /// Guards the fields below. Never held while a job or a condition runs.
  alignas(CacheLineSize) std::mutex Lock;
  std::condition_variable Wakeup;
  std::deque<JobTy> Posted;
  std::deque<WatchTy> Watched;
  unsigned NumThreads = 0;
  unsigned NumPostedRunning = 0;
  /// Threads that are searching for a job, or have been woken to do so.
  unsigned NumSearching = 0;
  /// Threads that wait for Wakeup and have not been sent one.
  unsigned NumAsleep = 0;
  unsigned NumWakeups = 0;
  /// Those among the sleepers that will wake by themselves to poll.
  unsigned NumNapping = 0;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LAUNCH_TASKWORKERS_H
