//===- TaskWorkers.h - The threads that run target tasks --------*- C++ -*-===//
//
// A job either is ready to run, such as starting a task, or waits for a
// condition, such as a kernel's end. Waiting for a condition blocks no thread:
// one of the idle threads polls all the conditions in rotation. Threads are
// added as they are needed. A thread that finds no job spins briefly, and then
// sleeps.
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

/// The pool of worker threads. Thread-safe, and never destroyed, since its
/// threads never end.
class TaskWorkersTy {
public:
  using JobTy = unique_function<void()>;
  using ConditionTy = unique_function<bool()>;

  /// Each new thread runs \p Prepare before its first job.
  explicit TaskWorkersTy(void (*Prepare)()) : Prepare(Prepare) {}

  /// Starts the first thread, and waits until it has run Prepare. Call this
  /// before post().
  Error start();

  /// Jobs begin in the order in which they were posted.
  void post(JobTy Job);

  /// Runs \p Job once \p IsDue, which must not block, has returned true. Only a
  /// job may call this, after endJob().
  void postWhen(ConditionTy IsDue, JobTy Job);

  /// Declares that the calling worker's job is about to return. The worker then
  /// counts as searching, and takes the next job that it posts itself, which is
  /// far quicker than waking another thread.
  void endJob();

  /// Whether no job is waiting or running.
  bool isIdle();

  /// Whether the calling thread is a worker.
  static bool isWorker();

private:
  /// A posted job that waits for data may block its thread. Limiting how many
  /// posted jobs run leaves threads for the jobs from postWhen(), which the
  /// blocked ones may be waiting for.
  static constexpr unsigned MaxPostedRunning = 8;
  static constexpr unsigned MaxThreads = 2 * MaxPostedRunning;

  /// A job from postWhen(), and its condition.
  struct WatchTy {
    ConditionTy IsDue;
    JobTy Job;
  };

  [[noreturn]] void work();
  JobTy findJob();
  JobTy takePosted();
  JobTy pollWatched();
  bool sleep(DurationTy Nap, uint64_t Search);

  // The caller of these must hold Lock.
  bool canTakePosted() const {
    return !Posted.empty() && NumPostedRunning < MaxPostedRunning;
  }
  void beginJob();
  void ensureSearcher();
  Error addThread();

  void (*const Prepare)();
  std::atomic<bool> HasPreparedThread = false;
  /// Numbers the calls of findJob(), so that a thread can tell whether its
  /// search is the latest.
  std::atomic<uint64_t> NumSearches = 0;
  /// A copy of canTakePosted(), which a searching thread can read without Lock.
  std::atomic<bool> HasPosted = false;
  /// One thread polls at a time, as more would only contend in the driver.
  std::atomic<bool> IsPolling = false;
  /// The size of Watched, plus the entry that is being polled. It changes under
  /// Lock.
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
  /// Wake-ups that have been sent, and that no sleeper has consumed yet.
  unsigned NumWakeups = 0;
  /// The sleeping threads that have a timeout, and will wake by themselves to
  /// poll.
  unsigned NumNapping = 0;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LAUNCH_TASKWORKERS_H
