//===- Queue.h - A stream that threads share --------------------*- C++ -*-===//
//
// A liboffload queue is a stream behind a mutex. It counts its submissions, so
// that a position in its work is just a number. For example, after three
// submissions an event has Count 3. Once any thread finds that event reached,
// NumDone becomes 3, and every point or ticket with a Count of up to 3 is known
// to be done without a driver call.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_LIBOFFLOAD_QUEUE_H
#define BACKHAUL_API_LIBOFFLOAD_QUEUE_H

#include "api/liboffload/Device.h"

#include "llvm/ADT/DenseMap.h"

namespace backhaul::liboffload {

/// A position in a queue's work, which can be polled or waited for.
struct QueuePointTy {
  /// The number of submissions before this point.
  uint64_t Count = 0;
  /// Null if those submissions were already known to be done.
  std::shared_ptr<GenericEventTy> Event;
};

/// The object behind ol_queue_handle_t. Work starts as soon as it is submitted.
/// Thread-safe.
class QueueTy : public std::enable_shared_from_this<QueueTy> {
public:
  using WorkTy = function_ref<Error(GenericStreamTy &)>;

  /// \p NumPending is shared by all queues, and counts the submissions that are
  /// not known to be done.
  QueueTy(GenericDeviceTy &Device, StreamLoanTy Stream,
          std::atomic<uint64_t> &NumPending)
      : Device(Device), NumPending(NumPending), Stream(std::move(Stream)) {}
  ~QueueTy();

  GenericDeviceTy &getDevice() const { return Device; }

  Error submit(WorkTy Work);

  /// Submits a calling kernel. The device's gate counts the kernel until a
  /// later call on this queue finds that it has ended.
  Error submitCallingKernel(WorkTy Launch);

  /// Holds the queue's lock while it waits, so other threads' submissions wait
  /// too.
  Error submitAndWait(WorkTy Work);

  /// Returns the point after all work so far, and records an event there if
  /// needed.
  Expected<QueuePointTy> recordEnd();

  Expected<bool> isReached(const QueuePointTy &Point);
  Error waitFor(const QueuePointTy &Point);

  /// Waits for the work submitted so far, but not for what other threads add
  /// meanwhile.
  Error synchronize();

  /// Never blocks, so it may return false for an empty queue while another
  /// thread holds the lock.
  Expected<bool> isEmpty();

  // These two getters make no driver call.
  uint64_t getNumSubmitted() const { return NumSubmitted; }
  uint64_t getNumDone() const { return NumDone; }

  /// Polls an event without blocking, so that getNumDone() can catch up.
  void probe();

private:
  using GuardTy = std::unique_lock<std::mutex>;
  using PassTy = std::unique_ptr<KernelGateTy::CallingKernelTy>;

  // The caller of these must hold Lock.
  Error send(WorkTy Work);
  Expected<QueuePointTy> recordEndLocked();

  // These take over the guard and release Lock. advance() raises NumDone to
  // Count. If its guard holds the lock, it also drops a Pass whose kernel has
  // ended.
  Expected<bool> poll(GuardTy Guard);
  void advance(GuardTy Guard, uint64_t Count);

  GenericDeviceTy &Device;
  std::atomic<uint64_t> &NumPending;

  /// Guards the fields below. A thread blocks while holding it only in
  /// submitAndWait(), or for work that the stream cannot enqueue at once.
  std::mutex Lock;
  StreamLoanTy Stream;
  /// Whether the stream has been found idle since the last submission.
  bool IsStreamIdle = true;
  /// The most recently recorded point, which is reused until the next
  /// submission.
  QueuePointTy Latest;
  /// The point that probe() is polling.
  QueuePointTy Probe;
  /// The end of the latest calling kernel, and its registration with the gate.
  /// One is enough, since that kernel ends after all earlier ones.
  QueuePointTy PassEnd;
  PassTy Pass;

  std::atomic<uint64_t> NumSubmitted = 0;
  /// A lower bound on the finished submissions. It may also grow without the
  /// lock.
  std::atomic<uint64_t> NumDone = 0;
};

/// The object behind ol_event_handle_t. It may outlive the queue's handle.
struct EventTy {
  std::shared_ptr<QueueTy> Queue;
  QueuePointTy Point;
};

/// Identifies the work that a queue had at some moment. Unlike a QueuePointTy
/// it has no event, so creating one needs no driver call.
struct TicketTy {
  bool isKnownDone() const {
    return Queue->getNumDone() >= Count || Queue->getDevice().hasFaulted();
  }

  /// Waits for the work, unless a calling kernel is running on the device. Such
  /// a kernel may be waiting for a host function that waits for this thread.
  void awaitIfSafe() const;

  std::shared_ptr<QueueTy> Queue;
  uint64_t Count;
};

using TicketsTy = SmallVector<TicketTy, 1>;

/// Owns the queues that still have a handle or unfinished work. Thread-safe.
class QueueSetTy {
public:
  Expected<QueueTy *> open(GenericDeviceTy &Device);

  /// Invalidates the queue's handle, while its work continues. Returns false if
  /// there is no such queue.
  bool close(QueueTy *Queue);

  /// A ticket for each queue that may have work.
  TicketsTy getBusy();

private:
  void dropFinished();

  /// The submissions to all queues that are not known to be done.
  std::atomic<uint64_t> NumPending = 0;

  std::mutex Lock;
  llvm::SmallDenseMap<QueueTy *, std::shared_ptr<QueueTy>> Open;
  std::vector<std::shared_ptr<QueueTy>> Closed;
};

DEFINE_SIMPLE_CONVERSION_FUNCTIONS(QueueTy, ol_queue_handle_t)
DEFINE_SIMPLE_CONVERSION_FUNCTIONS(EventTy, ol_event_handle_t)

} // namespace backhaul::liboffload

#endif // BACKHAUL_API_LIBOFFLOAD_QUEUE_H
