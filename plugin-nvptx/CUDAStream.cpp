//===- CUDAStream.cpp - A non-blocking CUDA stream ------------------------===//

#include "plugin-nvptx/CUDAStream.h"

#include "plugin-nvptx/CUDADevice.h"
#include "plugin-nvptx/CUDAImage.h"
#include "plugin-nvptx/Fill.h"

#include <cstring>

namespace backhaul::nvptx {

static_assert(GenericStreamTy::SnapshotLimit + SegmentAlignment <=
              BatchCapacity);

/// From this many segments on, one kernel is faster than a copy for each.
static constexpr size_t MinSegmentsForKernel = 5;

/// A kernel that faults never raises the flag behind it, so after this many
/// looks at the flag, the driver is asked too.
static constexpr unsigned FlagOnlyPolls = 256;

/// Waking from a sleep takes some tens of microseconds, a few percent of this.
static constexpr DurationTy SpinTime = std::chrono::microseconds(750);

static Error createEvent(ContextTy &Context, EventKindTy Kind, CUevent &Event) {
  unsigned Flags = Kind == EventKindTy::Waking ? CU_EVENT_BLOCKING_SYNC : 0;
  return Context.check(
      CUDA_CALL(cuEventCreate, &Event, Flags | CU_EVENT_DISABLE_TIMING));
}

Expected<std::unique_ptr<GenericEventTy>>
CUDAEventTy::create(ContextTy &Context, EventKindTy Kind) {
  CUevent Handle = nullptr;
  if (Error Err =
          Context.enter([&] { return createEvent(Context, Kind, Handle); }))
    return Err;
  return std::unique_ptr<GenericEventTy>(
      new CUDAEventTy(Context, Handle, Kind));
}

Error CUDAEventTy::record(CUstream Stream, bool FollowsPrinting) {
  MayHaveOutput.store(FollowsPrinting, std::memory_order_relaxed);
  return Context.check(CUDA_CALL(cuEventRecord, Handle, Stream));
}

Expected<bool> CUDAEventTy::isReached() {
  return Context.enter(
      [this] { return Context.checkReady(CUDA_CALL(cuEventQuery, Handle)); });
}

Error CUDAEventTy::awaitInDriver() {
  return Context.enter(
      [this] { return Context.check(CUDA_CALL(cuEventSynchronize, Handle)); });
}

Error CUDAEventTy::synchronize() {
  return Kind == EventKindTy::Waking ? awaitInDriver()
                                     : GenericEventTy::synchronize();
}

// The driver prints only from a call that could wait.
Error CUDAEventTy::printOutput() {
  return MayHaveOutput.load(std::memory_order_relaxed) ? awaitInDriver()
                                                       : Error::success();
}

Error CUDAStreamTy::HandlesTy::create(ContextTy &Context) {
  return Context.enter([&]() -> Error {
    if (Error Err = Context.check(
            CUDA_CALL(cuStreamCreate, &Stream, CU_STREAM_NON_BLOCKING)))
      return Err;
    return createEvent(Context, EventKindTy::Waking, Alarm);
  });
}

Expected<std::unique_ptr<GenericStreamTy>>
CUDAStreamTy::create(CUDADeviceTy &Device, HandlesTy Handles) {
  Expected<AllocationTy> Packets =
      Device.allocate(sizeof(PacketsTy), MemoryKindTy::Host);
  if (!Packets)
    return Packets.takeError();

  return std::unique_ptr<GenericStreamTy>(
      new CUDAStreamTy(Device, Handles, std::move(*Packets)));
}

CUDAStreamTy::CUDAStreamTy(CUDADeviceTy &Device, HandlesTy Handles,
                           AllocationTy Packets)
    : Device(Device), Context(Device.getContext()), Handle(Handles.Stream),
      Alarm(Handles.Alarm), Packets(std::move(Packets)),
      UploadBuffer(std::make_unique_for_overwrite<char[]>(BatchCapacity)) {}

template <typename BodyTy> Error CUDAStreamTy::submit(BodyTy Body) {
  return Context.enter([&]() -> Error {
    if (IsKernelHeld)
      if (Error Err = sendKernel())
        return Err;
    if (!Uploads.isEmpty())
      if (Error Err = sendUploads())
        return Err;
    if (hasUnsentDownloads())
      if (Error Err = sendDownloads())
        return Err;
    return Body();
  });
}

Error CUDAStreamTy::flush() {
  if (!IsKernelHeld && Uploads.isEmpty() && !hasUnsentDownloads())
    return Error::success();
  return submit([]() -> Error { return Error::success(); });
}

/// The driver refuses a wrong address, where a kernel would fault.
bool CUDAStreamTy::isInPool(ArrayRef<SegmentTy> Segments) {
  uintptr_t Begin = 0;
  uintptr_t End = 0;
  return llvm::all_of(Segments, [&](const SegmentTy &Segment) {
    if (Segment.Device < Begin || Segment.Device >= End)
      std::tie(Begin, End) =
          Device.getPool(MemoryKindTy::Device).findExtent(Segment.Device);
    return Segment.Device < End && Segment.Size <= End - Segment.Device;
  });
}

/// Kernels that wait for the host may hold every multiprocessor, and only the
/// copy engines get past those.
bool CUDAStreamTy::isWorthAKernel(ArrayRef<SegmentTy> Segments) {
  return Segments.size() >= MinSegmentsForKernel &&
         !Device.getGate().hasCallingKernels() && isInPool(Segments);
}

Error CUDAStreamTy::sendUploads() {
  ArrayRef<SegmentTy> Segments = Uploads.drainInto(UploadBuffer.get());
  Tail = TailTy::Other;
  if (isWorthAKernel(Segments)) {
    if (std::exchange(IsUploadPacketInUse, true))
      if (Error Err = pollUntilDone(
              [this] { return Device.queryNativeStream(Handle); }))
        return Err;
    PacketTy &Packet = getPackets().Upload;
    std::memcpy(Packet.Data, UploadBuffer.get(),
                Segments.back().Offset + Segments.back().Size);
    return Device.getSegmentCopier()
        .prepare(SegmentCopierTy::DirectionTy::Scatter, Packet, Segments)
        .start(Context, Handle);
  }
  // The driver has read pageable memory when it returns.
  for (const SegmentTy &Segment : Segments)
    if (Error Err = Context.check(CUDA_CALL(cuMemcpyHtoDAsync, Segment.Device,
                                            &UploadBuffer[Segment.Offset],
                                            Segment.Size, Handle)))
      return Err;
  return Error::success();
}

LaunchTy CUDAStreamTy::prepareGather() {
  AreDownloadsSent = true;
  Tail = TailTy::Gather;
  return Device.getSegmentCopier().prepare(SegmentCopierTy::DirectionTy::Gather,
                                           getPackets().Download,
                                           Downloads.getSegments());
}

Error CUDAStreamTy::sendKernel() {
  IsKernelHeld = false;
  std::optional<LaunchTy> Gather;
  SmallVector<const LaunchTy *, 2> Chain = {&Kernel};
  if (Uploads.isEmpty() && hasUnsentDownloads())
    Chain.push_back(&Gather.emplace(prepareGather()));
  if (Expected<bool> IsLaunched =
          Device.getGraphs(Chain.size())
              .tryLaunch(Handle, Chain, Graphs[Chain.size() - 1]);
      !IsLaunched || *IsLaunched)
    return IsLaunched.takeError();
  if (Error Err = Kernel.start(Context, Handle); Err || !Gather)
    return Err;
  return Device.getSegmentCopier().startGather(*Gather, Handle);
}

Error CUDAStreamTy::sendDownloads() {
  ArrayRef<SegmentTy> Segments = Downloads.getSegments();
  if (Tail == TailTy::Kernel ? isInPool(Segments) : isWorthAKernel(Segments))
    return Device.getSegmentCopier().startGather(prepareGather(), Handle);
  PacketTy &Packet = getPackets().Download;
  AreDownloadsSent = true;
  Tail = TailTy::Other;
  for (const SegmentTy &Segment : Segments)
    if (Error Err = Context.check(
            CUDA_CALL(cuMemcpyDtoHAsync, Packet.Data + Segment.Offset,
                      Segment.Device, Segment.Size, Handle))) {
      // The stream may be used again, when the destinations are long gone.
      Downloads.clear();
      AreDownloadsSent = false;
      return Err;
    }
  return Error::success();
}

Error CUDAStreamTy::upload(void *To, const void *From, size_t Size) {
  if (Size > SnapshotLimit)
    return copyLarge(To, From, Size, /*IsUpload=*/true);
  if (hasUnsentDownloads() || !Uploads.hasRoomFor(Size))
    if (Error Err = flush())
      return Err;
  if (Size)
    Uploads.add(To, From, Size);
  return Error::success();
}

Error CUDAStreamTy::download(void *To, const void *From, size_t Size) {
  if (Size > SnapshotLimit)
    return copyLarge(To, From, Size, /*IsUpload=*/false);
  if (AreDownloadsSent || !Downloads.hasRoomFor(Size))
    if (Error Err = synchronize())
      return Err;
  if (Size)
    Downloads.add(To, From, Size);
  return Error::success();
}

Error CUDAStreamTy::copyLarge(void *To, const void *From, size_t Size,
                              bool IsUpload) {
  if (Device.isPageLocked(IsUpload ? From : To, Size))
    return copy(To, From, Size);
  if (StagingRingTy *Ring = Device.getStagingPool().choose(Size, Rings))
    return submit([&] {
      Tail = TailTy::Other;
      return IsUpload ? Ring->upload(Handle, To, From, Size)
                      : Ring->download(Handle, To, From, Size);
    });
  for (size_t At = 0; At < Size; At += SnapshotLimit)
    if (Error Err = std::invoke(IsUpload ? &CUDAStreamTy::upload
                                         : &CUDAStreamTy::download,
                                this, advance(To, At), advance(From, At),
                                std::min(Size - At, SnapshotLimit)))
      return Err;
  return Error::success();
}

Error CUDAStreamTy::copy(void *To, const void *From, size_t Size) {
  return submit([&] {
    Tail = TailTy::Other;
    return Context.check(CUDA_CALL(cuMemcpyAsync, toDevicePointer(To),
                                   toDevicePointer(From), Size, Handle));
  });
}

Error CUDAStreamTy::fillWithPattern(void *To, StringRef Pattern, size_t Size) {
  return submit([&] {
    Tail = TailTy::Other;
    return startFill(Context, Handle, toDevicePointer(To), Pattern, Size);
  });
}

Error CUDAStreamTy::launchFlat(GenericKernelTy &Code,
                               const LaunchGeometryTy &Geometry,
                               StringRef Parameters) {
  auto &Function = static_cast<CUDAKernelTy &>(Code);
  return submit([&]() -> Error {
    Tail = TailTy::Kernel;
    MayHavePrinted |= Function.mayPrint();
    if (Error Err = Function.prepare(Geometry, Parameters, Kernel))
      return Err;
    // A graph is wasted on a kernel that runs only once.
    IsKernelHeld = Function.isRepeated();
    return IsKernelHeld ? Error::success() : Kernel.start(Context, Handle);
  });
}

Error CUDAStreamTy::record(GenericEventTy &Event) {
  return submit([&] {
    return static_cast<CUDAEventTy &>(Event).record(Handle, MayHavePrinted);
  });
}

Error CUDAStreamTy::callHost(void (*Function)(void *), void *Argument) {
  return submit([&] {
    Tail = TailTy::Other;
    return Context.check(
        CUDA_CALL(cuLaunchHostFunc, Handle, Function, Argument));
  });
}

Error CUDAStreamTy::waitFor(GenericEventTy &Event) {
  return submit([&] {
    Tail = TailTy::Other;
    return Context.check(CUDA_CALL(
        cuStreamWaitEvent, Handle,
        static_cast<CUDAEventTy &>(Event).getHandle(), CU_EVENT_WAIT_DEFAULT));
  });
}

Expected<bool> CUDAStreamTy::pollDevice() {
  if (Tail == TailTy::Gather) {
    if (getPackets().Download.isDone())
      return true;
    if (NumPolls < FlagOnlyPolls) {
      ++NumPolls;
      return false;
    }
  }
  return Device.queryNativeStream(Handle);
}

Error CUDAStreamTy::complete() {
  Downloads.deliverFrom(getPackets().Download.Data);
  Tail = TailTy::Other;
  IsUploadPacketInUse = AreDownloadsSent = false;
  NumPolls = 0;
  for (GraphPoolTy::HeldTy &Held : Graphs)
    Held.clear();
  Rings = {};
  if (!std::exchange(MayHavePrinted, false))
    return Error::success();
  // The driver prints a kernel's output only from a call like this.
  return Context.enter(
      [this] { return Context.check(CUDA_CALL(cuStreamSynchronize, Handle)); });
}

Expected<bool> CUDAStreamTy::query() {
  if (Error Err = flush())
    return Err;
  Expected<bool> IsDone = pollDevice();
  if (!IsDone || !*IsDone)
    return IsDone;
  if (Error Err = complete())
    return Err;
  return true;
}

Error CUDAStreamTy::synchronize() {
  for (BackoffTy Backoff;; Backoff.pause()) {
    Expected<bool> IsDone = query();
    if (!IsDone || *IsDone)
      return IsDone.takeError();
    if (Backoff.elapsed() < SpinTime)
      continue;
    if (Error Err = Context.enter([this]() -> Error {
          if (Error Err =
                  Context.check(CUDA_CALL(cuEventRecord, Alarm, Handle)))
            return Err;
          return Context.check(CUDA_CALL(cuEventSynchronize, Alarm));
        }))
      return Err;
    Backoff = {};
  }
}

} // namespace backhaul::nvptx
