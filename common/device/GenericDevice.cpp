//===- GenericDevice.cpp - What every device offers -----------------------===//

#include "common/device/GenericDevice.h"

#include "common/process/LoaderLock.h"
#include "common/support/Settings.h"
#include "common/support/Trace.h"

namespace backhaul {

static constexpr size_t MaxIdlePinnedBytes = 64 * MiB;

/// How long endFailedLoan() waits. A kernel on the failed stream may be waiting
/// for the host, and so may never end.
static constexpr DurationTy FailedStreamPatience = std::chrono::seconds(1);

void endFailedLoan(StreamLoanTy Stream) {
  bool IsIdle = false;
  auto IsIdleOrFailed = [&] {
    return llvm::errorToBool(Stream->query().moveInto(IsIdle)) || IsIdle;
  };
  waitUntil(IsIdleOrFailed, FailedStreamPatience);
  if (!IsIdle)
    (void)Stream.release();
}

void GenericDeviceTy::createPool(MemoryKindTy Kind, StringRef Name,
                                 MemoryPoolTy::LimitsTy Limits) {
  MemoryPoolTy::SourceTy Source{
      Name, [this, Kind](size_t Size) { return allocateImpl(Size, Kind); },
      [this, Kind](void *Block, size_t Size) {
        releaseImpl(Block, Size, Kind);
      },
      [this] { return isBusy(); }};
  Pools[static_cast<size_t>(Kind)] =
      std::make_unique<MemoryPoolTy>(std::move(Source), Limits, Gate);
}

Error GenericDeviceTy::start() {
  return onceUnderLoaderLock(Startup, [this]() -> Error {
    process::noteUnforkableState();
    BACKHAUL_DEBUG("Starting {0} ({1})", Info.Name, Info.Architecture);
    size_t LargestPooled =
        areBlocksChecked()
            ? 0
            : settings().LargestPooledSize.resolve(Info.MemorySize);
    createPool(MemoryKindTy::Device, "device memory",
               {LargestPooled,
                settings().IdlePoolLimit.resolve(Info.MemorySize),
                getMaxDeferredBytes()});
    createPool(MemoryKindTy::Host, "page-locked host memory",
               {LargestPooled, MaxIdlePinnedBytes, getMaxDeferredBytes()});
    // Managed memory is not pooled: allocations that share a slab would make
    // each other's pages migrate between host and device.
    createPool(MemoryKindTy::Managed, "managed memory",
               {0, 0, getMaxDeferredBytes()});
    if (Error Err = startImpl())
      return recordFault(llvm::toString(std::move(Err)));
    return Error::success();
  });
}

void GenericDeviceTy::releaseIdleMemory() {
  for (const std::unique_ptr<MemoryPoolTy> &Pool : Pools)
    Pool->releaseIdle();
}

Expected<StreamLoanTy> GenericDeviceTy::acquireStream() {
  if (Error Err = checkUsable())
    return Err;
  return Streams.acquire([this] { return createStreamImpl(); });
}

Error GenericDeviceTy::reserveStreams() {
  return Reservation.run([this] { return reserveStreamsImpl(); });
}

Error GenericDeviceTy::runOnStream(
    function_ref<Error(GenericStreamTy &)> Queue) {
  Expected<StreamLoanTy> Stream = acquireStream();
  if (!Stream)
    return Stream.takeError();
  Error Err = Queue(**Stream);
  if (!Err)
    Err = (*Stream)->synchronize();
  if (Err)
    endFailedLoan(std::move(*Stream));
  return Err;
}

Expected<EventLoanTy> GenericDeviceTy::acquireEvent() {
  return Events.acquire([this] { return createEventImpl(); });
}

Expected<std::vector<char>> GenericDeviceTy::assemble(const ImageTy &Image) {
  return makeError("the device ({0}) cannot run {1}", Info.Name,
                   Image.getArchitecture());
}

Error GenericDeviceTy::checkUsable() {
  if (const std::string *Reason = Fault.load(std::memory_order_acquire))
    return makeError("{0}", *Reason);
  return Error::success();
}

Error GenericDeviceTy::recordFault(StringRef Reason) {
  const std::string *None = nullptr;
  const auto *Recorded = new std::string(Reason);
  if (!Fault.compare_exchange_strong(None, Recorded, std::memory_order_acq_rel))
    delete Recorded;
  return GenericDeviceTy::checkUsable();
}

} // namespace backhaul
