//===- MemoryCalls.cpp - Allocating, copying and filling ------------------===//

#include "api/liboffload/CallProfile.h"
#include "api/liboffload/Calls.h"
#include "api/liboffload/Session.h"
#include "common/support/ParallelCopy.h"

namespace backhaul::liboffload {

Error allocateMemory(SessionTy &Session, ol_device_handle_t Device,
                     ol_alloc_type_t Type, size_t Size, void **AllocationOut) {
  if (Type >= OL_ALLOC_TYPE_LAST)
    return refuseEnumerator(Type, "ol_alloc_type_t");
  if (Error Err = unwrap(Device)->start())
    return Err;
  CallPartTy Part(profile::what::Allocate, Size);
  Error Err = Session.Allocations.allocate(*unwrap(Device), Type, Size)
                  .moveInto(*AllocationOut);
  if (Err)
    Part.dropBytes();
  return Err;
}

Error freeMemory(SessionTy &Session, void *Address) {
  return Session.Allocations.free(Address);
}

Expected<PropertyTy> describe(SessionTy &Session, const void *Ptr,
                              ol_mem_info_t Name) {
  std::optional<ExtentTy> Extent = Session.Allocations.find(Ptr);
  if (!Extent)
    return fail(OL_ERRC_NOT_FOUND, "the memory is not from olMemAlloc");
  switch (Name) {
  case OL_MEM_INFO_DEVICE:
    return makeProperty<ol_device_handle_t>(wrap(Extent->Device));
  case OL_MEM_INFO_BASE:
    return makeProperty<void *>(Extent->Base);
  case OL_MEM_INFO_SIZE:
    return makeProperty<size_t>(Extent->Size);
  case OL_MEM_INFO_TYPE:
    return makeProperty<ol_alloc_type_t>(Extent->Type);
  default:
    return refuseEnumerator(Name, "ol_mem_info_t");
  }
}

Error registerMemory(SessionTy &Session, ol_device_handle_t Device, void *Ptr,
                     size_t Size, ol_memory_register_flags_t /*Flags*/,
                     void **PinnedPtr) {
  if (Error Err = unwrap(Device)->start())
    return Err;
  return Session.LockedRanges.add(*unwrap(Device), Ptr, Size)
      .moveInto(*PinnedPtr);
}

Error unregisterMemory(SessionTy &Session, ol_device_handle_t /*Device*/,
                       void *Ptr) {
  return Session.LockedRanges.remove(Ptr);
}

namespace {
enum class DirectionTy : uint8_t { Upload, Download, Direct };

struct CopyTy {
  Error operator()(GenericStreamTy &Stream) const {
    if (Direction == DirectionTy::Direct)
      return Stream.copy(To, From, Size);
    return Direction == DirectionTy::Upload ? Stream.upload(To, From, Size)
                                            : Stream.download(To, From, Size);
  }

  /// Returns the name of the copy in the profile.
  StringRef describe() const {
    if (Direction == DirectionTy::Direct)
      return profile::what::BetweenDevices;
    return Direction == DirectionTy::Upload ? profile::what::ToDevice
                                            : profile::what::FromDevice;
  }

  DirectionTy Direction;
  void *To;
  const void *From;
  size_t Size;
};
} // namespace

static Error awaitQueue(QueueTy &Queue) {
  CallPartTy Part(profile::what::Wait);
  return Queue.synchronize();
}

/// As in CUDA, pinned host memory is accessed when the queue reaches the copy.
/// Any other host memory has been read or written when the call returns.
static Error enqueue(QueueTy &Queue, CopyTy Copy) {
  StringRef What = Copy.describe();
  if (Copy.Direction != DirectionTy::Direct &&
      Queue.getDevice().isPageLocked(
          Copy.Direction == DirectionTy::Upload ? Copy.From : Copy.To,
          Copy.Size))
    Copy.Direction = DirectionTy::Direct;
  bool IsBlocking = Copy.Direction == DirectionTy::Download;
  // The summary must not charge the queue's earlier work to this copy.
  if (IsBlocking && profile::hasSummary())
    if (Error Err = awaitQueue(Queue))
      return Err;
  CallPartTy Part(What, Copy.Size);
  return IsBlocking ? Queue.submitAndWait(Copy) : Queue.submit(Copy);
}

/// Runs a copy on \p Device. If \p Queue is null or belongs to another device,
/// the copy is synchronous, and follows the work in that queue.
static Error run(QueueTy *Queue, GenericDeviceTy &Device, CopyTy Copy) {
  if (Queue && &Queue->getDevice() == &Device)
    return enqueue(*Queue, Copy);
  if (Error Err = Queue ? awaitQueue(*Queue) : Error::success())
    return Err;
  CallPartTy Part(Copy.describe(), Copy.Size);
  return Device.runOnStream(Copy);
}

Error copyMemory(SessionTy &, ol_queue_handle_t Handle, void *DstPtr,
                 ol_device_handle_t DstDevice, const void *SrcPtr,
                 ol_device_handle_t SrcDevice, size_t Size) {
  QueueTy *Queue = unwrap(Handle);
  GenericDeviceTy *To = unwrap(DstDevice);
  GenericDeviceTy *From = unwrap(SrcDevice);
  if (isHost(*To) && isHost(*From)) {
    if (Queue)
      return fail(OL_ERRC_INVALID_ARGUMENT,
                  "a copy from the host to the host cannot have a queue");
    parallelCopy(DstPtr, SrcPtr, Size);
    return Error::success();
  }

  for (GenericDeviceTy *Device : {To, From})
    if (Error Err = isHost(*Device) ? Error::success() : Device->start())
      return Err;
  if (isHost(*From))
    return run(Queue, *To, {DirectionTy::Upload, DstPtr, SrcPtr, Size});
  if (isHost(*To))
    return run(Queue, *From, {DirectionTy::Download, DstPtr, SrcPtr, Size});
  To->connectPeer(*From);
  return run(Queue, Queue && &Queue->getDevice() == From ? *From : *To,
             {DirectionTy::Direct, DstPtr, SrcPtr, Size});
}

Error fillMemory(SessionTy &Session, ol_queue_handle_t Queue, void *Ptr,
                 size_t PatternSize, const void *PatternPtr, size_t FillSize) {
  StringRef Pattern(static_cast<const char *>(PatternPtr), PatternSize);
  auto Fill = [&](GenericStreamTy &Stream) {
    return Stream.fillWithPattern(Ptr, Pattern, FillSize);
  };
  if (FillSize == 0)
    return Error::success();
  if (Queue)
    return unwrap(Queue)->submit(Fill);
  if (std::optional<ExtentTy> Extent = Session.Allocations.find(Ptr))
    return Extent->Device->runOnStream(Fill);
  return fail(OL_ERRC_INVALID_ARGUMENT,
              "without a queue, the memory has to be from olMemAlloc");
}

} // namespace backhaul::liboffload
