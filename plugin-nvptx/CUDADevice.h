//===- CUDADevice.h - One NVIDIA GPU ----------------------------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_NVPTX_CUDADEVICE_H
#define BACKHAUL_PLUGIN_NVPTX_CUDADEVICE_H

#include "plugin-nvptx/CUDAStream.h"
#include "plugin-nvptx/KernelTraffic.h"
#include "plugin-nvptx/ModuleCache.h"

namespace backhaul::nvptx {

/// One GPU, with the context, pools and caches that its streams share.
class CUDADeviceTy final : public GenericDeviceTy {
public:
  /// Asks the driver about its device \p Index, but makes no context.
  static Expected<std::unique_ptr<GenericDeviceTy>>
  create(GenericPluginTy &Plugin, int Index);

  Expected<DeviceDetailsTy> queryDetails() const override;
  bool canRun(const ImageTy &Image) const override;
  Expected<void *> lockHostMemory(void *Begin, size_t Size) override;
  Error unlockHostMemory(void *Begin) override;
  bool isPageLocked(const void *Begin, size_t Size) const override;
  bool isDeviceMemory(const void *Address) const override;
  void connectPeer(GenericDeviceTy &Peer) override;
  NativeHandlesTy getNativeHandles() const override {
    return {Ordinal, Context.getHandle()};
  }
  Expected<bool> queryNativeStream(void *Stream) override;
  Error checkUsable() override;

  ContextTy &getContext() { return Context; }
  SegmentCopierTy &getSegmentCopier() { return SegmentCopier; }
  /// The pool of graphs with \p Length kernels, which is 1 or 2.
  GraphPoolTy &getGraphs(size_t Length) { return Graphs[Length - 1]; }

  KernelTrafficTy &getTraffic() { return Traffic; }

  /// Keeps \p Stream out of the pool until the gather that is stuck in it has
  /// run.
  void setAside(StreamLoanTy Stream);
  /// Whether any stream is still stuck, which shows that the GPU is full.
  /// Returns those that it finds idle to the pool.
  bool hasStuckStreams();

  Expected<TimerLoanTy> acquireTimer();

  ModuleCacheTy &getModules() { return Modules; }
  StagingPoolTy &getStagingPool() { return StagingPool; }

private:
  CUDADeviceTy(GenericPluginTy &Plugin, DeviceInfoTy Info, CUdevice Ordinal,
               unsigned ComputeCapability)
      : GenericDeviceTy(Plugin, std::move(Info)), Ordinal(Ordinal),
        ComputeCapability(ComputeCapability) {}

  Error startImpl() override;
  Error reserveStreamsImpl() override;

  Error setLimit(CUlimit Limit, std::optional<size_t> Value, StringRef Setting);
  Expected<void *> allocateImpl(size_t Size, MemoryKindTy Kind) override;
  void releaseImpl(void *Block, size_t Size, MemoryKindTy Kind) override;
  Expected<std::unique_ptr<GenericStreamTy>> createStreamImpl() override;
  Expected<std::unique_ptr<GenericEventTy>> createEventImpl() override;
  bool isBusy() const override { return Traffic.isBusy(); }
  bool isShared() const override;
  void awaitAllWork() override;
  Expected<std::vector<char>> assemble(const ImageTy &Image) override;
  Expected<std::unique_ptr<DeviceImageTy>>
  loadImage(const ImageTy &Image, ImageSymbolsTy Symbols) override;

  const CUdevice Ordinal;
  const unsigned ComputeCapability;
  ContextTy Context{*this};
  SegmentCopierTy SegmentCopier{Context};
  KernelTrafficTy Traffic{Context};
  StackLimitTy Stack{Context};
  GraphPoolTy Graphs[2] = {{Context, Stack}, {Context, Stack}};

  StagingPoolTy StagingPool{*this, Context};
  ModuleCacheTy Modules{*this, Context};
  ResourcePoolTy<KernelTimerTy> Timers;
  /// Streams created in advance. Only the driver's handles are kept, since a
  /// whole CUDAStreamTy also takes pinned host memory.
  SmallVector<CUDAStreamTy::HandlesTy, 0> SpareStreams;
  SmallVector<StreamLoanTy, 0> StuckStreams;
  /// Guards SpareStreams and StuckStreams.
  std::mutex SpareStreamsLock;
  std::atomic<unsigned> NumStuckStreams = 0;
  /// A one-byte allocation that is never freed, so that the driver need not get
  /// a new page for each call of awaitAllWork().
  std::atomic<CUdeviceptr> PageHolder = 0;
  /// One bit, by ordinal, for each peer that connectPeer() has tried.
  std::atomic<uint64_t> ConnectedPeers = 0;
};

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_CUDADEVICE_H
