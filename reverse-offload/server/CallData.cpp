//===- CallData.cpp - A call's data on the host ---------------------------===//

#include "reverse-offload/server/CallData.h"

#include <cstring>

namespace backhaul::reverse {

/// Temporary storage keeps its device address modulo this, and so the alignment
/// of whatever is in it.
static constexpr size_t KeptAlignment = MemoryPoolTy::Alignment;

static bool hasStorage(const ItemTy &Item) {
  return Item.Size && !(Item.Type & (ItemLiteral | ItemAttach));
}

static StringRef getName(const ItemTy &Item, ArrayRef<const char *> Names) {
  size_t Number = Item.Type >> ItemNameShift;
  return Number && Number <= Names.size() ? Names[Number - 1] : "unknown";
}

Error CallDataTy::enter(CallTy &Call, CallerTy &Caller,
                        ArrayRef<const char *> ItemNames) {
  ArrayRef<ItemTy> Items = Call.getItems();
  CopiedBytes = 0;
  if (Error Err = resolve(Items, ItemNames))
    return Err;
  if (Error Err = allocateTemporaries(Items))
    return Err;
  if (Error Err = copyItems(Call, Caller, ItemTo))
    return Err;
  if (!AttachedAddresses.empty())
    attachPointers(Items);
  makeArguments(Items);
  return Error::success();
}

Error CallDataTy::leave(CallTy &Call, CallerTy &Caller) {
  for (; !Attachments.empty(); Attachments.pop_back())
    std::memcpy(Attachments.back().Pointer, &Attachments.back().ValueAfterwards,
                sizeof(void *));
  Error Err = copyItems(Call, Caller, ItemFrom);
  if (LargeStorage)
    LargeStorage = {};
  return Err;
}

Error CallDataTy::resolve(ArrayRef<ItemTy> Items,
                          ArrayRef<const char *> ItemNames) {
  Storages.clear();
  Temporaries.clear();
  AttachedAddresses.clear();
  for (auto [Index, Item] : llvm::enumerate(Items)) {
    StorageTy &Storage = Storages.emplace_back();
    if (Item.Type & ItemAttach)
      AttachedAddresses.push_back(Item.Begin);
    if (!hasStorage(Item))
      continue;
    Storage = {Item.Begin, Item.Begin + Item.Size};
    if (Storage.End < Storage.Begin || Item.Size > (uint64_t{1} << 48))
      return makeError("'{0}' has the impossible size {1}; check its bounds",
                       getName(Item, ItemNames),
                       static_cast<int64_t>(Item.Size));
    if (Item.Type & ItemPrivate)
      continue;

    std::optional<HostMappingTy> Mapping;
    if (!(Item.Type & ItemOnChip))
      Mapping = Host.findMapping(Item.Begin, Item.Size);
    if (!Mapping) {
      if (Item.Type & ItemPresent)
        return makeError("'{0}' has the 'present' modifier, but its storage "
                         "does not come from a host mapping; map it from the "
                         "host, or drop the modifier",
                         getName(Item, ItemNames));
      Temporaries.push_back(Index);
      continue;
    }
    Storage = {std::max(Storage.Begin, Mapping->Device),
               std::min(Storage.End, Mapping->Device + Mapping->Size),
               Mapping->Host - Mapping->Device, /*IsOriginal=*/true};
    if (Storage.End - Storage.Begin < Item.Size &&
        (Item.Type & (ItemTo | ItemFrom)) && !(Item.Type & ItemImplicit))
      return makeError("'{0}' ({1} bytes) extends beyond the {2} bytes that "
                       "the host mapped; check its bounds",
                       getName(Item, ItemNames), Item.Size, Mapping->Size);
  }
  if (AttachedAddresses.size() > 1)
    llvm::sort(AttachedAddresses);
  if (Temporaries.size() > 1)
    llvm::sort(Temporaries, [&](uint32_t A, uint32_t B) {
      return Items[A].Begin < Items[B].Begin;
    });
  return Error::success();
}

Error CallDataTy::allocateTemporaries(ArrayRef<ItemTy> Items) {
  // The buffer's size is not yet known, so each Shift first yields an offset in
  // the buffer. The buffer's address is added at the end.
  size_t Used = 0;
  auto PlaceAfterAll = [&](uintptr_t Begin) {
    return Used + (Begin - Used) % KeptAlignment - Begin;
  };
  Blocks.clear();
  for (uint32_t Index : Temporaries) {
    StorageTy &Storage = Storages[Index];
    // Items that touch stay together, as a pointer to the end of the first is
    // also one to the start of the second.
    if (Blocks.empty() || Storage.Begin > Blocks.back().End)
      Blocks.push_back(
          {Storage.Begin, Storage.End, PlaceAfterAll(Storage.Begin)});
    StorageTy &Block = Blocks.back();
    Block.End = std::max(Block.End, Storage.End);
    Storage.Shift = Block.Shift;
    Used = Block.End + Block.Shift;
  }
  for (auto [Item, Storage] : llvm::zip(Items, Storages)) {
    if (hasStorage(Item) && (Item.Type & ItemPrivate)) {
      Storage.Shift = PlaceAfterAll(Storage.Begin);
      Used = llvm::SaturatingAdd(Used, Item.Size + KeptAlignment);
    }
  }

  void *Buffer = SmallStorage;
  if (Used > sizeof(SmallStorage)) {
    if (Error Err = Scratch.allocate(Used).moveInto(LargeStorage))
      return Err;
    Buffer = LargeStorage.get();
  }
  for (StorageTy &Storage : Storages)
    if (!Storage.IsOriginal)
      Storage.Shift += toAddress(Buffer);
  for (StorageTy &Block : Blocks)
    Block.Shift += toAddress(Buffer);
  return Error::success();
}

/// The storage that holds the byte at \p Device.
std::optional<CallDataTy::StorageTy> CallDataTy::findStorage(uintptr_t Device) {
  const auto *After = llvm::partition_point(
      Blocks, [&](const StorageTy &Block) { return Block.Begin <= Device; });
  if (After != Blocks.begin() && Device < std::prev(After)->End)
    return *std::prev(After);
  if (std::optional<HostMappingTy> Mapping = Host.findMapping(Device, 1))
    return StorageTy{Mapping->Device, Mapping->Device + Mapping->Size,
                     Mapping->Host - Mapping->Device, /*IsOriginal=*/true};
  return std::nullopt;
}

/// The storage that \p Pointer points into, or else the one that ends there.
std::optional<CallDataTy::StorageTy>
CallDataTy::findPointee(uintptr_t Pointer, ArrayRef<ItemTy> Items) {
  if (std::optional<StorageTy> Holder = findStorage(Pointer))
    return Holder;
  std::optional<StorageTy> Before =
      Pointer ? findStorage(Pointer - 1) : std::nullopt;
  if (!Before || !Before->IsOriginal || Pointer % MemoryPoolTy::Alignment)
    return Before;
  // Pointer is at the end of a mapping, but could also be the start of memory
  // from omp_target_alloc, which must not be translated. Treat it as an end
  // pointer only if another item of the call refers to that mapping.
  bool IsRangeInCall = llvm::any_of(Items, [&](const ItemTy &Item) {
    uintptr_t Begin =
        Item.Type & ItemAttach ? Item.Base + Item.Size : Item.Begin;
    return Before->Begin <= Begin && Begin < Before->End;
  });
  return IsRangeInCall ? Before : std::nullopt;
}

void CallDataTy::attachPointers(ArrayRef<ItemTy> Items) {
  for (const ItemTy &Item : Items) {
    if (!(Item.Type & ItemAttach))
      continue;
    std::optional<StorageTy> Pointer = findStorage(Item.Begin);
    std::optional<StorageTy> Pointee =
        findPointee(Item.Base + Item.Size, Items);
    if (!Pointer || !Pointee || Pointer->End - Item.Begin < sizeof(void *))
      continue;
    void *HostPointer = Pointer->toHost(Item.Begin);
    uintptr_t Wanted = Item.Base + Pointee->Shift;
    // A pointer in temporary storage gets the device's value again before it is
    // copied back. One in an original object gets its host value again.
    uintptr_t Afterwards = Item.Base;
    if (Pointer->IsOriginal) {
      std::memcpy(&Afterwards, HostPointer, sizeof(void *));
      if (Afterwards == Wanted)
        continue;
    }
    std::memcpy(HostPointer, &Wanted, sizeof(void *));
    Attachments.push_back({HostPointer, Afterwards});
  }
}

void CallDataTy::makeArguments(ArrayRef<ItemTy> Items) {
  Arguments.clear();
  for (auto [Item, Storage] : llvm::zip(Items, Storages)) {
    if (!(Item.Type & ItemParameter))
      continue;
    uintptr_t Shift = 0;
    if (hasStorage(Item))
      Shift = Storage.Shift;
    else if (!(Item.Type & (ItemLiteral | ItemPrivate)))
      Shift = findPointee(Item.Begin, Items).value_or(StorageTy()).Shift;
    Arguments.push_back(toPointer(Item.Base + Shift));
  }
}

Error CallDataTy::copyAroundPointers(CallerTy &Caller, const StorageTy &Storage,
                                     ItemFlags Direction) {
  FixedPointers.push_back(Storage.End);
  uintptr_t Begin = Storage.Begin;
  for (uintptr_t End : FixedPointers) {
    if (Begin < End)
      if (Error Err =
              Direction == ItemTo
                  ? Caller.read(Storage.toHost(Begin), Begin, End - Begin)
                  : Caller.write(Begin, Storage.toHost(Begin), End - Begin))
        return Err;
    Begin = End + sizeof(void *);
  }
  return Error::success();
}

Error CallDataTy::copyItems(CallTy &Call, CallerTy &Caller,
                            ItemFlags Direction) {
  for (auto [Index, Item, Storage] :
       llvm::enumerate(Call.getItems(), Storages)) {
    if (!(Item.Type & Direction) || !hasStorage(Item) ||
        (Storage.IsOriginal && !(Item.Type & ItemAlways)))
      continue;
    CopiedBytes += Storage.End - Storage.Begin;
    FixedPointers.clear();
    if (Storage.IsOriginal) {
      FixedPointers.assign(llvm::lower_bound(AttachedAddresses, Storage.Begin),
                           llvm::lower_bound(AttachedAddresses, Storage.End));
      Host.listAttachedPointers(Storage.Begin, Storage.End - Storage.Begin,
                                FixedPointers);
      llvm::sort(FixedPointers);
    }

    void *Data = Storage.toHost(Storage.Begin);
    if (!(Item.Type & ItemInline) || !FixedPointers.empty() ||
        Storage.End - Storage.Begin != Item.Size) {
      if (Error Err = copyAroundPointers(Caller, Storage, Direction))
        return Err;
    } else if (Direction == ItemTo) {
      std::memcpy(Data, Call.getInlineData(Index), Item.Size);
    } else {
      Call.replyInline(Index, Data);
    }
  }
  return Caller.flush();
}

} // namespace backhaul::reverse
