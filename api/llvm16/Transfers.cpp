//===- Transfers.cpp - Copies, events and waiting -------------------------===//

#include "api/llvm16/AsyncWork.h"

namespace backhaul::llvm16 {

static StatusTy copyLater(GenericStreamTy::CopierTy Copier, int32_t Device,
                          void *To, const void *From, int64_t Size,
                          AsyncInfoTy &Async) {
  Expected<AsyncWorkTy &> Queue = AsyncWorkTy::of(Device, Async);
  return report(Queue ? Queue->copy(Copier, To, From, Size)
                      : Queue.takeError());
}

static StatusTy copyNow(GenericStreamTy::CopierTy Copier, int32_t Device,
                        void *To, const void *From, int64_t Size) {
  return report(getDevice(Device).runOnStream([&](GenericStreamTy &Stream) {
    return (Stream.*Copier)(To, From, Size);
  }));
}

BACKHAUL_EXPORT int32_t __tgt_rtl_data_submit_async(int32_t Device, void *To,
                                                    const void *From,
                                                    int64_t Size,
                                                    AsyncInfoTy *Async) {
  return copyLater(&GenericStreamTy::upload, Device, To, From, Size, *Async);
}

BACKHAUL_EXPORT int32_t __tgt_rtl_data_retrieve_async(int32_t Device, void *To,
                                                      const void *From,
                                                      int64_t Size,
                                                      AsyncInfoTy *Async) {
  return copyLater(&GenericStreamTy::download, Device, To, From, Size, *Async);
}

BACKHAUL_EXPORT int32_t __tgt_rtl_data_exchange_async(int32_t FromDevice,
                                                      const void *From,
                                                      int32_t ToDevice,
                                                      void *To, int64_t Size,
                                                      AsyncInfoTy *Async) {
  getDevice(FromDevice).connectPeer(getDevice(ToDevice));
  return copyLater(&GenericStreamTy::copy, FromDevice, To, From, Size, *Async);
}

BACKHAUL_EXPORT int32_t __tgt_rtl_is_data_exchangable(int32_t, int32_t) {
  return true;
}

// libomptarget uses the asynchronous copies above only if these three
// synchronous ones exist too.

BACKHAUL_EXPORT int32_t __tgt_rtl_data_submit(int32_t Device, void *To,
                                              const void *From, int64_t Size) {
  return copyNow(&GenericStreamTy::upload, Device, To, From, Size);
}

BACKHAUL_EXPORT int32_t __tgt_rtl_data_retrieve(int32_t Device, void *To,
                                                const void *From,
                                                int64_t Size) {
  return copyNow(&GenericStreamTy::download, Device, To, From, Size);
}

BACKHAUL_EXPORT int32_t __tgt_rtl_data_exchange(int32_t FromDevice,
                                                const void *From,
                                                int32_t /*ToDevice*/, void *To,
                                                int64_t Size) {
  return copyNow(&GenericStreamTy::copy, FromDevice, To, From, Size);
}

BACKHAUL_EXPORT int32_t __tgt_rtl_synchronize(int32_t, AsyncInfoTy *Async) {
  return report(AsyncWorkTy::finish(*Async, /*MustWait=*/true));
}

BACKHAUL_EXPORT int32_t __tgt_rtl_query_async(int32_t, AsyncInfoTy *Async) {
  return report(AsyncWorkTy::finish(*Async, /*MustWait=*/false));
}

// Each event belongs to a mapping. libomptarget holds that mapping's lock
// during the calls below, so the handle needs no lock of its own.

BACKHAUL_EXPORT int32_t __tgt_rtl_create_event(int32_t,
                                               LazyEventRefTy **Event) {
  *Event = new LazyEventRefTy;
  return Success;
}

BACKHAUL_EXPORT int32_t __tgt_rtl_destroy_event(int32_t,
                                                LazyEventRefTy *Event) {
  delete Event;
  return Success;
}

BACKHAUL_EXPORT int32_t __tgt_rtl_record_event(int32_t Device,
                                               LazyEventRefTy *Event,
                                               AsyncInfoTy *Async) {
  Expected<AsyncWorkTy &> Queue = AsyncWorkTy::of(Device, *Async);
  if (Queue)
    *Event = Queue->getOpenEvent();
  return report(Queue.takeError());
}

BACKHAUL_EXPORT int32_t __tgt_rtl_wait_event(int32_t, LazyEventRefTy *Event,
                                             AsyncInfoTy *Async) {
  return *Event ? report(AsyncWorkTy::await(**Event, *Async)) : Success;
}

} // namespace backhaul::llvm16
