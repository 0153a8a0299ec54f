//===- AsyncWork.h - The work of one construct ------------------*- C++ -*-===//
//
// libomptarget records an event after each upload of a mapping, for other
// threads that find the mapping present. Few are ever waited for, and recording
// one would keep the stream from combining uploads. So a construct's events
// share one mark, which reaches the driver only if a kernel follows it or
// another thread asks.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_LLVM16_ASYNCWORK_H
#define BACKHAUL_API_LLVM16_ASYNCWORK_H

#include "api/llvm16/Interface.h"
#include "common/process/Process.h"

namespace backhaul::llvm16 {

class AsyncWorkTy;

/// A point at or after the uploads that its queue had when the mark was made.
struct LazyEventTy {
  enum class StateTy : uint8_t { Open, Recorded, Reached };

  AsyncWorkTy &Queue;
  /// Changes under the queue's lock. Release order publishes Event.
  std::atomic<StateTy> State = StateTy::Open;
  EventLoanTy Event;
};

using LazyEventRefTy = std::shared_ptr<LazyEventTy>;

/// Serves one construct at a time, and is never destroyed.
class AsyncWorkTy {
public:
  /// The queue of \p Async, which gets one if it has none.
  static Expected<AsyncWorkTy &> of(int32_t Device, AsyncInfoTy &Async);

  Error copy(GenericStreamTy::CopierTy Copier, void *To, const void *From,
             size_t Size);
  Error launch(GenericKernelTy &Kernel, const LaunchGeometryTy &Geometry,
               ArrayRef<void *> Arguments);

  LazyEventRefTy getOpenEvent();

  /// Returns once \p Lazy is reached, unless work that is given to \p Async
  /// would come after it anyway. Does not depend on the mark's own thread,
  /// which may be waiting for a lock of libomptarget's that the caller holds.
  static Error await(LazyEventTy &Lazy, const AsyncInfoTy &Async);

  /// Takes the queue from \p Async if its work is done or has failed. Only with
  /// \p MustWait is that certain.
  static Error finish(AsyncInfoTy &Async, bool MustWait);

private:
  /// These need the lock.
  Error recordOpenEvent();
  Expected<bool> isDone(bool MustWait);

  /// Guards the stream and the marks against await() in other threads.
  std::mutex Lock;
  GenericDeviceTy *Device = nullptr;
  StreamLoanTy Stream;
  /// The construct's marks. Only the last can be open.
  SmallVector<LazyEventRefTy, 2> LazyEvents;

  // Only the construct's thread of the moment uses these.
  bool WasQueried = false;
  std::optional<process::ActivityTy> Activity;
  ResourcePoolTy<AsyncWorkTy>::LoanTy Self;
};

} // namespace backhaul::llvm16

#endif // BACKHAUL_API_LLVM16_ASYNCWORK_H
