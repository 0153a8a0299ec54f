//===- Transfers.cpp - A construct's copies -------------------------------===//

#include "api/openmp/mapping/Transfers.h"

#include "api/openmp/tools/Observation.h"
#include "common/process/LoadedObject.h"
#include "common/support/Trace.h"

#include <cstring>

namespace backhaul::omptarget {

TransfersTy::~TransfersTy() {
  // After an error, the stream may hold work that refers to freed memory. So
  // leak the stream rather than return it to the pool.
  if (IsBusy)
    (void)Stream.release();
}

Expected<GenericStreamTy &> TransfersTy::getStream() {
  if (!Stream)
    if (Error Err = Device.acquireStream().moveInto(Stream))
      return Err;
  IsBusy = true;
  return *Stream;
}

static void clip(const MappingTy &Mapping, uintptr_t &Begin, size_t &Size) {
  uintptr_t End = std::min(Begin + Size, Mapping.HostEnd);
  Begin = std::max(Begin, Mapping.HostBegin);
  Size = End - Begin;
}

Error TransfersTy::queueUpload(void *To, const void *From, size_t Size,
                               const char *Name) {
  DataOperationTy Operation({ompt_target_data_transfer_to_device, From,
                             DataOperationTy::Host, To, DeviceNumber, Size},
                            Name);
  if (Held && canHold(From, Size)) {
    Held->add(To, From, Size);
    return Error::success();
  }
  Expected<GenericStreamTy &> Queue = getStream();
  return Queue
             ? Operation.copy(*Queue, &GenericStreamTy::upload, To, From, Size)
             : Queue.takeError();
}

Error TransfersTy::uploadBytes(uintptr_t Begin, size_t Size, uintptr_t Shift,
                               const char *Name) {
  void *To = toPointer(Begin + Shift);
  BACKHAUL_TRACE(
      Transfer, DeviceNumber,
      "Copying data from host to device, HstPtr={0:x}, TgtPtr={1:x}, "
      "Size={2}, Name={3}",
      toPointer(Begin), To, Size, trace::SourceLocationTy::ofItem(Name).Name);
  return queueUpload(To, toPointer(Begin), Size, Name);
}

Error TransfersTy::upload(MappingTy &Mapping, uintptr_t Begin, size_t Size) {
  clip(Mapping, Begin, Size);
  if (Error Err = uploadBytes(Begin, Size, Mapping.getShift(), Mapping.Name))
    return Err;

  SmallVector<MappingTy::AttachmentTy, 4> Overwritten;
  Mapping.listAttachments(Begin, Size, Overwritten);
  for (auto [Pointer, Value] : Overwritten)
    if (Error Err = writePointer(Pointer + Mapping.getShift(), Value))
      return Err;
  return Error::success();
}

Error TransfersTy::writePointer(uintptr_t DeviceAddress, uintptr_t Value) {
  BACKHAUL_DEBUG("Update pointer ({0:x}) -> [{1:x}]", toPointer(DeviceAddress),
                 toPointer(Value));
  return queueUpload(toPointer(DeviceAddress), &Value, sizeof(Value),
                     ";(attached pointers);;0;0;;");
}

void TransfersTy::download(MappingTy &Mapping, uintptr_t Begin, size_t Size,
                           const void *Prefetched) {
  clip(Mapping, Begin, Size);
  // Compilers map constants `tofrom` like any other variable.
  if (LoadedObjectTy::isReadOnly(toPointer(Begin))) {
    BACKHAUL_DEBUG("Not copying to the constant at {0:x}", toPointer(Begin));
    return;
  }
  void *From = toPointer(Begin + Mapping.getShift());
  BACKHAUL_TRACE(
      Transfer, DeviceNumber,
      "Copying data from device to host, TgtPtr={0:x}, HstPtr={1:x}, "
      "Size={2}, Name={3}",
      From, toPointer(Begin), Size,
      trace::SourceLocationTy::ofItem(Mapping.Name).Name);
  Downloads.push_back({toPointer(Begin), From, Size, Prefetched, Mapping.Name});
  size_t NumSaved = HostPointers.size();
  Mapping.listAttachments(Begin, Size, HostPointers);
  for (auto &[Pointer, Value] : llvm::drop_begin(HostPointers, NumSaved))
    std::memcpy(&Value, toPointer(Pointer), sizeof(Value));
}

Error TransfersTy::makeDownloads() {
  for (const DownloadTy &Download : Downloads) {
    DataOperationTy Operation({ompt_target_data_transfer_from_device,
                               Download.Device, DeviceNumber, Download.Host,
                               DataOperationTy::Host, Download.Size},
                              Download.Name);
    if (Download.Prefetched) {
      std::memcpy(Download.Host, Download.Prefetched, Download.Size);
      continue;
    }
    Expected<GenericStreamTy &> Queue = getStream();
    if (!Queue)
      return Queue.takeError();
    if (Error Err =
            Operation.copy(*Queue, &GenericStreamTy::download, Download.Host,
                           Download.Device, Download.Size))
      return Err;
  }
  Downloads.clear();
  return Error::success();
}

Error TransfersTy::finish() {
  BACKHAUL_ASSERT(!Held,
                  "uploads that are still being collected would be lost");
  if (Error Err = makeDownloads())
    return Err;
  if (Error Err = IsBusy ? Stream->synchronize() : Error::success())
    return Err;
  IsBusy = false;
  for (auto [Pointer, Value] : HostPointers)
    std::memcpy(toPointer(Pointer), &Value, sizeof(Value));
  HostPointers.clear();
  return Error::success();
}

} // namespace backhaul::omptarget
