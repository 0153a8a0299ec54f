//===- TaskWorkers.cpp - The threads that run target tasks ----------------===//

#include "api/openmp/launch/TaskWorkers.h"

#include "common/support/Threads.h"

namespace backhaul::omptarget {

namespace {
enum class WorkerStateTy : uint8_t {
  NoWorker,
  Searching,
  RunningPosted,
  RunningWatched
};
} // namespace

static thread_local WorkerStateTy WorkerState = WorkerStateTy::NoWorker;

bool TaskWorkersTy::isWorker() {
  return WorkerState != WorkerStateTy::NoWorker;
}

Error TaskWorkersTy::addThread() {
  if (Error Err = startThread("backhaul-task", [this] { work(); }))
    return Err;
  ++NumThreads;
  ++NumSearching;
  return Error::success();
}

Error TaskWorkersTy::start() {
  if (HasPreparedThread)
    return Error::success();
  if (std::lock_guard Guard(Lock); NumThreads == 0)
    if (Error Err = addThread())
      return Err;
  waitUntil([this] { return HasPreparedThread.load(); });
  return Error::success();
}

void TaskWorkersTy::ensureSearcher() {
  if (NumSearching > 0)
    return;
  if (NumAsleep > 0) {
    --NumAsleep;
    ++NumWakeups;
    ++NumSearching;
    Wakeup.notify_one();
  } else if (NumThreads < MaxThreads) {
    // If no thread can be started, jobs just wait for an existing one.
    llvm::consumeError(addThread());
  }
}

void TaskWorkersTy::post(JobTy Job) {
  std::lock_guard Guard(Lock);
  Posted.push_back(std::move(Job));
  HasPosted = canTakePosted();
  if (canTakePosted())
    ensureSearcher();
}

void TaskWorkersTy::postWhen(ConditionTy IsDue, JobTy Job) {
  std::lock_guard Guard(Lock);
  Watched.push_back({std::move(IsDue), std::move(Job)});
  ++NumWatched;
}

void TaskWorkersTy::beginJob() {
  --NumSearching;
  HasPosted = canTakePosted();
  if (canTakePosted() || (NumWatched > 0 && NumNapping == 0))
    ensureSearcher();
}

void TaskWorkersTy::endJob() {
  WorkerStateTy Ended = std::exchange(WorkerState, WorkerStateTy::Searching);
  if (Ended == WorkerStateTy::Searching)
    return;
  std::lock_guard Guard(Lock);
  ++NumSearching;
  NumPostedRunning -= Ended == WorkerStateTy::RunningPosted;
  HasPosted = canTakePosted();
}

bool TaskWorkersTy::isIdle() {
  std::lock_guard Guard(Lock);
  return Posted.empty() && NumWatched == 0 &&
         NumSearching + NumAsleep == NumThreads;
}

TaskWorkersTy::JobTy TaskWorkersTy::takePosted() {
  if (!HasPosted.load(std::memory_order_relaxed))
    return nullptr;
  std::lock_guard Guard(Lock);
  if (!canTakePosted())
    return nullptr;
  JobTy Job = std::move(Posted.front());
  Posted.pop_front();
  ++NumPostedRunning;
  WorkerState = WorkerStateTy::RunningPosted;
  beginJob();
  return Job;
}

TaskWorkersTy::JobTy TaskWorkersTy::pollWatched() {
  if (NumWatched == 0 || IsPolling || IsPolling.exchange(true))
    return nullptr;
  JobTy Job;
  std::unique_lock Guard(Lock);
  for (size_t Left = Watched.size(); Left > 0 && !Job; --Left) {
    WatchTy Watch = std::move(Watched.front());
    Watched.pop_front();
    Guard.unlock();
    bool IsDue = Watch.IsDue();
    Guard.lock();
    if (IsDue)
      Job = std::move(Watch.Job);
    else
      Watched.push_back(std::move(Watch));
    if (canTakePosted())
      break;
  }
  IsPolling = false;
  if (Job) {
    --NumWatched;
    WorkerState = WorkerStateTy::RunningWatched;
    beginJob();
  }
  return Job;
}

/// Sleeps, and returns whether another thread has woken this one. While there
/// are conditions to poll, the last active thread sleeps only for \p Nap. So
/// does the thread whose search began last, since its naps are the shortest.
bool TaskWorkersTy::sleep(DurationTy Nap, uint64_t Search) {
  std::unique_lock Guard(Lock);
  if (canTakePosted())
    return false;
  --NumSearching;
  ++NumAsleep;
  auto IsWoken = [this] { return NumWakeups > 0; };
  if (NumWatched > 0 &&
      (Search == NumSearches || NumSearching + NumNapping == 0)) {
    ++NumNapping;
    Wakeup.wait_for(Guard, Nap, IsWoken);
    --NumNapping;
  } else {
    Wakeup.wait(Guard, IsWoken);
  }
  if (IsWoken()) {
    --NumWakeups;
    return true;
  }
  --NumAsleep;
  ++NumSearching;
  return false;
}

/// Returns null if the thread was woken, so that it searches again with a fresh
/// backoff.
TaskWorkersTy::JobTy TaskWorkersTy::findJob() {
  uint64_t Search = ++NumSearches;
  for (BackoffTy Backoff;;) {
    if (JobTy Job = takePosted())
      return Job;
    if (JobTy Job = pollWatched())
      return Job;
    if (std::optional<DurationTy> Nap = Backoff.spin();
        Nap && sleep(*Nap, Search))
      return nullptr;
  }
}

void TaskWorkersTy::work() {
  WorkerState = WorkerStateTy::Searching;
  Prepare();
  HasPreparedThread = true;
  for (;;) {
    if (JobTy Job = findJob())
      Job();
    endJob();
  }
}

} // namespace backhaul::omptarget
