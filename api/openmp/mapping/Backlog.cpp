//===- Backlog.cpp - Deferred uploads of enter data -----------------------===//

#include "api/openmp/mapping/Backlog.h"

#include <cstring>

namespace backhaul::omptarget {

static constexpr size_t MaxFootprint = 256 * KiB;

namespace {
struct RecordTy {
  void *Device;
  size_t Size;
};
} // namespace

void HeldUploadsTy::add(void *Device, const void *Host, size_t Size) {
  RecordTy Record = {Device, Size};
  Records.append(asBytes(ArrayRef(Record)));
  Records.append(StringRef(static_cast<const char *>(Host), Size));
}

Error HeldUploadsTy::send(GenericDeviceTy &Device) const {
  if (Records.empty())
    return Error::success();
  return Device.runOnStream([this](GenericStreamTy &Stream) -> Error {
    for (const char *Next = Records.begin(); Next != Records.end();) {
      RecordTy Record;
      std::memcpy(&Record, Next, sizeof(Record));
      Next += sizeof(Record);
      if (Error Err = Stream.upload(Record.Device, Next, Record.Size))
        return Err;
      Next += Record.Size;
    }
    return Error::success();
  });
}

Error BacklogTy::add(EpochTy Epoch, const HeldUploadsTy &Uploads) {
  std::unique_lock Guard(Lock);
  if (Epoch != OpenEpoch) {
    Guard.unlock();
    if (Error Err = send(Epoch, /*Closes=*/true))
      return Err;
    return Uploads.send(Device);
  }
  Held.append(Uploads);
  if (Held.getFootprint() < MaxFootprint)
    return Error::success();
  Guard.unlock();
  return send(Epoch, /*Closes=*/false);
}

Error BacklogTy::send(EpochTy Epoch, bool Closes) {
  HeldUploadsTy Taken;
  for (BackoffTy Backoff;; Backoff.pause()) {
    if (isFlushed(Epoch))
      return Device.hasFaulted() ? Device.checkUsable() : Error::success();
    std::lock_guard Guard(Lock);
    if (IsSending || Epoch != OpenEpoch)
      continue;
    IsSending = true;
    std::swap(Taken, Held);
    if (Closes)
      ++OpenEpoch;
    break;
  }
  Error Err = Taken.send(Device);
  // The constructs that deferred these uploads have returned, so the failure
  // has to become a fault of the whole device.
  if (Err)
    Err = Device.recordFault(llvm::toString(std::move(Err)));
  std::lock_guard Guard(Lock);
  BACKHAUL_ASSERT(IsSending, "one thread sends at a time");
  IsSending = false;
  OldestPending.store(OpenEpoch, std::memory_order_release);
  return Err;
}

} // namespace backhaul::omptarget
