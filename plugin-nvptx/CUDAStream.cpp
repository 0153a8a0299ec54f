//===- CUDAStream.cpp - A non-blocking CUDA stream ------------------------===//

#include "plugin-nvptx/CUDAStream.h"

#include "common/support/Settings.h"
#include "plugin-nvptx/CUDADevice.h"
#include "plugin-nvptx/CUDAImage.h"
#include "plugin-nvptx/Fill.h"

namespace backhaul::nvptx {

static_assert(GenericStreamTy::SnapshotLimit + SegmentAlignment <=
              BatchCapacity);

/// From this many segments on, one kernel is faster than a copy for each.
static constexpr size_t MinSegmentsForKernel = 5;

/// After a kernel faults, the gather behind it never sets its flag. So after
/// this many polls of the flag, the driver is queried too.
static constexpr unsigned FlagOnlyPolls = 256;

/// A gather that has been ready to run for this long is taken to have found no
/// free multiprocessor.
static constexpr DurationTy GatherPatience = std::chrono::microseconds(200);

/// The driver fills larger ranges with a kernel.
static constexpr size_t LargestEngineFill = 4 * KiB;

Error CUDAStreamTy::HandlesTy::create(ContextTy &Context) {
  return Context.enter([&]() -> Error {
    if (Error Err = Context.check(
            CUDA_CALL(cuStreamCreate, &Stream, CU_STREAM_NON_BLOCKING)))
      return Err;
    return Context.createEvent(BeforeGather);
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
    : Device(Device), Context(Device.getContext()),
      Queue{Handles, std::move(Packets)}, UploadBuffers(Device) {}

template <typename BodyTy> Error CUDAStreamTy::submit(BodyTy Body) {
  return Context.enter([&]() -> Error {
    if (isKernelHeld())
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
  if (!isKernelHeld() && Uploads.isEmpty() && !hasUnsentDownloads())
    return Error::success();
  return submit([]() -> Error { return Error::success(); });
}

/// Whether the copy kernel may copy \p Segments. A driver copy rejects a bad
/// address, whereas a kernel would fault, so the kernel is used only for memory
/// from the device's pool.
bool CUDAStreamTy::suitsKernel(ArrayRef<SegmentTy> Segments) {
  uintptr_t Begin = 0;
  uintptr_t End = 0;
  return settings().CopyKernel && Device.getSegmentCopier().isLoaded() &&
         llvm::all_of(Segments, [&](const SegmentTy &Segment) {
           if (Segment.Device < Begin || Segment.Device >= End)
             std::tie(Begin, End) = Device.getPool(MemoryKindTy::Device)
                                        .findExtent(Segment.Device);
           return Segment.Device < End && Segment.Size <= End - Segment.Device;
         });
}

Error CUDAStreamTy::sendToEngines(DirectionTy Direction, char *Buffer,
                                  ArrayRef<SegmentTy> Segments) {
  Tail = TailTy::Other;
  return copyWithEngines(Device, Context, Queue.Stream, Direction, Buffer,
                         Segments);
}

Error CUDAStreamTy::sendUploads() {
  if (Uploads.getNumItems() >= MinSegmentsForKernel)
    return sendManyUploads();
  Expected<char *> Buffer =
      UploadBuffers.take(Uploads.getNumBytes(), Queue.Stream);
  if (!Buffer)
    return Buffer.takeError();
  return sendToEngines(DirectionTy::ToDevice, *Buffer,
                       Uploads.drainInto(*Buffer));
}

Error CUDAStreamTy::sendManyUploads() {
  // Wait for earlier work: it may still be reading the packet, and a scatter
  // must be able to start at once.
  if (Tail != TailTy::Nothing)
    if (Error Err = pollUntilDone([this] { return pollQueue(); }))
      return Err;
  Tail = TailTy::Other;
  PacketTy &Packet = getPackets().Upload;
  ArrayRef<SegmentTy> Segments = Uploads.drainInto(Packet.Data);
  if (Segments.size() >= MinSegmentsForKernel && suitsKernel(Segments)) {
    Expected<bool> IsLaunched =
        Device.getTraffic().tryWriter(Queue.Stream, [&] {
          return Device.getSegmentCopier()
              .prepare(DirectionTy::ToDevice, Packet, Segments)
              .start(Context, Queue.Stream);
        });
    if (!IsLaunched || *IsLaunched)
      return IsLaunched.takeError();
  }
  return sendToEngines(DirectionTy::ToDevice, Packet.Data, Segments);
}

bool CUDAStreamTy::canGather() {
  return suitsKernel(Downloads.getSegments()) && !Device.hasStuckStreams();
}

LaunchTy CUDAStreamTy::prepareGather() {
  return Device.getSegmentCopier().prepare(
      DirectionTy::ToHost, getPackets().Download, Downloads.getSegments());
}

Error CUDAStreamTy::sendKernel() {
  bool SuitsGraph =
      std::exchange(HeldKernel, HeldKernelTy::None) == HeldKernelTy::Replayable;
  Tail = TailTy::Kernel;
  if (!SuitsGraph)
    return Kernel.start(Context, Queue.Stream);
  std::optional<LaunchTy> Gather;
  SmallVector<const LaunchTy *, 2> Chain = {&Kernel};
  if (Uploads.isEmpty() && hasUnsentDownloads() && canGather())
    Chain.push_back(&Gather.emplace(prepareGather()));
  Expected<bool> IsLaunched =
      Device.getGraphs(Chain.size())
          .tryLaunch(Queue.Stream, Chain, Queue.Graphs[Chain.size() - 1],
                     GatherWatch.Ready);
  if (!IsLaunched)
    return IsLaunched.takeError();
  if (*IsLaunched && Gather) {
    Tail = TailTy::Gather;
    DownloadStage = DownloadStageTy::Sent;
  }
  return *IsLaunched ? Error::success() : Kernel.start(Context, Queue.Stream);
}

Error CUDAStreamTy::sendDownloads() {
  ArrayRef<SegmentTy> Segments = Downloads.getSegments();
  auto Send = [&]() -> Error {
    if ((Tail != TailTy::Kernel && Segments.size() < MinSegmentsForKernel) ||
        !canGather())
      return sendToEngines(DirectionTy::ToHost, getPackets().Download.Data,
                           Segments);
    GatherWatch.Ready = Queue.BeforeGather;
    if (Error Err = Context.check(
            CUDA_CALL(cuEventRecord, GatherWatch.Ready, Queue.Stream)))
      return Err;
    if (Error Err = Device.getSegmentCopier().startGather(prepareGather(),
                                                          Queue.Stream))
      return Err;
    Tail = TailTy::Gather;
    return Error::success();
  };
  Error Err = Send();
  DownloadStage = Err ? DownloadStageTy::Collecting : DownloadStageTy::Sent;
  // Drop the downloads, as the stream may be reused after their destinations
  // have been freed.
  if (Err)
    Downloads.clear();
  return Err;
}

/// Whether \p Host is really a device pointer. The driver accepts one in place
/// of a host pointer, and so some programs map one.
bool CUDAStreamTy::isDeviceMemory(const void *Host) {
  uintptr_t Page = toAddress(Host) / DevicePageSize;
  if (Page != HostPage && Device.isDeviceMemory(Host))
    return true;
  HostPage = Page;
  return false;
}

Error CUDAStreamTy::upload(void *To, const void *From, size_t Size) {
  if (Size > SnapshotLimit)
    return copyLarge(To, From, Size, /*IsUpload=*/true);
  if (isDeviceMemory(From))
    return copy(To, From, Size);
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
  if (isDeviceMemory(To))
    return copy(To, From, Size);
  if (DownloadStage != DownloadStageTy::Collecting ||
      !Downloads.hasRoomFor(Size))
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
      return IsUpload ? Ring->upload(Queue.Stream, To, From, Size)
                      : Ring->download(Queue.Stream, To, From, Size);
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
                                   toDevicePointer(From), Size, Queue.Stream));
  });
}

Error CUDAStreamTy::fillWithPattern(void *To, StringRef Pattern, size_t Size) {
  return submit([&] {
    Tail = TailTy::Other;
    return startFill(Context, Queue.Stream, toDevicePointer(To), Pattern, Size);
  });
}

Error CUDAStreamTy::fill(void *To, uint8_t Value, size_t Size) {
  if (Size <= LargestEngineFill)
    return GenericStreamTy::fill(To, Value, Size);
  if (Error Err = Tail == TailTy::Nothing ? Error::success() : synchronize())
    return Err;
  Expected<bool> IsLaunched = Context.enter([&] {
    return Device.getTraffic().tryWriter(
        Queue.Stream, [&] { return GenericStreamTy::fill(To, Value, Size); });
  });
  if (!IsLaunched || *IsLaunched)
    return IsLaunched.takeError();

  size_t PieceSize = std::min(Size, MiB);
  Expected<AllocationTy> Piece = Device.allocate(PieceSize, MemoryKindTy::Host);
  if (!Piece)
    return Piece.takeError();
  std::fill_n(static_cast<uint8_t *>(Piece->get()), PieceSize, Value);
  for (size_t At = 0; At < Size; At += PieceSize)
    if (Error Err =
            copy(advance(To, At), Piece->get(), std::min(PieceSize, Size - At)))
      return Err;
  return synchronize();
}

Error CUDAStreamTy::launchFlat(GenericKernelTy &Code,
                               const LaunchGeometryTy &Geometry,
                               StringRef Parameters) {
  auto &Function = static_cast<CUDAKernelTy &>(Code);
  return submit([&]() -> Error {
    if (!std::exchange(HasKernels, true))
      if (Error Err = Device.getTraffic().beginKernels(Queue.Stream))
        return Err;
    MayHavePrinted |= Function.mayPrint();
    if (Error Err = Function.prepare(Geometry, Parameters, Kernel))
      return Err;
    HeldKernel =
        Function.suitsGraph() ? HeldKernelTy::Replayable : HeldKernelTy::Plain;
    return Error::success();
  });
}

Error CUDAStreamTy::record(GenericEventTy &Event) {
  return submit([&] {
    return static_cast<CUDAEventTy &>(Event).record(Queue.Stream,
                                                    MayHavePrinted);
  });
}

Error CUDAStreamTy::callHost(void (*Function)(void *), void *Argument) {
  return submit([&] {
    Tail = TailTy::Other;
    return Context.check(
        CUDA_CALL(cuLaunchHostFunc, Queue.Stream, Function, Argument));
  });
}

Error CUDAStreamTy::waitFor(GenericEventTy &Event) {
  return submit([&] {
    Tail = TailTy::Other;
    return Context.check(CUDA_CALL(
        cuStreamWaitEvent, Queue.Stream,
        static_cast<CUDAEventTy &>(Event).getHandle(), CU_EVENT_WAIT_DEFAULT));
  });
}

Expected<bool> CUDAStreamTy::pollQueue() {
  return Device.queryNativeStream(Queue.Stream);
}

/// Abandons a gather that cannot start, and has the copy engines do its work.
/// The driver's stream is swapped with an idle one, and set aside until the
/// gather has run. That is safe because a gather writes only to its packet,
/// which is set aside with it.
Error CUDAStreamTy::bypassGather() {
  BACKHAUL_ASSERT(DownloadStage == DownloadStageTy::Sent,
                  "a gather has downloads");
  Expected<StreamLoanTy> Other = Device.acquireStream();
  if (!Other)
    return Other.takeError();
  std::swap(Queue, static_cast<CUDAStreamTy &>(**Other).Queue);
  Device.setAside(std::move(*Other));
  return Context.enter([this] {
    return sendToEngines(DirectionTy::ToHost, getPackets().Download.Data,
                         Downloads.getSegments());
  });
}

Expected<bool> CUDAStreamTy::pollGather() {
  if (getPackets().Download.isDone())
    return true;
  if (GatherWatch.NumPolls < FlagOnlyPolls) {
    ++GatherWatch.NumPolls;
    return false;
  }
  if (!GatherWatch.ReadySince) {
    Expected<bool> IsDue =
        Context.enter([this] { return Context.isReached(GatherWatch.Ready); });
    if (!IsDue)
      return IsDue;
    if (*IsDue)
      GatherWatch.ReadySince = ClockTy::now();
  } else if (ClockTy::now() - *GatherWatch.ReadySince > GatherPatience) {
    if (Error Err = bypassGather())
      return Err;
  }
  return false;
}

/// Delivers the downloads and resets the stream, once all its work is done.
Error CUDAStreamTy::complete() {
  BACKHAUL_ASSERT(!isKernelHeld() && Uploads.isEmpty() && !hasUnsentDownloads(),
                  "an idle stream holds nothing back");
  Downloads.deliverFrom(getPackets().Download.Data);
  Tail = TailTy::Nothing;
  DownloadStage = DownloadStageTy::Collecting;
  GatherWatch = {};
  HostPage = 0;
  UploadBuffers.reset();
  for (GraphPoolTy::HeldTy &Held : Queue.Graphs)
    Held.clear();
  Rings = {};
  if (std::exchange(HasKernels, false))
    Device.getTraffic().endKernels();
  if (!std::exchange(MayHavePrinted, false))
    return Error::success();
  // The driver flushes device printf output only in a synchronizing call.
  return Context.enter([this] {
    return Context.check(CUDA_CALL(cuStreamSynchronize, Queue.Stream));
  });
}

Expected<bool> CUDAStreamTy::query() {
  if (isKernelHeld() && Uploads.isEmpty()) {
    if (Error Err = Context.enter([this] { return sendKernel(); }))
      return Err;
    if (hasUnsentDownloads())
      DownloadStage = DownloadStageTy::AwaitingKernel;
  }
  if (DownloadStage == DownloadStageTy::AwaitingKernel) {
    if (Expected<bool> HasEnded = pollQueue(); !HasEnded || !*HasEnded)
      return HasEnded;
    Tail = TailTy::Other;
  }
  if (Error Err = flush())
    return Err;
  Expected<bool> IsDone = Tail == TailTy::Gather ? pollGather() : pollQueue();
  if (!IsDone || !*IsDone)
    return IsDone;
  if (Error Err = complete())
    return Err;
  return true;
}

} // namespace backhaul::nvptx
