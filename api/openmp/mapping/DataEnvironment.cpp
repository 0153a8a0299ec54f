//===- DataEnvironment.cpp - Mapping a construct's items ------------------===//

#include "api/openmp/mapping/DataEnvironment.h"

#include "api/openmp/mapping/MappingTrace.h"
#include "api/openmp/tools/Observation.h"

namespace backhaul::omptarget {

Error checkAbsent(const DeviceDataTy &Device, const MapItemTy &Item) {
  if (!Item.has(OMP_MAP_PRESENT) || Device.sharesHostMemory())
    return Error::success();
  return makeError("'{0}' ({1} bytes at {2:x}) has the 'present' modifier but "
                   "is not mapped; map it first, or drop the modifier",
                   Item.getName(), Item.Size, toPointer(Item.Begin));
}

Error DataEnvironmentTy::reportAbsent(const MapItemTy &Item) {
  Error Err = checkAbsent(Device, Item);
  if (Err)
    IsProgramWrong = true;
  return Err;
}

Error DataEnvironmentTy::checkFit(const MapItemTy &Item,
                                  const MappingTy &Mapping) {
  if (Mapping.contains(Item.Begin, Item.Size) || Item.has(OMP_MAP_IMPLICIT))
    return Error::success();
  IsProgramWrong = true;
  return makeError("'{0}' ({1} bytes at {2:x}) extends beyond its mapping ({3} "
                   "bytes at {4:x}); map all of it from the start",
                   Item.getName(), Item.Size, toPointer(Item.Begin),
                   Mapping.getSize(), toPointer(Mapping.HostBegin));
}

int32_t DataEnvironmentTy::addUse(MappingRefTy Mapping) {
  auto [Entry, IsFirst] = UseIndices.try_emplace(Mapping.get(), Uses.size());
  if (IsFirst)
    Uses.push_back({std::move(Mapping)});
  return Entry->second;
}

UseTy &DataEnvironmentTy::bind(MapItemTy &Item, MappingRefTy Mapping) {
  Item.Shift = Mapping->getShift();
  Item.Use = addUse(std::move(Mapping));
  return Uses[Item.Use];
}

/// Binds the item to an existing mapping. If another thread is removing the
/// mapping, waits for the removal and returns false.
bool DataEnvironmentTy::tryAcquire(MapItemTy &Item,
                                   const MappingRefTy &Mapping) {
  MappingTy::ChangeTy Before;
  if (auto Entry = UseIndices.find(Mapping.get()); Entry != UseIndices.end())
    Before = Uses[Entry->second].Change;
  bool IsCounted = Item.Role == RoleTy::Mapped;
  bool IsHold = Item.has(OMP_MAP_OMPX_HOLD);
  MappingTy::ChangeTy Change = {IsCounted && !IsHold && !Before.Dynamic,
                                IsCounted && IsHold && !Before.Hold};
  if (!Mapping->acquire(Change)) {
    Mapping->awaitGone();
    return false;
  }
  bind(Item, Mapping).Change = {Before.Dynamic || Change.Dynamic,
                                Before.Hold || Change.Hold};
  if (trace::isEnabled(trace::MappingExists))
    traceExisting(Device.getNumber(), *Mapping, Item, Change, "incremented");
  return true;
}

Expected<AllocationTy> DataEnvironmentTy::allocate(const MapItemTy &Item,
                                                   size_t Padding) {
  auto Operation = DataOperationTy::ofAllocation(Item.Begin, Device.getNumber(),
                                                 Item.Size, Item.Name);
  Expected<AllocationTy> Storage =
      Device.getGeneric().allocate(Padding + Item.Size);
  if (Storage)
    Operation.setAllocated(advance(Storage->get(), Padding));
  return Storage;
}

/// Device code finds an item from its base, and may rely on the base's
/// alignment. Take `struct alignas(64) { int A; double B[8]; } S` and
/// `map(S.B)`. B is at offset 8, so it has to lie 8 bytes past a multiple of 64
/// on the device too.
static size_t findPadding(const MapItemTy &Item) {
  return Item.Begin % llvm::MinAlign(Item.Base, MemoryPoolTy::Alignment);
}

/// Creates the item's mapping and returns null. If another thread has inserted
/// an overlapping mapping meanwhile, returns that one instead.
Expected<MappingRefTy> DataEnvironmentTy::create(MapItemTy &Item) {
  size_t Padding = findPadding(Item);
  Expected<AllocationTy> Storage = allocate(Item, Padding);
  if (!Storage)
    return makeError("cannot map '{0}': {1}", Item.getName(),
                     llvm::toString(Storage.takeError()));
  void *Allocated = Storage->get();
  auto Mapping = llvm::makeIntrusiveRefCnt<MappingTy>(
      MappingTy::KindTy::Counted, Item.Base, Item.Begin, Item.Size,
      toAddress(Allocated) + Padding, Item.Name, std::move(*Storage));
  bool IsHold = Item.has(OMP_MAP_OMPX_HOLD);
  MappingTy::ChangeTy Change = {!IsHold, IsHold};
  Mapping->acquire(Change);
  if (MappingRefTy Obstacle = Device.getMappings().insert(*Mapping)) {
    DataOperationTy::noteRelease(Mapping->DeviceBegin, Device.getNumber());
    return Obstacle;
  }
  traceCreated(Device.getNumber(), *Mapping, Allocated);
  UseTy &Use = bind(Item, std::move(Mapping));
  Use.Change = Change;
  Use.IsNew = true;
  return nullptr;
}

Error DataEnvironmentTy::acquireStorage(MapItemTy &Item) {
  for (;;) {
    MappingRefTy Mapping =
        Device.getMappings().findByHost(Item.Begin, Item.Size);
    if (!Mapping) {
      if (Error Err = reportAbsent(Item))
        return Err;
      if (Device.sharesHostMemory() && !Item.has(OMP_MAP_CLOSE))
        return Error::success();
      if (Error Err = create(Item).moveInto(Mapping))
        return Err;
      if (!Mapping)
        return Error::success();
    }
    if (tryAcquire(Item, Mapping))
      return checkFit(Item, *Mapping);
  }
}

/// Returns false if the item points to nothing that is mapped.
bool DataEnvironmentTy::acquirePointee(MapItemTy &Item) {
  while (MappingRefTy Mapping = Device.getMappings().findForPointer(Item.Begin))
    if (tryAcquire(Item, Mapping))
      return true;
  return false;
}

/// Handles a pointer whose pointee is not mapped. The pointer keeps its host
/// value, which is an error only with the `present` modifier.
Error DataEnvironmentTy::reportDangling(const MapItemTy &Item) {
  BACKHAUL_TRACE(EmptyMapping, Device.getNumber(),
                 "variable {0} does not have a valid device counterpart",
                 Item.getName());
  return reportAbsent(Item);
}

static bool isStorage(const MapItemTy &Item) {
  return Item.Role == RoleTy::Mapped && Item.Size;
}

/// Finds the mapping that holds the item's pointer, and the one it points into.
Error DataEnvironmentTy::resolvePointers(MapItemTy &Item) {
  if (Item.Pointer && Item.Role != RoleTy::PrivateAttach)
    if (MappingRefTy Holder =
            Device.getMappings().findPresent(Item.Pointer, Item.PointerSize))
      Item.HolderUse = addUse(std::move(Holder));
  if (isStorage(Item) || Item.Role == RoleTy::Literal ||
      Item.Role == RoleTy::Private)
    return Error::success();
  if (Item.Role != RoleTy::Attach)
    return acquirePointee(Item) ? Error::success() : reportDangling(Item);
  if (Item.HolderUse >= 0 && acquirePointee(Item)) {
    Item.Base = *toPointer<uintptr_t>(Item.Pointer);
    if (Uses[Item.Use].IsNew && !Uses[Item.HolderUse].IsNew)
      Uses[Item.Use].Mapping->setBeingAttached(true);
  }
  return Error::success();
}

Error DataEnvironmentTy::acquireItems() {
  for (MapItemTy &Item : Items)
    if (Error Err = isStorage(Item) ? acquireStorage(Item) : Error::success())
      return Err;
  // Pointers come second, since they may lead to the construct's own storage.
  for (MapItemTy &Item : Items)
    if (Error Err = resolvePointers(Item))
      return Err;
  return Error::success();
}

void *DataEnvironmentTy::expose(const MapItemTy &Item) {
  if (Item.Use >= 0)
    Uses[Item.Use].Mapping->markExposed();
  return toPointer(Item.Base + Item.Shift);
}

Error DataEnvironmentTy::acquire() {
  Error Err = acquireItems();
  if (Err) {
    release();
    removeLeaving();
  }
  return Err;
}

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
    // Without `present`, an item may be larger than its mapping. Its copy is
    // then clipped to the mapping.
    if (Item.Size && Item.has(OMP_MAP_PRESENT))
      if (Error Err = checkFit(Item, *Mapping))
        return Err;
    // Ignore a failed flush: on a lost device, only an item that is copied out
    // has to fail.
    llvm::consumeError(Device.getBacklog().flushFor(*Mapping));
    MappingTy::ChangeTy &Change = bind(Item, std::move(Mapping)).Change;
    (Item.has(OMP_MAP_OMPX_HOLD) ? Change.Hold : Change.Dynamic) = true;
    Change.Delete |= Item.has(OMP_MAP_DELETE);
  }
  return Error::success();
}

void DataEnvironmentTy::release() {
  for (UseTy &Use : Uses)
    Use.IsLast = Use.Mapping->release(Use.Change);
}

void DataEnvironmentTy::removeLeaving() {
  for (const UseTy &Use : Uses) {
    if (!Use.IsLast)
      continue;
    traceRemoved(Device.getNumber(), *Use.Mapping);
    Device.getMappings().remove(*Use.Mapping);
    DataOperationTy::noteRelease(Use.Mapping->DeviceBegin, Device.getNumber());
    if (Use.Mapping->isExposed())
      Device.getGeneric().keepUntilUnused(Use.Mapping->getStorage(),
                                          Use.Mapping);
  }
}

} // namespace backhaul::omptarget
