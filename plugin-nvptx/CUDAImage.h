//===- CUDAImage.h - A CUDA module and its kernels --------------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_NVPTX_CUDAIMAGE_H
#define BACKHAUL_PLUGIN_NVPTX_CUDAIMAGE_H

#include "common/program/KernelCatalog.h"
#include "plugin-nvptx/Launch.h"
#include "plugin-nvptx/ModuleCache.h"

namespace backhaul::nvptx {

class CUDADeviceTy;

/// A kernel of a loaded module.
class CUDAKernelTy final : public GenericKernelTy {
public:
  CUDAKernelTy(CUDADeviceTy &Device, CUmodule Module, CUfunction Function,
               uint32_t MaxThreads, bool MayPrint, bool HasClusters,
               const KernelFactsTy &Facts);

  Expected<size_t> queryParameterSize() override;
  Expected<uint32_t> queryBestBlockSize(size_t SharedMemory) override;
  Expected<uint32_t> queryResidentBlocks(uint32_t Threads,
                                         size_t SharedMemory) override;
  KernelFactsTy getFacts() const override { return Facts; }
  Expected<TimerLoanTy> acquireTimer() override;

  bool mayPrint() const { return MayPrint; }

  /// Fills in \p Launch, and raises the kernel's limit of dynamic shared memory
  /// if needed. The context must be current.
  Error prepare(const LaunchGeometryTy &Geometry, StringRef Parameters,
                LaunchTy &Launch);

  /// Whether this launch may use a graph. The first does not, since a graph is
  /// wasted on a kernel that runs only once. Call it once for each launch.
  bool suitsGraph() {
    return !HasClusters && (WasLaunched.load(std::memory_order_relaxed) ||
                            WasLaunched.exchange(true));
  }

private:
  Error allowSharedMemory(size_t Size);

  CUDADeviceTy &Device;
  ContextTy &Context;
  const CUmodule Module;
  const CUfunction Function;
  const bool MayPrint;
  const bool HasClusters;
  std::atomic<bool> WasLaunched = false;
  /// The kernel's limit of dynamic shared memory. It only grows, and only under
  /// SharedMemoryLock.
  std::atomic<uint32_t> AllowedSharedMemory = 0;
  std::mutex SharedMemoryLock;
  const KernelFactsTy Facts;
};

/// A loaded module, with its device constructors and destructors.
class CUDAImageTy final : public DeviceImageTy {
public:
  static Expected<std::unique_ptr<DeviceImageTy>>
  load(CUDADeviceTy &Device, const ImageTy &Image, ImageSymbolsTy Symbols);
  ~CUDAImageTy() override;

  Expected<DeviceGlobalTy> getGlobal(StringRef Name) override;
  Expected<std::unique_ptr<GenericKernelTy>> getKernel(StringRef Name) override;
  Error launchConstructors(GenericStreamTy &Stream) override;
  Error launchDestructors(GenericStreamTy &Stream) override {
    return launchList(Destructors, Stream);
  }
  bool hasDestructors() const override { return Destructors.Kernel != nullptr; }

private:
  /// An image's constructors or destructors. Clang emits a global that points
  /// to each function, and a kernel that calls an array of such pointers. The
  /// runtime has to build that array.
  struct FunctionListTy {
    std::unique_ptr<GenericKernelTy> Kernel;
    /// The device addresses of those globals, sorted by priority.
    SmallVector<void *, 0> Pointers;
    std::array<void *, 2> Bounds = {};
    AllocationTy Array;
  };

  CUDAImageTy(CUDADeviceTy &Device, ModuleCacheTy::ModuleTy Module,
              ImageSymbolsTy Symbols)
      : DeviceImageTy(std::move(Symbols)), Device(Device),
        Module(std::move(Module)) {}

  /// \p Kind is "init" or "fini".
  Error prepareList(FunctionListTy &List, StringRef Kind);
  Error launchList(FunctionListTy &List, GenericStreamTy &Stream);

  CUDADeviceTy &Device;
  ModuleCacheTy::ModuleTy Module;
  FunctionListTy Constructors;
  FunctionListTy Destructors;
  /// Empty unless the summary is on.
  KernelCatalogTy Catalog;
};

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_CUDAIMAGE_H
