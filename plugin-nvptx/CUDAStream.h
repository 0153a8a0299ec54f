//===- CUDAStream.h - A non-blocking CUDA stream ----------------*- C++ -*-===//
//
// The stream holds back small copies and the latest kernel launch, so that it
// can combine them into few driver calls. Large copies of pageable memory go
// through a staging ring.
//
// Example: a region with `map(tofrom: X)` for an int X, whose kernel has run
// before. Each row shows the state after the call.
//
//   Call          Given to the driver   Held back    Tail     DownloadStage
//   upload(X)     nothing               the upload   Nothing  Collecting
//   launchFlat()  a copy of 4 bytes     the kernel   Other    Collecting
//   download(X)   nothing               the kernel,  Other    Collecting
//                                       the download
//   query()       one graph: the        nothing      Gather   Sent
//                 kernel and a gather
//   query()       nothing               nothing      Nothing  Collecting
//
// The gather writes X and then a flag to pinned host memory. The query() that
// sees the flag copies X to its destination and returns true. If the gather
// finds no free multiprocessor in time, the copy engines take over.
//
// A kernel's first launch uses no graph. Then query() launches the kernel alone
// (Kernel, AwaitingKernel). A later query() finds that it has ended, and gives
// the download to a copy engine (Other, Sent).
//
// Busy streams share a few hardware queues, and anything that waits in a queue
// for a long kernel blocks the other streams in that queue. This is why
// downloads outside a graph wait on the host for their kernel. It is also why a
// waiting thread polls and sleeps by itself: blocking in the driver would put
// such a wait in the queue.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_PLUGIN_NVPTX_CUDASTREAM_H
#define BACKHAUL_PLUGIN_NVPTX_CUDASTREAM_H

#include "common/support/Backoff.h"
#include "plugin-nvptx/EngineCopies.h"
#include "plugin-nvptx/GraphPool.h"
#include "plugin-nvptx/SegmentCopier.h"
#include "plugin-nvptx/StagingRing.h"

namespace backhaul::nvptx {

class CUDADeviceTy;

class CUDAStreamTy final : public GenericStreamTy {
public:
  /// The driver's objects for one stream, which can be created in advance.
  struct HandlesTy {
    Error create(ContextTy &Context);

    CUstream Stream = nullptr;
    /// Recorded ahead of a gather that is not part of a graph.
    CUevent BeforeGather = nullptr;
  };

  static Expected<std::unique_ptr<GenericStreamTy>> create(CUDADeviceTy &Device,
                                                           HandlesTy Handles);

  Error upload(void *To, const void *From, size_t Size) override;
  Error download(void *To, const void *From, size_t Size) override;
  Error copy(void *To, const void *From, size_t Size) override;
  Error fillWithPattern(void *To, StringRef Pattern, size_t Size) override;
  Error fill(void *To, uint8_t Value, size_t Size) override;
  Error launchFlat(GenericKernelTy &Code, const LaunchGeometryTy &Geometry,
                   StringRef Parameters) override;
  Error callHost(void (*Function)(void *), void *Argument) override;
  Error record(GenericEventTy &Event) override;
  Error waitFor(GenericEventTy &Event) override;
  Error flush() override;
  Expected<bool> query() override;
  void *getNativeHandle() override { return Queue.Stream; }

private:
  struct PacketsTy {
    PacketTy Upload;
    PacketTy Download;
  };

  /// The driver's stream, with all the resources that its work may still use.
  /// bypassGather() swaps them with another stream's as a unit.
  struct NativeStreamTy : HandlesTy {
    AllocationTy Packets;
    /// The graphs that the stream holds, indexed by their length minus one.
    std::array<GraphPoolTy::HeldTy, 2> Graphs = {};
  };

  /// Whether a launch is held back, and whether a graph may replay it.
  enum class HeldKernelTy : uint8_t { None, Plain, Replayable };

  /// The kind of work that was last given to the driver. Nothing means that
  /// there has been none since the stream was idle.
  enum class TailTy : uint8_t { Nothing, Other, Kernel, Gather };

  /// The state of the batched downloads: still accepting more, held back until
  /// the kernel ends, or given to the driver.
  enum class DownloadStageTy : uint8_t { Collecting, AwaitingKernel, Sent };

  /// The progress of the wait for a gather at the end of the stream.
  struct GatherWatchTy {
    unsigned NumPolls = 0;
    /// An event that is reached when all work before the gather is done.
    CUevent Ready = nullptr;
    /// When Ready was first seen to be reached.
    std::optional<ClockTy::time_point> ReadySince;
  };

  CUDAStreamTy(CUDADeviceTy &Device, HandlesTy Handles, AllocationTy Packets);

  PacketsTy &getPackets() {
    return *static_cast<PacketsTy *>(Queue.Packets.get());
  }
  bool isKernelHeld() const { return HeldKernel != HeldKernelTy::None; }
  bool hasUnsentDownloads() const {
    return !Downloads.isEmpty() && DownloadStage != DownloadStageTy::Sent;
  }

  /// Sends what is held back, and then runs \p Body in the context.
  template <typename BodyTy> Error submit(BodyTy Body);
  Error sendKernel();
  Error sendUploads();
  Error sendManyUploads();
  Error sendDownloads();
  Error sendToEngines(DirectionTy Direction, char *Buffer,
                      ArrayRef<SegmentTy> Segments);
  bool suitsKernel(ArrayRef<SegmentTy> Segments);
  bool canGather();
  LaunchTy prepareGather();

  bool isDeviceMemory(const void *Host);
  Error copyLarge(void *To, const void *From, size_t Size, bool IsUpload);

  Expected<bool> pollQueue();
  Expected<bool> pollGather();
  Error bypassGather();
  Error complete();

  CUDADeviceTy &Device;
  ContextTy &Context;
  NativeStreamTy Queue;

  // The work that is held back, in the order in which it must run.
  /// A launch is held back in case downloads follow, as their gather can then
  /// share its graph.
  LaunchTy Kernel;
  HeldKernelTy HeldKernel = HeldKernelTy::None;
  UploadBatchTy Uploads;
  DownloadBatchTy Downloads;

  // These fields describe the work since the stream was last idle.
  TailTy Tail = TailTy::Nothing;
  DownloadStageTy DownloadStage = DownloadStageTy::Collecting;
  bool HasKernels = false;
  bool MayHavePrinted = false;
  /// The number of the last page, of DevicePageSize bytes, that
  /// isDeviceMemory() found to be host memory.
  uintptr_t HostPage = 0;
  UploadBuffersTy UploadBuffers;
  std::array<StagingPoolTy::LoanTy, 2> Rings;

  GatherWatchTy GatherWatch;
};

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_CUDASTREAM_H
