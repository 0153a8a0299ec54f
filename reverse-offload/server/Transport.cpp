//===- Transport.cpp - Access to the window -------------------------------===//

#include "reverse-offload/server/Transport.h"

#include "common/Pages.h"

namespace backhaul::reverse {
namespace {

/// The device works on the view itself, so serving needs no driver call. The
/// pages are the server's own, and outlast a reset of the device's context.
class MappedTransportTy final : public TransportTy {
public:
  Error attach(GenericDeviceTy &Device) {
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
  Error attach(GenericDeviceTy &Owner) {
    Device = &Owner;
    if (Error Err = Device->allocate(sizeof(*View)).moveInto(Memory))
      return Err;
    DeviceBase = Memory.get();
    return Device->runOnStream([this](GenericStreamTy &Stream) {
      return Stream.fill(DeviceBase, 0, sizeof(WindowTy));
    });
  }

  Expected<uint32_t *> readDoorbells(DoorbellsTy &Scratch) override {
    if (Error Err =
            download(Scratch.data(), View->Window.Doorbells, sizeof(Scratch)))
      return Err;
    return Scratch.data();
  }

  Error pull(void *InView, size_t Size) override {
    return download(InView, InView, Size);
  }

  Error push(const void *InView, size_t Size) override {
    return Device->runOnStream([&](GenericStreamTy &Stream) {
      return Stream.upload(toDevice(InView), InView, Size);
    });
  }

private:
  Error download(void *To, const void *InView, size_t Size) {
    return Device->runOnStream([&](GenericStreamTy &Stream) {
      return Stream.download(To, toDevice(InView), Size);
    });
  }

  GenericDeviceTy *Device = nullptr;
  AllocationTy Memory;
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
