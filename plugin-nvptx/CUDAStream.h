//===- CUDAStream.h - A non-blocking CUDA stream ----------------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_NVPTX_CUDASTREAM_H
#define BACKHAUL_PLUGIN_NVPTX_CUDASTREAM_H

#include "plugin-nvptx/GraphPool.h"
#include "plugin-nvptx/SegmentCopier.h"
#include "plugin-nvptx/StagingRing.h"

namespace backhaul::nvptx {

class CUDADeviceTy;

class CUDAEventTy final : public GenericEventTy {
public:
  static Expected<std::unique_ptr<GenericEventTy>> create(ContextTy &Context,
                                                          EventKindTy Kind);

  CUevent getHandle() const { return Handle; }

  /// The context has to be current.
  Error record(CUstream Stream, bool FollowsPrinting = false);
  Expected<bool> isReached() override;
  Error synchronize() override;
  Error printOutput() override;

private:
  CUDAEventTy(ContextTy &Context, CUevent Handle, EventKindTy Kind)
      : Context(Context), Handle(Handle), Kind(Kind) {}

  Error awaitInDriver();

  ContextTy &Context;
  const CUevent Handle;
  const EventKindTy Kind;
  std::atomic<bool> MayHaveOutput = false;
};

/// Collects small copies into batches, and stages large ones. It spins or
/// sleeps by its own choice, whatever the context's scheduling flags are.
class CUDAStreamTy final : public GenericStreamTy {
public:
  struct HandlesTy {
    Error create(ContextTy &Context);

    CUstream Stream = nullptr;
    /// Puts a thread that waits for it to sleep.
    CUevent Alarm = nullptr;
  };

  static Expected<std::unique_ptr<GenericStreamTy>> create(CUDADeviceTy &Device,
                                                           HandlesTy Handles);

  Error upload(void *To, const void *From, size_t Size) override;
  Error download(void *To, const void *From, size_t Size) override;
  Error copy(void *To, const void *From, size_t Size) override;
  Error fillWithPattern(void *To, StringRef Pattern, size_t Size) override;
  Error launchFlat(GenericKernelTy &Code, const LaunchGeometryTy &Geometry,
                   StringRef Parameters) override;
  Error callHost(void (*Function)(void *), void *Argument) override;
  Error record(GenericEventTy &Event) override;
  Error waitFor(GenericEventTy &Event) override;
  Error flush() override;
  Expected<bool> query() override;
  Error synchronize() override;
  void *getNativeHandle() override { return Handle; }

private:
  struct PacketsTy {
    PacketTy Upload;
    PacketTy Download;
  };

  /// What was given to the driver last.
  enum class TailTy : uint8_t { Other, Kernel, Gather };

  CUDAStreamTy(CUDADeviceTy &Device, HandlesTy Handles, AllocationTy Packets);

  PacketsTy &getPackets() { return *static_cast<PacketsTy *>(Packets.get()); }
  bool hasUnsentDownloads() const {
    return !Downloads.isEmpty() && !AreDownloadsSent;
  }

  /// Sends what is held back, and then runs \p Body in the context.
  template <typename BodyTy> Error submit(BodyTy Body);
  Error sendKernel();
  Error sendUploads();
  LaunchTy prepareGather();
  Error sendDownloads();
  bool isInPool(ArrayRef<SegmentTy> Segments);

  bool isWorthAKernel(ArrayRef<SegmentTy> Segments);
  Error copyLarge(void *To, const void *From, size_t Size, bool IsUpload);
  Expected<bool> pollDevice();
  Error complete();

  CUDADeviceTy &Device;
  ContextTy &Context;
  const CUstream Handle;
  const CUevent Alarm;
  AllocationTy Packets;

  // What is held back, in the order in which it was given.
  /// The kernel waits to see whether a gather can share its graph.
  LaunchTy Kernel;
  bool IsKernelHeld = false;
  UploadBatchTy Uploads;
  /// Where uploads are assembled; pageable, for the driver copies that soonest.
  std::unique_ptr<char[]> UploadBuffer;
  DownloadBatchTy Downloads;

  // These describe the work since the stream was last idle.
  TailTy Tail = TailTy::Other;
  bool IsUploadPacketInUse = false;
  bool AreDownloadsSent = false;
  bool MayHavePrinted = false;
  unsigned NumPolls = 0;
  /// By their length.
  std::array<GraphPoolTy::HeldTy, 2> Graphs;
  std::array<StagingPoolTy::LoanTy, 2> Rings;
};

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_CUDASTREAM_H
