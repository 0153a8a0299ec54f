//===- DataEntry.cpp - Mapping a construct's items ------------------------===//

#include "api/omptarget/DataEnvironment.h"

#include "api/omptarget/Device.h"
#include "api/omptarget/MappingTrace.h"

namespace backhaul::omptarget {

using enum llvm::omp::OpenMPOffloadMappingFlags;
using RoleTy = MapItemTy::RoleTy;

DataEnvironmentTy::DataEnvironmentTy(DeviceTy &Device, MapItemsTy Items)
    : Device(Device), Items(std::move(Items)),
      Transfers(Device.getGeneric(), Device.getNumber()) {}

Error checkAbsent(const DeviceTy &Device, const MapItemTy &Item) {
  if (!Item.has(OMP_MAP_PRESENT) || Device.sharesHostMemory())
    return Error::success();
  return makeError(
      "'{0}' ({1} bytes at {2:x}) has the 'present' modifier but is "
      "not mapped; map it first, or drop the modifier",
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

DataEnvironmentTy::UseTy &DataEnvironmentTy::bind(MapItemTy &Item,
                                                  MappingRefTy Mapping) {
  Item.Shift = Mapping->getShift();
  auto [Entry, IsFirst] = UseIndices.try_emplace(Mapping.get(), Uses.size());
  if (IsFirst)
    Uses.push_back({std::move(Mapping)});
  Item.Use = Entry->second;
  return Uses[Item.Use];
}

/// Returns false, once it has gone, if the mapping was leaving.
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

/// Returns null, or the mapping that another thread has made meanwhile.
Expected<MappingRefTy> DataEnvironmentTy::create(MapItemTy &Item) {
  // An array is best aligned, but members have to keep their alignment.
  size_t Padding = Item.HasMembers && Item.Begin != Item.Base
                       ? Item.Begin % MemoryPoolTy::Alignment
                       : 0;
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
  if (trace::isEnabled(trace::MappingChanged))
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

/// A pointer to nothing that is mapped keeps its value.
Error DataEnvironmentTy::acquirePointee(MapItemTy &Item) {
  while (MappingRefTy Mapping = Device.getMappings().findForPointer(Item.Begin))
    if (tryAcquire(Item, Mapping))
      return Error::success();
  if (Item.Role == RoleTy::Attach)
    return Error::success();
  BACKHAUL_TRACE(EmptyMapping, Device.getNumber(),
                 "variable {0} does not have a valid device counterpart",
                 Item.getName());
  return reportAbsent(Item);
}

Error DataEnvironmentTy::acquire() {
  // Pointers come second, since they may lead to the construct's own storage.
  for (bool IsSecondPass : {false, true}) {
    for (MapItemTy &Item : Items) {
      bool IsStorage = Item.Role == RoleTy::Mapped && Item.Size;
      if (IsStorage == IsSecondPass || Item.Role == RoleTy::Literal ||
          Item.Role == RoleTy::Private)
        continue;
      if (Error Err = IsStorage ? acquireStorage(Item) : acquirePointee(Item)) {
        rollBack();
        return Err;
      }
    }
  }
  return Error::success();
}

void DataEnvironmentTy::rollBack() {
  for (UseTy &Use : Uses)
    Use.IsLast = Use.Mapping->release(Use.Change);
  removeLeaving();
}

/// OpenMP attaches a pointer only if it or its pointee is new on the device.
bool DataEnvironmentTy::isAttachmentDue(const MapItemTy &Item,
                                        bool IsHolderNew) const {
  return Item.Use >= 0 && (IsHolderNew || Uses[Item.Use].IsNew ||
                           Item.has(OMP_MAP_ALWAYS) || settings().AlwaysAttach);
}

/// A descriptor's bounds belong with its pointer, so each of their words is
/// kept on both sides just as that is.
Error DataEnvironmentTy::attachBounds(const MapItemTy &Item,
                                      MappingTy &Holder) {
  for (size_t At = sizeof(void *); At + sizeof(void *) <= Item.PointerSize;
       At += sizeof(void *)) {
    uintptr_t Word = *toPointer<uintptr_t>(Item.Pointer + At);
    Holder.attach({Item.Pointer + At, Word});
    if (Error Err =
            Transfers.writePointer(Item.Pointer + At + Holder.getShift(), Word))
      return Err;
  }
  return Error::success();
}

Error DataEnvironmentTy::attach(const MapItemTy &Item, bool IntoNewMappings) {
  if (!Item.Pointer || Item.Role == RoleTy::PrivateAttach)
    return Error::success();
  MappingRefTy Holder =
      Device.getMappings().findPresent(Item.Pointer, Item.PointerSize);
  if (!Holder)
    return Error::success();
  auto Entry = UseIndices.find(Holder.get());
  UseTy *Use = Entry != UseIndices.end() ? &Uses[Entry->second] : nullptr;
  if ((Use && Use->IsNew) != IntoNewMappings ||
      (Item.Role == RoleTy::Attach && !isAttachmentDue(Item, IntoNewMappings)))
    return Error::success();
  if (Use)
    Use->HasUploads = true;
  else if (Error Err = Device.getBacklog().reveal(*Holder))
    return Err;

  // It is written even if it has that value already, since the write that gave
  // it the value may be another thread's, and still on its way.
  uintptr_t Value = Item.Base + Item.Shift;
  if (Item.Use < 0)
    Holder->detach(Item.Pointer);
  else
    Holder->attach({Item.Pointer, Value});
  if (Error Err =
          Transfers.writePointer(Item.Pointer + Holder->getShift(), Value))
    return Err;
  return attachBounds(Item, *Holder);
}

Error DataEnvironmentTy::uploadItems(bool IntoNewMappings) {
  for (const MapItemTy &Item : Items) {
    if (Item.Role != RoleTy::Mapped || Item.Use < 0 || !Item.Size ||
        !Item.has(OMP_MAP_TO))
      continue;
    UseTy &Use = Uses[Item.Use];
    if (Use.IsNew != IntoNewMappings ||
        (!Use.IsNew && !Item.has(OMP_MAP_ALWAYS)))
      continue;
    Use.HasUploads = true;
    if (Error Err = Transfers.upload(*Use.Mapping, Item.Begin, Item.Size))
      return Err;
  }
  for (const MapItemTy &Item : Items)
    if (Error Err = attach(Item, IntoNewMappings))
      return Err;
  return Error::success();
}

/// Lets other threads use the new mappings without any more help from this one.
Error DataEnvironmentTy::publishArrivals(bool IsWaitNext) {
  for (UseTy &Use : Uses) {
    if (Use.IsNew && !Use.HasUploads)
      Use.Mapping->markPresent();
    if (!Use.IsNew || !Use.HasUploads || !IsWaitNext)
      continue;
    if (!UploadsDone) {
      if (Error Err = Device.getGeneric().acquireEvent().moveInto(UploadsDone))
        return Err;
      if (Error Err =
              llvm::cantFail(Transfers.getStream()).record(*UploadsDone))
        return Err;
    }
    Use.Mapping->markUploading(*UploadsDone);
  }
  return Error::success();
}

Error DataEnvironmentTy::upload(bool IsKernelNext) {
  if (Error Err = uploadItems(/*IntoNewMappings=*/true))
    return Err;
  auto IsAwaited = [](const UseTy &Use) {
    return !Use.IsNew && !Use.Mapping->hasArrived();
  };
  if (Error Err =
          publishArrivals(IsKernelNext || llvm::any_of(Uses, IsAwaited)))
    return Err;
  for (const UseTy &Use : Uses)
    if (Error Err =
            Use.IsNew ? Error::success() : Device.awaitData(*Use.Mapping))
      return Err;
  return uploadItems(/*IntoNewMappings=*/false);
}

/// Whether the construct touches only new and hidden mappings, and tells nobody
/// where they are.
bool DataEnvironmentTy::canStayHidden(BacklogTy::EpochTy Epoch) {
  auto IsHidden = [Epoch](const UseTy &Use) {
    return Use.IsNew ||
           (Use.Mapping->hasArrived() && Use.Mapping->HiddenIn == Epoch);
  };
  auto KeepsHidden = [this](const MapItemTy &Item) {
    // A large upload would overtake the small ones that are held.
    if (Item.has(OMP_MAP_RETURN_PARAM) ||
        (Item.has(OMP_MAP_ALWAYS) && Item.Size > HeldUploadsTy::MaxSize))
      return false;
    MappingRefTy Holder =
        Item.Pointer ? Device.getMappings().findPresent(Item.Pointer) : nullptr;
    return !Holder || UseIndices.contains(Holder.get());
  };
  return llvm::all_of(Uses, IsHidden) && llvm::all_of(Items, KeepsHidden);
}

Error DataEnvironmentTy::finishUploads() {
  BacklogTy::EpochTy Epoch = Device.getBacklog().getOpenEpoch();
  HeldUploadsTy Held;
  bool StaysHidden = canStayHidden(Epoch) &&
                     !llvm::errorToBool(Device.getGeneric().checkUsable());
  if (StaysHidden) {
    Transfers.holdSmallUploads(&Held);
    for (bool IntoNewMappings : {true, false})
      if (Error Err = uploadItems(IntoNewMappings))
        return Err;
    Transfers.holdSmallUploads(nullptr);
  } else if (Error Err = upload(/*IsKernelNext=*/false)) {
    return Err;
  }
  if (Error Err = Transfers.finish())
    return Err;
  if (StaysHidden) {
    if (Error Err = Device.getBacklog().add(Epoch, Held))
      return Err;
    for (const UseTy &Use : Uses)
      if (Use.IsNew)
        Use.Mapping->HiddenIn = Epoch;
  }
  markPresent();
  return Error::success();
}

void DataEnvironmentTy::markPresent() {
  for (const UseTy &Use : Uses)
    if (Use.IsNew)
      Use.Mapping->markPresent();
}

} // namespace backhaul::omptarget
