//===- AsyncWork.h - The work of one construct ------------------*- C++ -*-===//
//
// libomptarget records an event after each upload of a mapping, for other
// threads that find the mapping present. Few of these events are ever waited
// for, and recording each would keep the stream from batching uploads. So
// consecutive events of a construct share one LazyEventTy, which is recorded in
// the driver only if a kernel follows it or another thread waits for it.
//
// For example, `target map(to: a, b, c)` makes three uploads and asks for three
// events. All three refer to one LazyEventTy, so the driver records a single
// event, just before the kernel. `target enter data map(to: a, b, c)` records
// none at all, unless another thread waits for one before the construct ends.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_LLVM16_ASYNCWORK_H
#define BACKHAUL_API_LLVM16_ASYNCWORK_H

#include "api/llvm16/Interface.h"
#include "common/process/Process.h"

namespace backhaul::llvm16 {

class AsyncWorkTy;

/// An event that is recorded in the driver only on demand. It lies at or after
/// all the uploads that its queue had when getOpenEvent() last returned it.
struct LazyEventTy {
  /// Open: not yet recorded in the driver. Recorded: Event is valid. Reached:
  /// the construct's work has finished or failed.
  enum class StateTy : uint8_t { Open, Recorded, Reached };

  AsyncWorkTy &Queue;
  /// Written under the queue's lock. The release store of Recorded publishes
  /// Event.
  std::atomic<StateTy> State = StateTy::Open;
  EventLoanTy Event;
};

using LazyEventRefTy = std::shared_ptr<LazyEventTy>;

/// The queue behind AsyncInfoTy::Queue: a borrowed stream and its lazy events.
/// It serves one construct at a time. Queues are pooled and never destroyed, so
/// a LazyEventTy's reference to one stays valid.
class AsyncWorkTy {
public:
  /// Returns the queue of \p Async, after giving it one if it has none.
  static Expected<AsyncWorkTy &> of(int32_t Device, AsyncInfoTy &Async);

  Error copy(GenericStreamTy::CopierTy Copier, void *To, const void *From,
             size_t Size);
  Error launch(GenericKernelTy &Kernel, const LaunchGeometryTy &Geometry,
               ArrayRef<void *> Arguments);

  /// Returns an event that follows the work so far, without a driver call.
  LazyEventRefTy getOpenEvent();

  /// Waits until \p Lazy is reached, unless it belongs to the queue of
  /// \p Async, whose later work follows it anyway. This never depends on the
  /// thread that created the event, which may be waiting for a libomptarget
  /// lock that the caller holds.
  static Error await(LazyEventTy &Lazy, const AsyncInfoTy &Async);

  /// Detaches the queue from \p Async if its work is done or has failed. With
  /// \p MustWait, first waits until that is the case.
  static Error finish(AsyncInfoTy &Async, bool MustWait);

private:
  /// The caller of these must hold Lock.
  Error recordOpenEvent();
  Expected<bool> isDone(bool MustWait);

  /// Guards the stream and the lazy events against await() in other threads.
  std::mutex Lock;
  GenericDeviceTy *Device = nullptr;
  StreamLoanTy Stream;
  /// The construct's lazy events. Only the last can be open.
  SmallVector<LazyEventRefTy, 2> LazyEvents;

  // Only the thread that is currently running the construct uses these fields.
  bool WasQueried = false;
  std::optional<process::ActivityTy> Activity;
  ResourcePoolTy<AsyncWorkTy>::LoanTy Self;
};

} // namespace backhaul::llvm16

#endif // BACKHAUL_API_LLVM16_ASYNCWORK_H
