//===- Transport.cpp - Access to the window -------------------------------===//

#include "reverse-offload/server/Transport.h"

#include "common/support/Pages.h"

namespace backhaul::reverse {
namespace {

/// The device works on the view itself, so serving needs no driver call. The
/// pages are the server's own, and outlast a reset of the device's context.
class MappedTransportTy final : public TransportTy {
public:
  Error attach(GenericDeviceTy &Device) {
    IsMapped = true;
    return Device.lockHostMemory(View, sizeof(*View)).moveInto(DeviceBase);
  }

  Expected<uint32_t *> readDoorbells(DoorbellsTy &) override {
    return View->Window.Doorbells;
  }
  Error pull(void *, size_t) override { return Error::success(); }
  Error push(const void *, size_t) override { return Error::success(); }
};

/// The device works on its own memory, which the server polls by copying.
class CopyTransportTy final : public TransportTy {
public:
  Error attach(GenericDeviceTy &Device) {
    if (Error Err = Device.allocate(sizeof(*View)).moveInto(Memory))
      return Err;
    DeviceBase = Memory.get();
    for (DirectionTy *Direction : {&Down, &Up})
      if (Error Err = Device.acquireStream().moveInto(Direction->Stream))
        return Err;
    return Device.runOnStream([this](GenericStreamTy &Stream) {
      return Stream.fill(DeviceBase, 0, sizeof(WindowTy));
    });
  }

  Expected<uint32_t *> readDoorbells(DoorbellsTy &Scratch) override {
    // Let waiting threads go first. A polling thread would otherwise retake the
    // lock before a sleeping one could wake.
    waitUntil([this] { return Down.NumWaiting == 0; },
              std::chrono::microseconds(200));
    if (Error Err =
            Down.copy(&GenericStreamTy::download, Scratch.data(),
                      toDevice(View->Window.Doorbells), sizeof(Scratch)))
      return Err;
    // A doorbell rings after the slot's last answer, but that order runs
    // through the device. Each push changes this counter before it copies, so
    // reading it orders the answering thread's use of the slot before ours.
    (void)Up.NumWaiting.load(std::memory_order_acquire);
    return Scratch.data();
  }

  Error pull(void *InView, size_t Size) override {
    return Down.copy(&GenericStreamTy::download, InView, toDevice(InView),
                     Size);
  }

  Error push(const void *InView, size_t Size) override {
    return Up.copy(&GenericStreamTy::upload, toDevice(InView), InView, Size);
  }

private:
  /// One stream for each direction, which the workers share under a lock, as
  /// calling kernels may hold all other streams.
  struct DirectionTy {
    Error copy(GenericStreamTy::CopierTy Copier, void *To, const void *From,
               size_t Size) {
      ++NumWaiting;
      std::lock_guard Guard(Lock);
      --NumWaiting;
      if (Error Err = std::invoke(Copier, *Stream, To, From, Size))
        return Err;
      return Stream->synchronize();
    }

    std::mutex Lock;
    std::atomic<unsigned> NumWaiting = 0;
    StreamLoanTy Stream;
  };

  AllocationTy Memory;
  DirectionTy Down;
  DirectionTy Up;
};

} // namespace

Expected<std::unique_ptr<TransportTy>>
TransportTy::create(GenericDeviceTy &Device, ReverseTransportTy Kind) {
  auto Attach = [&](auto Transport) -> Expected<std::unique_ptr<TransportTy>> {
    void *Pages = mapPages(sizeof(SharedMemoryTy));
    if (!Pages)
      return makeError("out of host memory for the reverse-offload window");
    Transport->View = static_cast<SharedMemoryTy *>(Pages);
    if (Error Err = Transport->attach(Device))
      return Err;
    return Transport;
  };
  if (Kind == ReverseTransportTy::Mapped)
    return Attach(std::make_unique<MappedTransportTy>());
  return Attach(std::make_unique<CopyTransportTy>());
}

TransportTy::~TransportTy() {
  if (View)
    unmapPages(View, sizeof(*View));
}

} // namespace backhaul::reverse
