//===- TargetRegion.cpp - One run of a target construct -------------------===//

#include "api/openmp/launch/TargetRegion.h"

#include "abi/RegionChains.h"
#include "api/openmp/launch/LaunchGeometry.h"
#include "common/device/GenericPlugin.h"
#include "common/process/Libomp.h"

#include <omp.h>

namespace backhaul::omptarget {

Error TargetRegionTy::allocatePrivate(MapItemTy &Item) {
  Expected<AllocationTy> Storage = Data.allocate(Item, /*Padding=*/0);
  if (!Storage)
    return Storage.takeError();
  Item.Shift = toAddress(Storage->get()) - Item.Begin;
  PrivateStorage.push_back(std::move(*Storage));
  return Error::success();
}

void TargetRegionTy::releasePrivate() {
  for (const AllocationTy &Storage : PrivateStorage)
    DataOperationTy::noteRelease(toAddress(Storage.get()), Device.getNumber());
  PrivateStorage.clear();
}

/// The bytes that a reduction across teams needs, or zero if there is none.
static size_t getReductionSize(const RegionKernelTy &Code,
                               const KernelArgumentsTy &Request,
                               size_t NumBlocks) {
  if (Code.Descriptor)
    return Code.Descriptor->ReductionRecordSize * NumBlocks;
  const KernelConfigurationTy &Kernel = Code.Configuration;
  size_t Length = Request.isOfClang23()
                      ? NumBlocks
                      : static_cast<uint32_t>(Kernel.ReductionLength);
  return std::max(Kernel.ReductionElementSize, 0) * Length;
}

Error TargetRegionTy::allocateReductionBuffer(
    const KernelArgumentsTy &Request) {
  const RegionKernelTy &Code = *Kernel.Kernel;
  size_t Size = getReductionSize(Code, Request, Geometry.Blocks[0]);
  if (!Size && !(Request.isOfClang23() && Request.DynamicSharedMemory))
    return Error::success();
  return Code.Program->SpareBuffer.take(Device.getGeneric(), Size)
      .moveInto(ReductionBuffer);
}

/// For a CPU kernel without teams, clang applies `thread_limit` only to the
/// launching task, whose state the kernel does not see.
static void passThreadLimit(const KernelArgumentsTy &Request,
                            LaunchGeometryTy &Geometry) {
  // libomp would apply the limit to the number of teams too.
  bool HasOneTeam = Request.Teams[0] == 1 || Request.Teams[0] == -1;
  if (!HasOneTeam || !Request.Threads[0] || omp_get_thread_limit() == INT_MAX)
    return;
  Geometry.CPUThreadLimit = Request.Threads[0];
  Geometry.CPUCallWithLimit = [](uint32_t Limit, function_ref<void()> Call) {
    runInOwnTask([&](int32_t Thread) {
      __kmpc_set_thread_limit(nullptr, Thread, static_cast<int32_t>(Limit));
      Call();
    });
  };
}

Error TargetRegionTy::allocate(const KernelArgumentsTy &Request) {
  ObservationTy::ScopeTy Scope(Observation.get());
  const RegionKernelTy &Code = *Kernel.Kernel;
  Geometry = chooseGeometry(
      Request, Code.Configuration, Code.Code->getMaxThreads(),
      Device.getGeneric().getInfo(), settings(), Code.getTraits());
  Geometry.CPUMayRunInline = true;
  if (Device.getGeneric().getPlugin().isHost())
    passThreadLimit(Request, Geometry);
  Error Err = allocateReductionBuffer(Request);
  for (MapItemTy &Item : Data.Items)
    if (!Err && Item.Role == RoleTy::Private)
      Err = allocatePrivate(Item);
  if (!Err)
    Err = Data.acquire();
  if (Err)
    releasePrivate();
  return Err;
}

/// Whatever the program allocated or associated by other means may be pinned or
/// managed memory, and some devices can reach all of the host's.
bool TargetRegionTy::isInDeviceMemory(const MapItemTy &Item) {
  if (Item.Role == RoleTy::Private || !Item.Base)
    return true;
  if (Item.Use >= 0 &&
      Data.Uses[Item.Use].Mapping->Kind != MappingTy::KindTy::Associated)
    return true;
  MemoryPoolTy &Pool = Device.getGeneric().getPool(MemoryKindTy::Device);
  return Pool.findExtent(Item.Begin + Item.Shift).second != 0;
}

void TargetRegionTy::checkReach() {
  const RegionKernelTy &Code = *Kernel.Kernel;
  KernelReachTy Reach = {};
  if (!Code.Program->getCode().readInitialValue(Code.Entry->Name + ReachSuffix,
                                                &Reach, sizeof(Reach)) ||
      Reach.Version != ChainVersion)
    return;
  unsigned Index = 0;
  for (const MapItemTy &Item : Data.Items) {
    if (!Item.has(OMP_MAP_TARGET_PARAM))
      continue;
    Index += Kernel.Pin->ABI.LaunchEnvironmentIndex == Index;
    if (Reach.hasParameter(Index++) && !isInDeviceMemory(Item))
      return;
  }
  StaysOnDevice = true;
}

bool TargetRegionTy::canBeLeftRunning() {
  // A large upload may still be reading the host's memory.
  auto IsLargeCopy = [](const MapItemTy &Item) {
    return Item.Role == RoleTy::Private &&
           Item.Size > GenericStreamTy::SnapshotLimit;
  };
  auto IsChanged = [](const UseTy &Use) { return Use.IsNew || Use.HasUploads; };
  return StaysOnDevice && llvm::none_of(Data.Items, IsLargeCopy) &&
         llvm::none_of(Data.Uses, IsChanged) && Downloader.hasNothingToDo();
}

Error TargetRegionTy::uploadPrivate(GenericStreamTy &Stream,
                                    const KernelArgumentsTy &Request) {
  ArrayRef<MapItemTy> Items = Data.Items;
  for (const MapItemTy &Item : Items) {
    if (Item.Role == RoleTy::Private && Item.has(OMP_MAP_TO)) {
      if (Error Err = Transfers.uploadBytes(Item.Begin, Item.Size, Item.Shift,
                                            Item.Name))
        return Err;
    } else if (Item.Role == RoleTy::PrivateAttach && Item.Use >= 0) {
      if (Error Err = Transfers.writePointer(
              Item.Pointer + Items[Item.Parent].Shift, Item.Base + Item.Shift))
        return Err;
    }
  }
  if (!ReductionBuffer.Memory)
    return Error::success();
  return Request.isOfClang23() ? ReductionBuffer.prepareForClang23(
                                     Stream, Request.DynamicSharedMemory)
                               : ReductionBuffer.prepare(Stream);
}

SmallVector<void *, 16>
TargetRegionTy::getArguments(const KernelArgumentsTy &Request) {
  SmallVector<void *, 16> Arguments;
  for (const MapItemTy &Item : Data.Items)
    if (Item.has(OMP_MAP_TARGET_PARAM))
      Arguments.push_back(toPointer(Item.Base + Item.Shift));
  // To the device runtime, a pointer of all ones means that there is no launch
  // environment.
  uintptr_t Environment = ReductionBuffer.Memory
                              ? toAddress(ReductionBuffer.Memory.get())
                              : UINTPTR_MAX;
  const RegionKernelTy &Code = *Kernel.Kernel;
  if (Code.Descriptor && Code.Descriptor->has(KernelDescriptorTy::SplitsBlocks))
    Environment =
        (Environment & ~MaySplitBit) |
        (maySplitBlocks(Request, Code.Configuration, settings()) ? MaySplitBit
                                                                 : 0);
  if (!Request.isOfClang23()) {
    if (std::optional<unsigned> Index = Kernel.Pin->ABI.LaunchEnvironmentIndex)
      Arguments.insert(Arguments.begin() + *Index, toPointer(Environment));
    return Arguments;
  }
  if (!Arguments.empty())
    Arguments.back() = toPointer(Environment);
  if (Device.getGeneric().getPlugin().isHost())
    return {storeArguments(Arguments)};
  return Arguments;
}

void *TargetRegionTy::storeArguments(ArrayRef<void *> Arguments) {
  size_t Count = Arguments.size();
  StoredArguments.resize(2 * Count);
  for (size_t Index = 0; Index < Count; ++Index) {
    StoredArguments[Count + Index] = Arguments[Index];
    StoredArguments[Index] =
        static_cast<void *>(&StoredArguments[Count + Index]);
  }
  return static_cast<void *>(StoredArguments.data());
}

static Error launchFlat(GenericStreamTy &Stream, GenericKernelTy &Kernel,
                        const LaunchGeometryTy &Geometry,
                        const KernelArgumentsTy &Request) {
  auto [Size, Data] =
      *reinterpret_cast<const FlatParametersTy *>(Request.Begins);
  Expected<StringRef> Parameters = Kernel.trimParameters({Data, Size});
  return Parameters ? Stream.launchFlat(Kernel, Geometry, *Parameters)
                    : Parameters.takeError();
}

Error TargetRegionTy::launch(const KernelArgumentsTy &Request,
                             const char *Source, bool IsWaitNext) {
  ObservationTy::ScopeTy Scope(Observation.get());
  if (Error Err =
          IsWaitNext ? Error::success() : Device.getGeneric().reserveStreams())
    return Err;
  Expected<GenericStreamTy &> Stream = Transfers.getStream();
  if (!Stream)
    return Stream.takeError();
  if (Error Err = uploadPrivate(*Stream, Request))
    return Err;
  if (Error Err = Uploader.queue())
    return Err;

  const RegionKernelTy &Code = *Kernel.Kernel;
  if (Error Err = checkBlockSize(Code.Entry->Name, Geometry,
                                 Code.Code->getMaxThreads()))
    return Err;
  // The heap makes do with less when memory is short, so it comes after the
  // region's data.
  if (Error Err = Code.Program->getCode()
                      .reserveHeap(Code.Descriptor, Geometry)
                      .moveInto(HeapReservation))
    return Err;
  if (mayCallHost())
    Code.Scratch.apply(*Code.Code, Geometry);
  traceLaunch(Device.getNumber(), Code.Entry->Name, Geometry,
              Code.Configuration);
  Location = Source;
  if (llvm::any_of(Data.Items, UnmappedPointersTy::isUnmapped) &&
      !Device.sharesHostMemory())
    UnmappedPointers.emplace(Device.getGeneric(), Code.Entry->Name, Data.Items);
  Running.emplace(*Stream, getServer(), Code.Entry->Name.c_str(), Source);
  if (Error Err =
          Running->mayCallHost() ? Device.prepareForCalls() : Error::success())
    return Err;
  auto Launch = [&] {
    return Request.Flags & KernelArgumentsTy::FlatFlag
               ? launchFlat(*Stream, *Code.Code, Geometry, Request)
               : Stream->launch(*Code.Code, Geometry, getArguments(Request));
  };
  if (Error Err = Observation ? Observation->submitKernel(
                                    {Device.getGeneric(), *Stream, *Code.Code,
                                     Code.Entry->Name, Geometry, IsWaitNext},
                                    Request.Teams[0], Launch)
                              : Launch())
    return Err;
  if (Error Err = Running->markLaunched())
    return Err;
  // Prefetch only if the caller waits next and the kernel cannot call the host.
  // Streams share the hardware's queues, so work that is queued behind a long
  // kernel would hold up other streams.
  return IsWaitNext && !Running->mayCallHost() && settings().PrefetchResults
             ? Downloader.prefetch()
             : Error::success();
}

Error TargetRegionTy::finish() {
  Error Err = wait();
  return Err ? std::move(Err) : unmap();
}

Error TargetRegionTy::wait() {
  ObservationTy::ScopeTy Scope(Observation.get());
  return Running->wait();
}

Error TargetRegionTy::unmap() {
  ObservationTy::ScopeTy Scope(Observation.get());
  if (Observation)
    Observation->endKernel();
  releasePrivate();
  if (ReductionBuffer.Memory && Kernel.Kernel->Descriptor)
    Kernel.Kernel->Program->SpareBuffer.offer(ReductionBuffer);
  Transfers.noteIdle();
  Uploader.markPresent();
  return Downloader.finish();
}

} // namespace backhaul::omptarget
