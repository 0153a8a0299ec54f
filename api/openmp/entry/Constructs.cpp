//===- Constructs.cpp - The device constructs -----------------------------===//

#include "api/openmp/entry/Constructs.h"

#include "Toolchains.h"
#include "api/openmp/Failure.h"
#include "api/openmp/launch/RegionChain.h"
#include "api/openmp/launch/TargetTask.h"
#include "api/openmp/mapping/MappingTrace.h"

namespace backhaul::omptarget {

static constexpr int RanOnDevice = 0;
static constexpr int RunOnHost = 1;

/// Prefixes the construct's source location, if the program was built with -g.
static Error locate(Error Err, CallSiteTy Site) {
  trace::SourceLocationTy Source(Site.Source);
  return Source.isKnown() ? prefixError(Source.str(), std::move(Err))
                          : std::move(Err);
}

static void dieOnError(DeviceTy &Device, CallSiteTy Site, Error Err) {
  // A fault may come from another construct's kernel, so it gets no source
  // location.
  if (Err)
    die(Device, Device.getGeneric().hasFaulted()
                    ? std::move(Err)
                    : locate(std::move(Err), Site));
}

static void traceTable(DeviceTy &Device, CallSiteTy Site) {
  if (LLVM_UNLIKELY(trace::Mask.load(std::memory_order_relaxed) &
                    trace::DumpTable))
    printMappingTable(Device.getNumber(), Device.getMappings(), Site.Source);
}

static Expected<ProgramSetTy::PinnedKernelTy>
findKernel(DeviceTy &Device, const void *Key, ArrayRef<MapItemTy> Items) {
  // A chain is continued only if there is nothing to load.
  if (Error Err =
          chain::isOpen() ? Error::success() : Device.prepare(Items, Key))
    return Err;
  return Device.getPrograms().findKernel(Key);
}

int runTargetRegion(CallSiteTy Site, int64_t DeviceNumber, const void *Key,
                    const KernelArgumentsTy &Request, bool MayChain) {
  bool IsNoWait = Request.Flags & KernelArgumentsTy::NoWaitFlag;
  // If a chain stays open, its device has run a kernel. So no failure below
  // returns to the host with the chain's kernels still running.
  AdmissionTy Admission = chain::admit(DeviceNumber, Request);
  DeviceTy *Device = selectDevice(DeviceNumber);
  if (!Device)
    return RunOnHost;
  if (!Request.isKnown()) {
    fallBackOrDie(Device,
                  makeError("the kernel's arguments have the unknown ABI "
                            "version {0}; {1}",
                            Request.Version, UseKnownCompiler));
    return RunOnHost;
  }

  traceArguments(Device->getNumber(), ConstructTy::Target, Site.Source,
                 Request.getMaps());
  MapItemsTy Items;
  dieOnError(*Device, Site,
             decodeItems(Request.getMaps(), ConstructTy::Target, Items));
  Expected<ProgramSetTy::PinnedKernelTy> Kernel =
      findKernel(*Device, Key, Items);
  if (!Kernel) {
    fallBackOrDie(Device, Kernel.takeError());
    return RunOnHost;
  }

  auto Observation =
      ObservationTy::begin(ConstructTy::Target, Site, Device->getNumber(),
                           IsNoWait, Kernel->Kernel->Entry->Name);
  auto Region = std::make_unique<TargetRegionTy>(
      std::move(Admission), *Device, std::move(*Kernel), std::move(Items),
      std::move(Observation));
  if (Error Err = Region->allocate(Request)) {
    if (Region->isProgramWrong())
      die(*Device, locate(std::move(Err), Site));
    fallBackOrDie(Device, locate(std::move(Err), Site));
    return RunOnHost;
  }
  traceTable(*Device, Site);

  // From here on the region may have started, so an error must not fall back to
  // the host, which would run the region a second time.
  Device->noteKernelRun();
  MayChain = MayChain && !IsNoWait && chain::isPossible(*Device);
  if (MayChain)
    Region->checkReach();
  if (MayChain || chain::isOpen()) {
    dieOnError(*Device, Site,
               chain::run(std::move(Region), Request, Site.Source));
    return RanOnDevice;
  }
  std::unique_ptr<TargetRegionTy> *Deferred =
      IsNoWait ? TargetTaskTy::findPlaceFor(*Region) : nullptr;
  dieOnError(*Device, Site,
             Region->launch(Request, Site.Source, /*IsWaitNext=*/!Deferred));
  if (Deferred)
    *Deferred = std::move(Region);
  else
    dieOnError(*Device, Site, Region->finish());
  return RanOnDevice;
}

static Error enterData(DeviceTy &Device, DataEnvironmentTy &Data,
                       TransfersTy &Transfers, const MapArraysTy &Arrays) {
  if (Error Err = Data.acquire())
    return Err;
  if (Error Err = UploaderTy(Data, Transfers).finish())
    return Err;
  // Return the device addresses for use_device_ptr and use_device_addr.
  for (const MapItemTy &Item : Data.Items) {
    if (!Item.has(OMP_MAP_RETURN_PARAM))
      continue;
    bool IsNull =
        Item.has(NullifyFlag) && Item.Use < 0 && !Device.sharesHostMemory();
    Arrays.Bases[Item.Index] = IsNull ? nullptr : Data.expose(Item);
  }
  return Error::success();
}

static Error moveData(DeviceTy &Device, ConstructTy Construct, CallSiteTy Site,
                      const MapArraysTy &Arrays) {
  MapItemsTy Items;
  if (Error Err = decodeItems(Arrays, Construct, Items))
    return Err;
  if (Error Err = Device.prepare(Items))
    return Err;
  auto Observation = ObservationTy::begin(Construct, Site, Device.getNumber(),
                                          /*IsNoWait=*/false);
  ObservationTy::ScopeTy Scope(Observation.get());
  if (Construct == ConstructTy::Update)
    return updateItems(Device, Items);
  DataEnvironmentTy Data(Device, std::move(Items));
  TransfersTy Transfers(Device);
  if (Construct == ConstructTy::EnterData)
    return enterData(Device, Data, Transfers, Arrays);
  if (Error Err = Data.findMapped())
    return Err;
  return DownloaderTy(Data, Transfers).finish();
}

// An error is always fatal. If the construct were skipped, later constructs
// would not find the data that the program put on the device.
void runDataConstruct(ConstructTy Construct, CallSiteTy Site,
                      int64_t DeviceNumber, const MapArraysTy &Arrays) {
  AdmissionTy Admission = AdmissionTy::demand("a target data construct");
  DeviceTy *Device = selectDevice(DeviceNumber);
  if (!Device)
    return;
  traceArguments(Device->getNumber(), Construct, Site.Source, Arrays);
  dieOnError(*Device, Site, moveData(*Device, Construct, Site, Arrays));
  traceTable(*Device, Site);
}

} // namespace backhaul::omptarget
