//===- Downloader.cpp - Copying a construct's items out -------------------===//

#include "api/openmp/mapping/Downloader.h"

#include "api/openmp/mapping/MappingTrace.h"

namespace backhaul::omptarget {

/// Above this total size, the round trip that a prefetch saves no longer
/// matters.
static constexpr size_t MaxPrefetchSize = 64 * KiB;

bool DownloaderTy::isCopiedOut(const MapItemTy &Item) const {
  return Item.Role == RoleTy::Mapped && Item.Use >= 0 && Item.Size &&
         Item.has(OMP_MAP_FROM) &&
         (Data.Uses[Item.Use].IsLast || Item.has(OMP_MAP_ALWAYS));
}

void DownloaderTy::foresee() {
  for (UseTy &Use : Data.Uses)
    std::tie(Use.IsLast, Use.GenerationAtPrefetch) =
        Use.Mapping->foresee(Use.Change);
}

bool DownloaderTy::hasNothingToDo() {
  // A new forecast would make prefetched data look fresher than it is.
  if (!Prefetched.empty())
    return false;
  foresee();
  return llvm::none_of(Data.Uses,
                       [](const UseTy &Use) { return Use.IsLast; }) &&
         llvm::none_of(Data.Items, [this](const MapItemTy &Item) {
           return isCopiedOut(Item);
         });
}

Error DownloaderTy::prefetch() {
  size_t Total = 0;
  foresee();
  for (const MapItemTy &Item : Data.Items) {
    if (!isCopiedOut(Item))
      continue;
    Total += Item.Size;
    if (Item.Size > GenericStreamTy::SnapshotLimit || Total > MaxPrefetchSize ||
        !Data.Uses[Item.Use].Mapping->contains(Item.Begin, Item.Size) ||
        Data.Device.getGeneric().isDeviceMemory(toPointer(Item.Begin)))
      return Error::success();
  }

  Prefetched.resize_for_overwrite(Total);
  char *Next = Prefetched.data();
  for (MapItemTy &Item : Data.Items) {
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

Error DownloaderTy::finish() {
  Data.release();
  for (const MapItemTy &Item : Data.Items) {
    if (Item.Use < 0)
      continue;
    UseTy &Use = Data.Uses[Item.Use];
    if (trace::isEnabled(trace::MappingExists))
      traceExisting(Data.Device.getNumber(), *Use.Mapping, Item, Use.Change,
                    Use.IsLast ? "decremented, delayed deletion"
                               : "decremented");
    if (!isCopiedOut(Item))
      continue;
    // If another construct has acquired or released the mapping since the
    // prefetch, its kernel may have changed the data. The release above
    // accounts for one step of the generation.
    bool IsFresh = Item.Prefetched && Use.GenerationAtPrefetch + 1 ==
                                          Use.Mapping->getCounts().Generation;
    Transfers.download(*Use.Mapping, Item.Begin, Item.Size,
                       IsFresh ? Item.Prefetched : nullptr);
  }
  if (Error Err = Transfers.finish())
    return Err;
  Data.removeLeaving();
  return Error::success();
}

} // namespace backhaul::omptarget
