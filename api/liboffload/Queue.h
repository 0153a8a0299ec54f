//===- Queue.h - A stream that threads share --------------------*- C++ -*-===//

#ifndef BACKHAUL_API_LIBOFFLOAD_QUEUE_H
#define BACKHAUL_API_LIBOFFLOAD_QUEUE_H

#include "api/liboffload/Device.h"

#include "llvm/ADT/DenseMap.h"

namespace backhaul::liboffload {

/// A place in a queue's work.
struct QueuePointTy {
  /// The number of submissions before it.
  uint64_t Count = 0;
  /// Null if they were known to be done.
  std::shared_ptr<GenericEventTy> Event;
};

/// Safe from any thread. Work starts when it is submitted.
class QueueTy : public std::enable_shared_from_this<QueueTy> {
public:
  using WorkTy = function_ref<Error(GenericStreamTy &)>;

  /// \p NumPending counts the submissions that are not known to be done.
  QueueTy(GenericDeviceTy &Device, StreamLoanTy Stream,
          std::atomic<uint64_t> &NumPending)
      : Device(Device), NumPending(NumPending), Stream(std::move(Stream)) {}
  ~QueueTy();

  GenericDeviceTy &getDevice() const { return Device; }

  Error submit(WorkTy Work);

  /// For a kernel that may call the host. It holds the device's gate shut until
  /// some call finds that it has ended.
  Error submitCallingKernel(WorkTy Launch);

  /// Other threads' submissions wait too.
  Error submitAndWait(WorkTy Work);

  /// The end of the work so far.
  Expected<QueuePointTy> recordEnd();

  Expected<bool> isReached(const QueuePointTy &Point);
  Error waitFor(const QueuePointTy &Point);

  /// Waits for the work so far, however much other threads add meanwhile.
  Error synchronize();

  /// Never waits, and so may be wrongly false while a thread is submitting.
  Expected<bool> isEmpty();

  // These two ask no driver.
  uint64_t getNumSubmitted() const { return NumSubmitted; }
  uint64_t getNumDone() const { return NumDone; }

  /// Without waiting, brings getNumDone() nearer to the truth.
  void probe();

private:
  using GuardTy = std::unique_lock<std::mutex>;
  using PassTy = std::unique_ptr<KernelGateTy::CallingKernelTy>;

  // These need the lock.
  Error send(WorkTy Work);
  Expected<QueuePointTy> recordEndLocked();

  // These release it.
  Expected<bool> poll(GuardTy Guard);
  void advance(GuardTy Guard, uint64_t Count);

  GenericDeviceTy &Device;
  std::atomic<uint64_t> &NumPending;

  /// Guards all below. The only waits under it are those of submitAndWait(),
  /// and of work that the stream cannot queue at once.
  std::mutex Lock;
  StreamLoanTy Stream;
  /// Whether the stream has said so since the last submission.
  bool IsStreamIdle = true;
  QueuePointTy Latest;
  QueuePointTy Probe;
  /// The latest calling kernel, which ends after all earlier ones.
  QueuePointTy PassEnd;
  PassTy Pass;

  std::atomic<uint64_t> NumSubmitted = 0;
  /// A lower bound, which may also grow without the lock.
  std::atomic<uint64_t> NumDone = 0;
};

/// What the user's event handle stands for. It may outlive the queue's handle.
struct EventTy {
  std::shared_ptr<QueueTy> Queue;
  QueuePointTy Point;
};

/// The work that a queue had at some time. Unlike a mark, it costs no driver
/// call.
struct TicketTy {
  bool isKnownDone() const {
    return Queue->getNumDone() >= Count || Queue->getDevice().hasFaulted();
  }

  /// Waits for the work, unless a kernel of its device may be waiting for the
  /// host, and so perhaps for this thread.
  void awaitIfSafe() const;

  std::shared_ptr<QueueTy> Queue;
  uint64_t Count;
};

using TicketsTy = SmallVector<TicketTy, 1>;

/// The queues that have a handle or work. Safe from any thread.
class QueueSetTy {
public:
  Expected<QueueTy *> open(GenericDeviceTy &Device);

  /// Returns false if there is no such queue. Its work goes on.
  bool close(QueueTy *Queue);

  /// A ticket for each queue that may have work.
  TicketsTy getBusy();

private:
  void dropFinished();

  /// Of all queues together.
  std::atomic<uint64_t> NumPending = 0;

  std::mutex Lock;
  llvm::SmallDenseMap<QueueTy *, std::shared_ptr<QueueTy>> Open;
  std::vector<std::shared_ptr<QueueTy>> Closed;
};

DEFINE_SIMPLE_CONVERSION_FUNCTIONS(QueueTy, ol_queue_handle_t)
DEFINE_SIMPLE_CONVERSION_FUNCTIONS(EventTy, ol_event_handle_t)

} // namespace backhaul::liboffload

#endif // BACKHAUL_API_LIBOFFLOAD_QUEUE_H
