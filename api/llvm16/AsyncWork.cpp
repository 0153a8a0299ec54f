//===- AsyncWork.cpp - The work of one construct --------------------------===//

#include "api/llvm16/AsyncWork.h"

namespace backhaul::llvm16 {

using StateTy = LazyEventTy::StateTy;

/// The number of queues that constructs currently hold.
static std::atomic<unsigned> NumBusyQueues = 0;

/// How long the first query of a nowait construct polls, if no other construct
/// is running. An unfinished construct goes back through libomp's task queues,
/// which takes longer than short work does.
static constexpr DurationTy FirstQueryPatience = std::chrono::microseconds(30);

Expected<AsyncWorkTy &> AsyncWorkTy::of(int32_t Device, AsyncInfoTy &Async) {
  if (Async.Queue)
    return *static_cast<AsyncWorkTy *>(Async.Queue);
  process::ActivityTy Activity;
  if (Activity.findObstacle() == process::ObstacleTy::Forked)
    return makeError("a device cannot be used " BACKHAUL_AFTER_FORK);
  GenericDeviceTy &Generic = getDevice(Device);
  Expected<StreamLoanTy> Stream = Generic.acquireStream();
  if (!Stream)
    return Stream.takeError();

  auto Loan = llvm::cantFail(immortal<ResourcePoolTy<AsyncWorkTy>>().acquire(
      [] { return std::make_unique<AsyncWorkTy>(); }));
  AsyncWorkTy &Queue = *Loan;
  Queue.Self = std::move(Loan);
  Queue.Activity.emplace(std::move(Activity));
  Queue.WasQueried = false;
  ++NumBusyQueues;
  // No lock is needed: other threads read these fields only through an open
  // event, and there is none yet.
  Queue.Device = &Generic;
  Queue.Stream = std::move(*Stream);
  Async.Queue = &Queue;
  return Queue;
}

Error AsyncWorkTy::copy(GenericStreamTy::CopierTy Copier, void *To,
                        const void *From, size_t Size) {
  std::lock_guard Guard(Lock);
  return ((*Stream).*Copier)(To, From, Size);
}

Error AsyncWorkTy::launch(GenericKernelTy &Kernel,
                          const LaunchGeometryTy &Geometry,
                          ArrayRef<void *> Arguments) {
  std::lock_guard Guard(Lock);
  // Record the event before the kernel, so that a thread which needs the
  // uploads does not have to wait for the kernel too.
  if (Error Err = recordOpenEvent())
    return Err;
  return Stream->launch(Kernel, Geometry, Arguments);
}

LazyEventRefTy AsyncWorkTy::getOpenEvent() {
  std::lock_guard Guard(Lock);
  if (LazyEvents.empty() || LazyEvents.back()->State != StateTy::Open)
    LazyEvents.push_back(std::make_shared<LazyEventTy>(*this));
  return LazyEvents.back();
}

Error AsyncWorkTy::recordOpenEvent() {
  if (LazyEvents.empty() || LazyEvents.back()->State != StateTy::Open)
    return Error::success();
  LazyEventTy &Lazy = *LazyEvents.back();
  if (Error Err = Device->acquireEvent().moveInto(Lazy.Event))
    return Err;
  if (Error Err = Stream->record(*Lazy.Event))
    return Err;
  Lazy.State.store(StateTy::Recorded, std::memory_order_release);
  return Error::success();
}

Error AsyncWorkTy::await(LazyEventTy &Lazy, const AsyncInfoTy &Async) {
  if (Async.Queue == &Lazy.Queue)
    return Error::success();
  return pollUntilDone([&]() -> Expected<bool> {
    StateTy State = Lazy.State.load(std::memory_order_acquire);
    if (State != StateTy::Open)
      return State == StateTy::Reached ? true : Lazy.Event->isReached();
    // Only try the lock. Its owner may hold it for as long as a kernel runs,
    // but in that case has already recorded the event, which the next poll
    // sees.
    std::unique_lock Guard(Lazy.Queue.Lock, std::try_to_lock);
    if (Guard && Lazy.State == StateTy::Open)
      if (Error Err = Lazy.Queue.recordOpenEvent())
        return Err;
    return false;
  });
}

Expected<bool> AsyncWorkTy::isDone(bool MustWait) {
  if (MustWait) {
    if (Error Err = Stream->synchronize())
      return Err;
    return true;
  }
  const bool IsPatient = !std::exchange(WasQueried, true) && NumBusyQueues == 1;
  for (BackoffTy Backoff;; Backoff.pause()) {
    Expected<bool> IsDone = Stream->query();
    if (!IsDone || *IsDone || !IsPatient ||
        Backoff.elapsed() > FirstQueryPatience)
      return IsDone;
  }
}

Error AsyncWorkTy::finish(AsyncInfoTy &Async, bool MustWait) {
  if (!Async.Queue)
    return Error::success();
  AsyncWorkTy &Queue = *static_cast<AsyncWorkTy *>(Async.Queue);
  // Declared before the guard, so that the queue returns to its pool only after
  // the lock is released.
  ResourcePoolTy<AsyncWorkTy>::LoanTy Loan;
  std::lock_guard Guard(Queue.Lock);
  Expected<bool> IsDone = Queue.isDone(MustWait);
  if (IsDone && !*IsDone)
    return Error::success();

  // Release the waiters even after a failure. They will get the device's error
  // from their own work.
  for (const LazyEventRefTy &Lazy : Queue.LazyEvents)
    Lazy->State.store(StateTy::Reached, std::memory_order_release);
  Queue.LazyEvents.clear();
  if (!IsDone)
    endFailedLoan(std::move(Queue.Stream));
  Queue.Stream = nullptr;
  --NumBusyQueues;
  Queue.Activity.reset();
  Loan = std::move(Queue.Self);
  Async.Queue = nullptr;
  return IsDone.takeError();
}

} // namespace backhaul::llvm16
