//===- Uploader.cpp - Filling a construct's mappings ----------------------===//

#include "api/openmp/mapping/Uploader.h"

namespace backhaul::omptarget {

/// OpenMP attaches a pointer only if the pointer or its pointee is new on the
/// device. The pointer is also written if another thread has just created the
/// pointee, since that thread's own write may still be pending.
bool UploaderTy::isAttachmentDue(const MapItemTy &Item) const {
  if (Item.Use < 0)
    return false;
  const UseTy &Pointee = Data.Uses[Item.Use];
  return Data.Uses[Item.HolderUse].IsNew || Pointee.IsNew ||
         Pointee.Mapping->isBeingAttached() || Item.has(OMP_MAP_ALWAYS) ||
         settings().AlwaysAttach;
}

/// A Fortran descriptor's bounds must stay consistent with its pointer. So each
/// further word of the descriptor is treated as an attached pointer, which
/// later copies preserve on both sides.
Error UploaderTy::attachBounds(const MapItemTy &Item, MappingTy &Holder) {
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

Error UploaderTy::attach(const MapItemTy &Item, bool IntoNewMappings) {
  if (Item.HolderUse < 0)
    return Error::success();
  UseTy &Use = Data.Uses[Item.HolderUse];
  if (Use.IsNew != IntoNewMappings ||
      (Item.Role == RoleTy::Attach && !isAttachmentDue(Item)))
    return Error::success();
  Use.HasUploads = true;
  MappingTy &Holder = *Use.Mapping;

  // Write the pointer even if it is already recorded with this value, since the
  // earlier write may be another thread's, and still in flight.
  uintptr_t Value = Item.Base + Item.Shift;
  if (Item.Use < 0)
    Holder.detach(Item.Pointer);
  else
    Holder.attach({Item.Pointer, Value});
  if (Error Err =
          Transfers.writePointer(Item.Pointer + Holder.getShift(), Value))
    return Err;
  return attachBounds(Item, Holder);
}

Error UploaderTy::uploadItems(bool IntoNewMappings) {
  for (const MapItemTy &Item : Data.Items) {
    if (Item.Role != RoleTy::Mapped || Item.Use < 0 || !Item.Size ||
        !Item.has(OMP_MAP_TO))
      continue;
    UseTy &Use = Data.Uses[Item.Use];
    if (Use.IsNew != IntoNewMappings ||
        (!Use.IsNew && !Item.has(OMP_MAP_ALWAYS)))
      continue;
    Use.HasUploads = true;
    if (Error Err = Transfers.upload(*Use.Mapping, Item.Begin, Item.Size))
      return Err;
  }
  for (const MapItemTy &Item : Data.Items)
    if (Error Err = attach(Item, IntoNewMappings))
      return Err;
  return Error::success();
}

/// Lets other threads use the new mappings without further help from this one.
/// \p IsWaitNext says that this thread is about to wait for a kernel or for
/// another thread's data, so the others get an event to poll.
Error UploaderTy::publishArrivals(bool IsWaitNext) {
  for (UseTy &Use : Data.Uses) {
    if (Use.IsNew && !Use.HasUploads)
      Use.Mapping->markPresent();
    if (!Use.IsNew || !Use.HasUploads || !IsWaitNext)
      continue;
    if (!UploadsDone) {
      if (Error Err =
              Data.Device.getGeneric().acquireEvent().moveInto(UploadsDone))
        return Err;
      if (Error Err =
              llvm::cantFail(Transfers.getStream()).record(*UploadsDone))
        return Err;
    }
    Use.Mapping->markUploading(*UploadsDone);
  }
  return Error::success();
}

Error UploaderTy::upload(bool IsKernelNext) {
  if (Error Err = uploadItems(/*IntoNewMappings=*/true))
    return Err;
  auto IsAwaited = [](const UseTy &Use) {
    return !Use.IsNew && !Use.Mapping->hasArrived();
  };
  if (Error Err =
          publishArrivals(IsKernelNext || llvm::any_of(Data.Uses, IsAwaited)))
    return Err;
  for (const UseTy &Use : Data.Uses)
    if (Error Err =
            Use.IsNew ? Error::success() : Data.Device.awaitData(*Use.Mapping))
      return Err;
  return uploadItems(/*IntoNewMappings=*/false);
}

/// Whether the uploads may go to the backlog. Each mapping must be new or
/// belong to the open \p Epoch, and no device address may be returned to the
/// program.
bool UploaderTy::canDefer(BacklogTy::EpochTy Epoch) {
  auto IsUnseen = [Epoch](const UseTy &Use) {
    return Use.IsNew ||
           (Use.Mapping->hasArrived() && Use.Mapping->DeferredIn == Epoch);
  };
  auto AllowsDeferral = [this](const MapItemTy &Item) {
    // An `always` upload that cannot be deferred would overtake older uploads
    // to the same mapping, which are still in the backlog.
    return !Item.has(OMP_MAP_RETURN_PARAM) &&
           (!Item.has(OMP_MAP_ALWAYS) ||
            Transfers.canHold(toPointer(Item.Begin), Item.Size));
  };
  return llvm::all_of(Data.Uses, IsUnseen) &&
         llvm::all_of(Data.Items, AllowsDeferral);
}

Error UploaderTy::finish() {
  BacklogTy::EpochTy Epoch = Data.Device.getBacklog().getOpenEpoch();
  HeldUploadsTy Held;
  bool IsDeferred = Data.Device.canHoldUploads() && canDefer(Epoch) &&
                    !llvm::errorToBool(Data.Device.getGeneric().checkUsable());
  if (IsDeferred) {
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
  if (IsDeferred) {
    if (Error Err = Data.Device.getBacklog().add(Epoch, Held))
      return Err;
    for (const UseTy &Use : Data.Uses)
      if (Use.IsNew)
        Use.Mapping->DeferredIn = Epoch;
  }
  markPresent();
  return Error::success();
}

void UploaderTy::markPresent() {
  for (const UseTy &Use : Data.Uses) {
    if (!Use.IsNew)
      continue;
    Use.Mapping->setBeingAttached(false);
    Use.Mapping->markPresent();
  }
}

} // namespace backhaul::omptarget
