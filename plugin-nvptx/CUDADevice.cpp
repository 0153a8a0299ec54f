//===- CUDADevice.cpp - One NVIDIA GPU ------------------------------------===//

#include "plugin-nvptx/CUDADevice.h"

#include "common/Settings.h"
#include "plugin-nvptx/Assembler.h"
#include "plugin-nvptx/CUDAImage.h"
#include "plugin-nvptx/CUDAStream.h"

namespace backhaul::nvptx {

Expected<std::unique_ptr<GenericDeviceTy>>
CUDADeviceTy::create(GenericPluginTy &Plugin, int Index) {
  CUdevice Ordinal = 0;
  if (Error Err = check(CUDA_CALL(cuDeviceGet, &Ordinal, Index)))
    return Err;
  DeviceInfoTy Info;
  char Name[256] = {};
  if (Error Err =
          check(CUDA_CALL(cuDeviceGetName, Name, sizeof(Name), Ordinal)))
    return Err;
  if (Error Err = check(CUDA_CALL(cuDeviceTotalMem, &Info.MemorySize, Ordinal)))
    return Err;

  uint32_t Major = 0;
  uint32_t Minor = 0;
  uint32_t HasPageableAccess = 0;
  const std::pair<CUdevice_attribute, uint32_t *> Attributes[] = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &Major},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &Minor},
      {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, &HasPageableAccess},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &Info.NumMultiprocessors},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
       &Info.MaxThreadsPerMultiprocessor},
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, &Info.WarpSize},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &Info.MaxBlocks}};
  for (auto [Attribute, Field] : Attributes) {
    int Value = 0;
    if (Error Err =
            check(CUDA_CALL(cuDeviceGetAttribute, &Value, Attribute, Ordinal)))
      return Err;
    *Field = Value;
  }

  unsigned ComputeCapability = 10 * Major + Minor;
  Info.Name = Name;
  Info.Vendor = "nvidia";
  Info.ForeignRuntime = "cuda";
  Info.Architecture = formatText("sm_{0}", ComputeCapability);
  Info.CompilerOption = "--offload-arch=" + Info.Architecture;
  Info.CanAccessHostMemory = HasPageableAccess;
  Info.NeedsGate = true;
  return std::unique_ptr<GenericDeviceTy>(
      new CUDADeviceTy(Plugin, std::move(Info), Ordinal, ComputeCapability));
}

bool CUDADeviceTy::canRun(const ImageTy &Image) const {
  unsigned Needed = Image.getComputeCapability();
  switch (Image.getKind()) {
  case ImageTy::KindTy::Cubin:
    return Needed / 10 == ComputeCapability / 10 && Needed <= ComputeCapability;
  case ImageTy::KindTy::PTX:
    return Needed <= ComputeCapability;
  case ImageTy::KindTy::Fatbin:
    return true;
  default:
    return false;
  }
}

Error CUDADeviceTy::setLimit(CUlimit Limit, std::optional<size_t> Value,
                             StringRef Setting) {
  CUresult Result = Value ? Driver.cuCtxSetLimit(Limit, *Value) : CUDA_SUCCESS;
  if (Result != CUDA_SUCCESS)
    return makeError("the driver refuses {0}={1}: {2}; lower it or unset it",
                     Setting, Value, describe(Result));
  return Error::success();
}

Error CUDADeviceTy::createGraphs() {
  for (size_t Length = 1; Length <= std::size(Graphs); ++Length)
    if (Error Err =
            getGraphs(Length).create(Length, SegmentCopier.getEmptyLaunch()))
      return Err;
  return Error::success();
}

Error CUDADeviceTy::startImpl() {
  if (Error Err = Context.retain(Ordinal))
    return Err;
  return Context.enter([this]() -> Error {
    if (Error Err = setLimit(CU_LIMIT_STACK_SIZE, settings().StackSize,
                             "LIBOMPTARGET_STACK_SIZE"))
      return Err;
    if (Error Err = setLimit(CU_LIMIT_MALLOC_HEAP_SIZE, settings().HeapSize,
                             "LIBOMPTARGET_HEAP_SIZE"))
      return Err;
    if (Error Err = SegmentCopier.load(ComputeCapability))
      return Err;
    return settings().LaunchGraphs ? createGraphs() : Error::success();
  });
}

Error CUDADeviceTy::checkUsable() {
  if (Error Err = GenericDeviceTy::checkUsable())
    return Err;
  return Context.checkAlive();
}

Expected<void *> CUDADeviceTy::allocateImpl(size_t Size, MemoryKindTy Kind) {
  return Context.enter([&]() -> Expected<void *> {
    void *Block = nullptr;
    auto Finish = [&](CUresult Result, const char *Name) -> Expected<void *> {
      if (Result == CUDA_ERROR_OUT_OF_MEMORY)
        return nullptr;
      if (Error Err = Context.check(Result, Name))
        return Err;
      return Block;
    };
    auto *Address = reinterpret_cast<CUdeviceptr *>(&Block);
    switch (Kind) {
    case MemoryKindTy::Device:
      return Finish(CUDA_CALL(cuMemAlloc, Address, Size));
    case MemoryKindTy::Host:
      return Finish(
          CUDA_CALL(cuMemHostAlloc, &Block, Size,
                    CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP));
    case MemoryKindTy::Managed:
      return Finish(
          CUDA_CALL(cuMemAllocManaged, Address, Size, CU_MEM_ATTACH_GLOBAL));
    }
    llvm_unreachable("unknown memory kind");
  });
}

// If this fails, the memory has gone with the context or will go with it.
void CUDADeviceTy::releaseImpl(void *Block, size_t, MemoryKindTy Kind) {
  llvm::consumeError(Context.enter([&] {
    return Kind == MemoryKindTy::Host
               ? Context.check(CUDA_CALL(cuMemFreeHost, Block))
               : Context.check(CUDA_CALL(cuMemFree, toDevicePointer(Block)));
  }));
}

Expected<void *> CUDADeviceTy::lockHostMemory(void *Begin, size_t Size) {
  return Context.enter([&]() -> Expected<void *> {
    if (Error Err = Context.check(CUDA_CALL(cuMemHostRegister, Begin, Size,
                                            CU_MEMHOSTREGISTER_PORTABLE |
                                                CU_MEMHOSTREGISTER_DEVICEMAP)))
      return Err;
    CUdeviceptr Address = 0;
    if (Error Err = Context.check(
            CUDA_CALL(cuMemHostGetDevicePointer, &Address, Begin, 0)))
      return Err;
    return toPointer(Address);
  });
}

Error CUDADeviceTy::unlockHostMemory(void *Begin) {
  return Context.enter(
      [&] { return Context.check(CUDA_CALL(cuMemHostUnregister, Begin)); });
}

// Where this fails, the driver copies through the host.
void CUDADeviceTy::connectPeer(GenericDeviceTy &Peer) {
  auto &Other = static_cast<CUDADeviceTy &>(Peer);
  uint64_t Bit = uint64_t{1} << (Other.Ordinal % 64);
  if (&Other == this || (ConnectedPeers.fetch_or(Bit) & Bit))
    return;
  llvm::consumeError(Context.enter([&] {
    return Context.check(
        CUDA_CALL(cuCtxEnablePeerAccess, Other.Context.getHandle(), 0));
  }));
}

Expected<bool> CUDADeviceTy::queryNativeStream(void *Stream) {
  return Context.enter([&] {
    return Context.checkReady(
        CUDA_CALL(cuStreamQuery, static_cast<CUstream>(Stream)));
  });
}

// Every few dozen streams, cuStreamCreate waits for all running kernels.
Error CUDADeviceTy::reserveStreamsImpl() {
  SmallVector<CUDAStreamTy::HandlesTy, 0> Spares(NumReservedStreams);
  for (CUDAStreamTy::HandlesTy &Handles : Spares)
    if (Error Err = Handles.create(Context))
      return Err;
  // One marks a launch's uploads, and one its end.
  SmallVector<EventLoanTy, 0> Events(size_t{2} * NumReservedStreams);
  for (EventLoanTy &Event : Events)
    if (Error Err = acquireEvent().moveInto(Event))
      return Err;
  std::lock_guard Guard(SpareStreamsLock);
  SpareStreams = std::move(Spares);
  return Error::success();
}

Expected<std::unique_ptr<GenericStreamTy>> CUDADeviceTy::createStreamImpl() {
  CUDAStreamTy::HandlesTy Handles;
  {
    std::lock_guard Guard(SpareStreamsLock);
    if (!SpareStreams.empty())
      Handles = SpareStreams.pop_back_val();
  }
  if (Error Err = Handles.Stream ? Error::success() : Handles.create(Context))
    return Err;
  return CUDAStreamTy::create(*this, Handles);
}

Expected<std::unique_ptr<GenericEventTy>> CUDADeviceTy::createEventImpl() {
  return CUDAEventTy::create(Context);
}

Expected<std::vector<char>> CUDADeviceTy::assembleImpl(const ImageTy &Image) {
  return Context.enter([&] { return assemblePTX(Context, Image.getBytes()); });
}

Expected<std::unique_ptr<DeviceImageTy>>
CUDADeviceTy::loadImageImpl(const ImageTy &Image, ImageSymbolsTy Symbols) {
  return CUDAImageTy::load(*this, Image, std::move(Symbols));
}

} // namespace backhaul::nvptx
