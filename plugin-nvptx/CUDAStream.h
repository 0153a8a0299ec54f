//===- CUDAStream.h - A non-blocking CUDA stream ----------------*- C++ -*-===//
//
// The stream collects small copies into batches, and stages large ones. For a
// region with one `tofrom` scalar, it sends the upload, and then one graph: the
// kernel, and a gather that writes the scalar and a flag to host memory.
//
// Busy streams share the hardware's few queues, and whatever waits in a queue
// for a long kernel holds up the other streams there. So a waiting thread polls
// and naps, since a sleep in the driver would put such a wait in the queue, and
// a kernel's downloads wait on the host unless they are part of its graph.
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

  /// The driver's stream, with all that its work may still touch.
  struct NativeStreamTy : HandlesTy {
    AllocationTy Packets;
    /// By their length.
    std::array<GraphPoolTy::HeldTy, 2> Graphs = {};
  };

  /// Whether a launch is held back, and whether a graph may replay it.
  enum class HeldKernelTy : uint8_t { None, Plain, Replayable };

  /// What was given to the driver last.
  enum class TailTy : uint8_t { Nothing, Other, Kernel, Gather };

  /// What has become of the downloads in the batch, if there are any.
  enum class DownloadStageTy : uint8_t { Collecting, AwaitingKernel, Sent };

  /// How the wait for a gather at the tail has gone so far.
  struct GatherWatchTy {
    unsigned NumPolls = 0;
    /// Is reached when all work before the gather is done.
    CUevent Ready = nullptr;
    /// When that was first seen.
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

  // What is held back, in the order in which it was given.
  /// The kernel waits to see whether a gather can share its graph.
  LaunchTy Kernel;
  HeldKernelTy HeldKernel = HeldKernelTy::None;
  UploadBatchTy Uploads;
  DownloadBatchTy Downloads;

  // These describe the work since the stream was last idle.
  TailTy Tail = TailTy::Nothing;
  DownloadStageTy DownloadStage = DownloadStageTy::Collecting;
  bool HasKernels = false;
  bool MayHavePrinted = false;
  /// The device page that isDeviceMemory() last found to be the host's.
  uintptr_t HostPage = 0;
  UploadBuffersTy UploadBuffers;
  std::array<StagingPoolTy::LoanTy, 2> Rings;

  GatherWatchTy GatherWatch;
};

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_CUDASTREAM_H
