//===- Queue.cpp - A stream that threads share ----------------------------===//

#include "api/liboffload/Queue.h"

namespace backhaul::liboffload {

/// How long synchronize() polls the stream before it switches to an event.
/// Polling the stream is cheaper than recording an event, but only an event can
/// be waited for without the queue's lock.
static constexpr DurationTy StreamPollTime = std::chrono::microseconds(100);

QueueTy::~QueueTy() {
  if (!llvm::expectedToOptional(isEmpty()).value_or(false))
    (void)Stream.release();
}

Error QueueTy::send(WorkTy Work) {
  ++NumPending;
  NumSubmitted.store(NumSubmitted + 1, std::memory_order_release);
  IsStreamIdle = false;
  if (Error Err = Work(*Stream))
    return Err;
  return Stream->flush();
}

Error QueueTy::submit(WorkTy Work) {
  std::lock_guard Guard(Lock);
  return send(Work);
}

Error QueueTy::submitCallingKernel(WorkTy Launch) {
  // Constructing or destroying a CallingKernelTy may block, so Other is
  // declared before the guard and both happen outside the lock.
  QueuePointTy End;
  PassTy Other =
      std::make_unique<KernelGateTy::CallingKernelTy>(Device.getGate());
  std::lock_guard Guard(Lock);
  if (Error Err = send(Launch))
    return Err;
  if (Error Err = recordEndLocked().moveInto(End))
    return Err;
  if (End.Event)
    Other->setEndEvent(*End.Event);
  std::swap(Pass, Other);
  std::swap(PassEnd, End);
  return Error::success();
}

Error QueueTy::submitAndWait(WorkTy Work) {
  GuardTy Guard(Lock);
  if (Error Err = send(Work))
    return Err;
  if (Error Err = Stream->synchronize())
    return Err;
  IsStreamIdle = true;
  advance(std::move(Guard), NumSubmitted);
  return Error::success();
}

Expected<QueuePointTy> QueueTy::recordEndLocked() {
  if (NumDone == NumSubmitted)
    return QueuePointTy{NumSubmitted, nullptr};
  if (Latest.Count == NumSubmitted)
    return Latest;
  Expected<EventLoanTy> Event = Device.acquireEvent();
  if (!Event)
    return Event.takeError();
  if (Error Err = Stream->record(**Event))
    return Err;
  return Latest = {NumSubmitted, std::move(*Event)};
}

Expected<QueuePointTy> QueueTy::recordEnd() {
  std::lock_guard Guard(Lock);
  return recordEndLocked();
}

void QueueTy::advance(GuardTy Guard, uint64_t Count) {
  for (uint64_t Known = NumDone; Known < Count;)
    if (NumDone.compare_exchange_weak(Known, Count))
      NumPending -= Count - std::exchange(Known, Count);
  if (!Guard || !Pass || PassEnd.Count > NumDone)
    return;
  QueuePointTy End = std::exchange(PassEnd, {});
  PassTy Ended = std::move(Pass);
  Guard.unlock();
}

Expected<bool> QueueTy::isReached(const QueuePointTy &Point) {
  if (NumDone >= Point.Count)
    return true;
  Expected<bool> IsReached = Point.Event->isReached();
  // Do not wait for the lock: its holder is submitting more work, or is polling
  // the queue itself.
  if (IsReached && *IsReached)
    advance(GuardTy(Lock, std::try_to_lock), Point.Count);
  return IsReached;
}

Error QueueTy::waitFor(const QueuePointTy &Point) {
  if (Error Err = pollUntilDone([&] { return isReached(Point); }))
    return Err;
  return Point.Event ? Point.Event->printOutput() : Error::success();
}

Expected<bool> QueueTy::poll(GuardTy Guard) {
  if (Device.hasFaulted())
    return Device.checkUsable();
  if (!IsStreamIdle)
    if (Error Err = Stream->query().moveInto(IsStreamIdle))
      return Err;
  if (!IsStreamIdle)
    return false;
  advance(std::move(Guard), NumSubmitted);
  return true;
}

Expected<bool> QueueTy::isEmpty() {
  if (GuardTy Guard{Lock, std::try_to_lock})
    return poll(std::move(Guard));
  return NumDone == NumSubmitted;
}

Error QueueTy::synchronize() {
  uint64_t Count = NumSubmitted;
  for (BackoffTy Backoff;
       NumSubmitted == Count && Backoff.elapsed() < StreamPollTime;
       Backoff.pause())
    if (Expected<bool> IsIdle = poll(GuardTy(Lock)); !IsIdle || *IsIdle)
      return IsIdle.takeError();

  Expected<QueuePointTy> End = recordEnd();
  if (!End)
    return End.takeError();
  if (Error Err = waitFor(*End))
    return Err;
  // Query the stream once more: it ends its own loans when it finds itself
  // idle.
  return isEmpty().takeError();
}

// Keeps polling one point until it is reached. On a queue that is always busy,
// the newest point might never be found reached.
void QueueTy::probe() {
  GuardTy Guard(Lock, std::try_to_lock);
  if (!Guard || (Probe.Count <= NumDone &&
                 llvm::errorToBool(recordEndLocked().moveInto(Probe))))
    return;
  QueuePointTy Point = Probe;
  Guard.unlock();
  llvm::consumeError(isReached(Point).takeError());
}

void TicketTy::awaitIfSafe() const {
  if (isKnownDone() ||
      !Queue->getDevice().getGate().acquireQuiet(DurationTy::zero()))
    return;
  llvm::consumeError(Queue->synchronize());
}

Expected<QueueTy *> QueueSetTy::open(GenericDeviceTy &Device) {
  dropFinished();
  Expected<StreamLoanTy> Stream = Device.acquireStream();
  if (!Stream)
    return Stream.takeError();
  auto Queue =
      std::make_shared<QueueTy>(Device, std::move(*Stream), NumPending);
  std::lock_guard Guard(Lock);
  Open[Queue.get()] = Queue;
  return Queue.get();
}

bool QueueSetTy::close(QueueTy *Queue) {
  {
    std::lock_guard Guard(Lock);
    auto Found = Open.find(Queue);
    if (Found == Open.end())
      return false;
    Closed.push_back(std::move(Found->second));
    Open.erase(Found);
  }
  dropFinished();
  return true;
}

void QueueSetTy::dropFinished() {
  std::unique_lock Guard(Lock);
  SmallVector<std::shared_ptr<QueueTy>> Finished(Closed.begin(), Closed.end());
  Guard.unlock();
  llvm::erase_if(Finished, [](const std::shared_ptr<QueueTy> &Queue) {
    return !llvm::expectedToOptional(Queue->isEmpty()).value_or(true);
  });
  std::lock_guard Again(Lock);
  for (const std::shared_ptr<QueueTy> &Queue : Finished)
    llvm::erase(Closed, Queue);
}

TicketsTy QueueSetTy::getBusy() {
  TicketsTy Tickets;
  if (NumPending == 0)
    return Tickets;
  std::lock_guard Guard(Lock);
  auto Add = [&](const std::shared_ptr<QueueTy> &Queue) {
    if (uint64_t Count = Queue->getNumSubmitted(); Queue->getNumDone() < Count)
      Tickets.push_back({Queue, Count});
  };
  llvm::for_each(llvm::make_second_range(Open), Add);
  llvm::for_each(Closed, Add);
  return Tickets;
}

} // namespace backhaul::liboffload
