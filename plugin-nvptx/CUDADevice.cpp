//===- CUDADevice.cpp - One NVIDIA GPU ------------------------------------===//

#include "plugin-nvptx/CUDADevice.h"

#include "abi/KernelDescriptor.h"
#include "common/program/StackNeed.h"
#include "common/support/Settings.h"
#include "common/support/Trace.h"
#include "common/support/profile/Ledger.h"
#include "plugin-nvptx/Assembler.h"
#include "plugin-nvptx/CUDAImage.h"
#include "plugin-nvptx/CUDATimer.h"
#include "plugin-nvptx/OtherCode.h"

#include "llvm/ADT/StringExtras.h"

#include <sys/auxv.h>
#include <unistd.h>

namespace backhaul::nvptx {

using AttributeTy = std::pair<CUdevice_attribute, uint32_t *>;

static Error readAttributes(CUdevice Ordinal,
                            ArrayRef<AttributeTy> Attributes) {
  for (auto [Attribute, Field] : Attributes) {
    int Value = 0;
    if (Error Err =
            check(CUDA_CALL(cuDeviceGetAttribute, &Value, Attribute, Ordinal)))
      return Err;
    *Field = Value;
  }
  return Error::success();
}

/// Returns "CUDA-" and the UUID as nvidia-smi and CUDA_VISIBLE_DEVICES spell
/// it.
static Expected<std::string> readUid(CUdevice Ordinal) {
  CUuuid Uuid = {};
  if (Error Err = check(CUDA_CALL(cuDeviceGetUuid_v2, &Uuid, Ordinal)))
    return Err;
  std::string Digits = llvm::toHex(StringRef(Uuid.bytes, sizeof(Uuid.bytes)),
                                   /*LowerCase=*/true);
  for (size_t At : {20, 16, 12, 8})
    Digits.insert(At, "-");
  return "CUDA-GPU-" + Digits;
}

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
  if (Error Err = readUid(Ordinal).moveInto(Info.Uid))
    return Err;

  uint32_t Major = 0;
  uint32_t Minor = 0;
  uint32_t HasPageableAccess = 0;
  const AttributeTy Attributes[] = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &Major},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &Minor},
      {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, &HasPageableAccess},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &Info.NumMultiprocessors},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
       &Info.MaxThreadsPerMultiprocessor},
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, &Info.WarpSize},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &Info.MaxBlocks}};
  if (Error Err = readAttributes(Ordinal, Attributes))
    return Err;

  unsigned ComputeCapability = 10 * Major + Minor;
  Info.Name = Name;
  Info.Vendor = "nvidia";
  Info.VendorId = 11;
  Info.ForeignRuntime = "cuda";
  Info.ForeignRuntimeId = 1;
  Info.Architecture = formatText("sm_{0}", ComputeCapability);
  Info.CompilerOption = "--offload-arch=" + Info.Architecture;
  Info.CanAccessHostMemory = HasPageableAccess;
  Info.NeedsGate = true;
  return std::unique_ptr<GenericDeviceTy>(
      new CUDADeviceTy(Plugin, std::move(Info), Ordinal, ComputeCapability));
}

Expected<DeviceDetailsTy> CUDADeviceTy::queryDetails() const {
  DeviceDetailsTy Details;
  const AttributeTy Attributes[] = {
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &Details.MaxThreadsPerBlock},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, &Details.MaxThreads[0]},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, &Details.MaxThreads[1]},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, &Details.MaxThreads[2]},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &Details.MaxBlocks[0]},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, &Details.MaxBlocks[1]},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, &Details.MaxBlocks[2]},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK,
       &Details.SharedMemoryPerBlock},
      {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, &Details.ClockKHz},
      {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, &Details.MemoryClockKHz}};
  if (Error Err = readAttributes(Ordinal, Attributes))
    return Err;
  if (Error Err = check(CUDA_CALL(cuDriverGetVersion, &Details.DriverVersion)))
    return Err;
  return Details;
}

bool CUDADeviceTy::canRun(const ImageTy &Image) const {
  return Image.runsOn(ComputeCapability);
}

Error CUDADeviceTy::setLimit(CUlimit Limit, std::optional<size_t> Value,
                             StringRef Setting) {
  CUresult Result = Value ? Driver.cuCtxSetLimit(Limit, *Value) : CUDA_SUCCESS;
  if (Result != CUDA_SUCCESS)
    return makeError("the driver refuses {0}={1}: {2}; lower it or unset it",
                     Setting, Value, describe(Result));
  return Error::success();
}

Error CUDADeviceTy::startImpl() {
  profile::StartupTy Startup(getInfo().Name);
  if (Error Err = Context.retain(Ordinal))
    return Err;
  return Context.enter([this]() -> Error {
    if (Error Err = setLimit(CU_LIMIT_STACK_SIZE, settings().StackSize,
                             "LIBOMPTARGET_STACK_SIZE"))
      return Err;
    if (Error Err = setLimit(CU_LIMIT_MALLOC_HEAP_SIZE, settings().HeapSize,
                             "LIBOMPTARGET_HEAP_SIZE"))
      return Err;
    if (Error Err = Traffic.start())
      return Err;
    // The toolkit that built Backhaul may not suit this GPU or this driver.
    if (Error Err = SegmentCopier.load(ComputeCapability)) {
      std::string Reason = llvm::toString(std::move(Err));
      BACKHAUL_DEBUG("Going without the copy kernel and graphs: {0}", Reason);
      return checkUsable();
    }
    if (settings().LaunchGraphs)
      for (size_t Length : {1, 2})
        if (Error Err = getGraphs(Length).create(
                Length, SegmentCopier.getEmptyLaunch()))
          return Err;
    return Error::success();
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
      if (Result == CUDA_ERROR_OUT_OF_MEMORY) {
        // Free the cached modules. The memory pool will retry the allocation.
        getGate().whenQuiet([this] { Modules.releaseIdle(); });
        return nullptr;
      }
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

// Errors are ignored: the memory is then freed with the context.
void CUDADeviceTy::releaseImpl(void *Block, size_t, MemoryKindTy Kind) {
  llvm::consumeError(Context.enter([&] {
    return Kind == MemoryKindTy::Host
               ? Context.check(CUDA_CALL(cuMemFreeHost, Block))
               : Context.check(CUDA_CALL(cuMemFree, toDevicePointer(Block)));
  }));
}

bool CUDADeviceTy::isShared() const { return mayOtherCodeUseDriver(); }

// Freeing device memory waits for all work, as cuCtxSynchronize does, but does
// not invalidate a graph capture on another thread. Errors are ignored: the
// work is then lost with the context.
void CUDADeviceTy::awaitAllWork() {
  llvm::consumeError(Context.enter([this] {
    CUdeviceptr Byte = 0;
    if (!PageHolder && Driver.cuMemAlloc(&Byte, 1) == CUDA_SUCCESS)
      Byte = PageHolder.exchange(Byte);
    return Byte || Driver.cuMemAlloc(&Byte, 1) == CUDA_SUCCESS
               ? Context.check(CUDA_CALL(cuMemFree, Byte))
               : Context.check(Driver.cuCtxSynchronize(), "cuCtxSynchronize");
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

// True for any range inside one allocation or registration of the driver's,
// including device memory.
bool CUDADeviceTy::isPageLocked(const void *Begin, size_t Size) const {
  CUpointer_attribute Attributes[] = {CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                      CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  CUdeviceptr RangeBegin = 0;
  size_t RangeSize = 0;
  void *Values[] = {&RangeBegin, &RangeSize};
  return Driver.cuPointerGetAttributes(std::size(Attributes), Attributes,
                                       Values, toDevicePointer(Begin)) ==
             CUDA_SUCCESS &&
         toAddress(Begin) >= RangeBegin &&
         toAddress(Begin) + Size <= RangeBegin + RangeSize;
}

/// Whether \p Address is in the executable's data, the brk heap, or the part of
/// the stack near the caller, none of which can be device memory.
static bool isPlainlyHostMemory(uintptr_t Address) {
  static const uintptr_t ProgramBegin = getauxval(AT_PHDR);
  return (Address >= ProgramBegin && Address < toAddress(sbrk(0))) ||
         Address / DevicePageSize ==
             toAddress(__builtin_frame_address(0)) / DevicePageSize;
}

// A driver query takes longer than mapping a small item, so obvious host
// addresses are ruled out first.
bool CUDADeviceTy::isDeviceMemory(const void *Address) const {
  CUpointer_attribute Attributes[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                      CU_POINTER_ATTRIBUTE_IS_MANAGED};
  unsigned Type = 0;
  unsigned IsManaged = 0;
  void *Values[] = {&Type, &IsManaged};
  return !isPlainlyHostMemory(toAddress(Address)) &&
         Driver.cuPointerGetAttributes(std::size(Attributes), Attributes,
                                       Values, toDevicePointer(Address)) ==
             CUDA_SUCCESS &&
         Type == CU_MEMORYTYPE_DEVICE && !IsManaged;
}

// Errors are ignored: without peer access, the driver copies through the host.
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

// Every few dozen streams, cuStreamCreate waits for all running kernels. So
// streams are created before any kernel can be waiting for the host.
Error CUDADeviceTy::reserveStreamsImpl() {
  profile::StartupTy Startup("streams of " + getInfo().Name);
  SmallVector<CUDAStreamTy::HandlesTy, 0> Spares(NumReservedStreams);
  for (CUDAStreamTy::HandlesTy &Handles : Spares)
    if (Error Err = Handles.create(Context))
      return Err;
  // Fill the event pool too. A launch takes one event after its uploads, and
  // one after its kernel.
  SmallVector<EventLoanTy, 0> Events(2 * NumReservedStreams);
  for (EventLoanTy &Event : Events)
    if (Error Err = acquireEvent().moveInto(Event))
      return Err;
  std::vector<TimerLoanTy> SpareTimers(settings().Summary ? NumReservedStreams
                                                          : 0);
  for (TimerLoanTy &Timer : SpareTimers)
    if (Error Err = acquireTimer().moveInto(Timer))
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

void CUDADeviceTy::setAside(StreamLoanTy Stream) {
  std::lock_guard Guard(SpareStreamsLock);
  StuckStreams.push_back(std::move(Stream));
  ++NumStuckStreams;
}

bool CUDADeviceTy::hasStuckStreams() {
  while (NumStuckStreams > 0) {
    std::unique_lock Guard(SpareStreamsLock);
    if (StuckStreams.empty())
      return true;
    StreamLoanTy Stream = StuckStreams.pop_back_val();
    Guard.unlock();
    bool IsIdle = llvm::expectedToOptional(Stream->query()).value_or(false);
    if (!IsIdle)
      setAside(std::move(Stream));
    --NumStuckStreams;
    if (!IsIdle)
      return true;
  }
  return false;
}

Expected<std::unique_ptr<GenericEventTy>> CUDADeviceTy::createEventImpl() {
  return CUDAEventTy::create(Context);
}

Expected<TimerLoanTy> CUDADeviceTy::acquireTimer() {
  return Timers.acquire([this] { return CUDATimerTy::create(Context); });
}

Expected<std::vector<char>> CUDADeviceTy::assemble(const ImageTy &Image) {
  return Context.enter([&] { return assemblePTX(Context, Image.getBytes()); });
}

static bool hasOwnDeviceRuntime(const ImageSymbolsTy &Symbols) {
  return llvm::any_of(Symbols.keys(), [](StringRef Name) {
    return Name.ends_with(DescriptorSuffix);
  });
}

Expected<std::unique_ptr<DeviceImageTy>>
CUDADeviceTy::loadImage(const ImageTy &Image, ImageSymbolsTy Symbols) {
  // Larger stacks take device memory, which a program that was built for
  // another runtime may count on having.
  size_t StackNeed = !settings().StackSize && hasOwnDeviceRuntime(Symbols)
                         ? estimateStackNeed(Image)
                         : 0;
  if (StackNeed)
    if (Error Err =
            Context.enter([&] { return Stack.raise(StackNeed, getInfo()); }))
      return Err;
  return CUDAImageTy::load(*this, Image, std::move(Symbols));
}

} // namespace backhaul::nvptx
