//===- RegionChain.cpp - Regions with no wait between them ----------------===//

#include "api/openmp/launch/RegionChain.h"

#include "api/openmp/Failure.h"
#include "common/support/Trace.h"

#include "llvm/ADT/StringExtras.h"

namespace backhaul::omptarget::chain {

/// A chain ends at this length. That bounds the memory that it holds, and costs
/// each region only a small share of a wait.
static constexpr size_t MaxLength = 64;

/// A GPU has this many hardware queues by default. Further streams share them,
/// and a kernel that waits in a queue then holds up other threads' work.
static constexpr unsigned MaxStreams = 8;

namespace {
struct ChainTy {
  DeviceTy &Device;
  /// The last region has the stream. Only the chain's thread changes this list,
  /// and it holds RegistryTy::Lock to do so.
  SmallVector<std::unique_ptr<TargetRegionTy>, 8> Regions = {};
};

/// The open chains of all threads, for the report of a fault.
struct RegistryTy {
  std::mutex Lock;
  SmallVector<const ChainTy *, 4> Chains;
};
} // namespace

/// Owns the chain. It needs no destructor, since a chain always ends before its
/// thread does.
static thread_local ChainTy *OpenChain = nullptr;

bool isOpen() { return OpenChain; }

/// While the chain holds its libraries, its thread must neither start a device
/// nor load a library. Both may need the loader's lock, whose holder may be in
/// dlclose, waiting for the chain. Mappers run the user's code, and a deferred
/// region outlives the call.
static bool canContinue(int64_t DeviceNumber,
                        const KernelArgumentsTy &Request) {
  DeviceTy &Device = OpenChain->Device;
  return resolveDefault(DeviceNumber) == Device.getNumber() &&
         Device.getPrograms().hasLoadedAll() && !Request.Mappers &&
         !(Request.Flags & KernelArgumentsTy::NoWaitFlag);
}

AdmissionTy admit(int64_t DeviceNumber, const KernelArgumentsTy &Request) {
  // During exit, demand() blocks while exit waits for the chain's admissions.
  if (OpenChain && canContinue(DeviceNumber, Request))
    if (std::optional<AdmissionTy> Admission = AdmissionTy::tryRequest())
      return std::move(*Admission);
  end();
  return AdmissionTy::demand("a target construct");
}

bool isPossible(DeviceTy &Device) {
  // Tools and traces would see the order of events change.
  if (ObservationTy::isWatched() ||
      trace::Mask.load(std::memory_order_relaxed) || Device.sharesHostMemory())
    return false;
  // A chain needs the stream's thread, and handing a kernel to that thread
  // costs more than running it here.
  if (Device.getGeneric().runsKernelsInline())
    return false;
  unsigned NumStreams = 0;
  Device.getGeneric().forEachStream([&](GenericStreamTy &) { ++NumStreams; });
  return NumStreams <= MaxStreams;
}

static void append(std::unique_ptr<TargetRegionTy> Region) {
  RegistryTy &Registry = immortal<RegistryTy>();
  std::lock_guard Guard(Registry.Lock);
  if (!OpenChain) {
    OpenChain = new ChainTy{Region->getDevice()};
    Registry.Chains.push_back(OpenChain);
  }
  OpenChain->Regions.push_back(std::move(Region));
}

/// After a failure the chain stays registered, so that the report names its
/// kernels.
static Error finishRegions() {
  if (Error Err = OpenChain->Regions.back()->wait())
    return Err;
  std::unique_ptr<ChainTy> Ended(std::exchange(OpenChain, nullptr));
  {
    RegistryTy &Registry = immortal<RegistryTy>();
    std::lock_guard Guard(Registry.Lock);
    llvm::erase(Registry.Chains, Ended.get());
  }
  for (std::unique_ptr<TargetRegionTy> &Region : Ended->Regions)
    if (Error Err = Region->unmap())
      return Err;
  return Error::success();
}

void end() {
  if (!OpenChain)
    return;
  DeviceTy &Device = OpenChain->Device;
  if (Error Err = finishRegions())
    die(Device, std::move(Err));
}

Error run(std::unique_ptr<TargetRegionTy> Owned,
          const KernelArgumentsTy &Request, const char *Source) {
  TargetRegionTy &Region = *Owned;
  // A calling kernel takes locks and keeps the gate from becoming quiet, which
  // it must not do while it waits behind other kernels.
  if (Region.mayCallHost())
    end();
  if (OpenChain)
    Region.follow(*OpenChain->Regions.back());
  append(std::move(Owned));
  if (Error Err = Region.launch(Request, Source, /*IsWaitNext=*/true))
    return Err;
  return Region.canBeLeftRunning() && OpenChain->Regions.size() < MaxLength
             ? Region.start()
             : finishRegions();
}

std::string describeEarlierKernels(const DeviceTy &Device) {
  RegistryTy &Registry = immortal<RegistryTy>();
  std::lock_guard Guard(Registry.Lock);
  SmallVector<std::string> Kernels;
  for (const ChainTy *Chain : Registry.Chains)
    if (&Chain->Device == &Device)
      for (const auto &Region : llvm::drop_end(Chain->Regions))
        if (std::string Kernel = Region->describe();
            !llvm::is_contained(Kernels, Kernel))
          Kernels.push_back(std::move(Kernel));
  return llvm::join(Kernels, ", ");
}

} // namespace backhaul::omptarget::chain
