//===- DataExit.cpp - Unmapping a construct's items -----------------------===//

#include "api/openmp/mapping/DataEnvironment.h"

#include "api/openmp/Device.h"
#include "api/openmp/mapping/MappingTrace.h"

namespace backhaul::omptarget {

using enum llvm::omp::OpenMPOffloadMappingFlags;
using RoleTy = MapItemTy::RoleTy;

/// Beyond this, the round trip that a prefetch saves no longer matters.
static constexpr size_t MaxPrefetchSize = 64 * KiB;

Error DataEnvironmentTy::findMapped() {
  MappingTableTy &Table = Device.getMappings();
  for (MapItemTy &Item : Items) {
    if (Item.Role != RoleTy::Mapped)
      continue;
    MappingRefTy Mapping = Item.Size ? Table.findByHost(Item.Begin, Item.Size)
                                     : Table.findForPointer(Item.Begin);
    if (!Mapping || Mapping->isLeaving()) {
      if (Error Err = reportAbsent(Item))
        return Err;
      continue;
    }
    // Unmapping more than was mapped is harmless, and is cut to size.
    if (Item.Size && Item.has(OMP_MAP_PRESENT))
      if (Error Err = checkFit(Item, *Mapping))
        return Err;
    // If the device has gone, only an item that is copied out has to fail.
    llvm::consumeError(Device.getBacklog().reveal(*Mapping));
    MappingTy::ChangeTy &Change = bind(Item, std::move(Mapping)).Change;
    (Item.has(OMP_MAP_OMPX_HOLD) ? Change.Hold : Change.Dynamic) = true;
    Change.Delete |= Item.has(OMP_MAP_DELETE);
  }
  return Error::success();
}

static bool isFrom(const MapItemTy &Item) {
  return Item.Role == RoleTy::Mapped && Item.Use >= 0 && Item.Size &&
         Item.has(OMP_MAP_FROM);
}

bool DataEnvironmentTy::isCopiedOut(const MapItemTy &Item) const {
  return isFrom(Item) && (Uses[Item.Use].IsLast || Item.has(OMP_MAP_ALWAYS));
}

Error DataEnvironmentTy::prefetch() {
  size_t Total = 0;
  for (UseTy &Use : Uses)
    std::tie(Use.IsLast, Use.GenerationAtPrefetch) =
        Use.Mapping->foresee(Use.Change);
  for (const MapItemTy &Item : Items) {
    if (!isCopiedOut(Item))
      continue;
    Total += Item.Size;
    if (Item.Size > GenericStreamTy::SnapshotLimit || Total > MaxPrefetchSize ||
        !Uses[Item.Use].Mapping->contains(Item.Begin, Item.Size) ||
        Device.getGeneric().isDeviceMemory(toPointer(Item.Begin)))
      return Error::success();
  }

  Prefetched.resize_for_overwrite(Total);
  char *Next = Prefetched.data();
  for (MapItemTy &Item : Items) {
    if (!isCopiedOut(Item))
      continue;
    if (Error Err =
            llvm::cantFail(Transfers.getStream())
                .download(Next, toPointer(Item.Begin + Item.Shift), Item.Size))
      return Err;
    Item.Prefetched = std::exchange(Next, Next + Item.Size);
  }
  return Error::success();
}

Error DataEnvironmentTy::release() {
  for (UseTy &Use : Uses)
    Use.IsLast = Use.Mapping->release(Use.Change);
  for (const MapItemTy &Item : Items) {
    if (Item.Use < 0)
      continue;
    UseTy &Use = Uses[Item.Use];
    if (trace::isEnabled(trace::MappingExists))
      traceExisting(Device.getNumber(), *Use.Mapping, Item, Use.Change,
                    Use.IsLast ? "decremented, delayed deletion"
                               : "decremented");
    if (!isCopiedOut(Item))
      continue;
    // If anybody else has come or gone since the prefetch, their kernel may
    // have changed the data. One step of the generation is this release.
    bool IsFresh = Item.Prefetched && Use.GenerationAtPrefetch + 1 ==
                                          Use.Mapping->getCounts().Generation;
    Transfers.download(*Use.Mapping, Item.Begin, Item.Size,
                       IsFresh ? Item.Prefetched : nullptr);
  }
  if (Error Err = Transfers.finish())
    return Err;
  removeLeaving();
  return Error::success();
}

void DataEnvironmentTy::removeLeaving() {
  for (const UseTy &Use : Uses) {
    if (!Use.IsLast)
      continue;
    if (trace::isEnabled(trace::MappingChanged))
      traceRemoved(Device.getNumber(), *Use.Mapping);
    Device.getMappings().remove(*Use.Mapping);
    DataOperationTy::noteRelease(Use.Mapping->DeviceBegin, Device.getNumber());
    if (Use.Mapping->isExposed())
      Device.getGeneric().keepUntilUnused(Use.Mapping->getStorage(),
                                          Use.Mapping);
  }
}

} // namespace backhaul::omptarget
