//===- DataUpdate.cpp - The target update construct -----------------------===//

#include "api/omptarget/DataEnvironment.h"

#include "api/omptarget/Device.h"

namespace backhaul::omptarget {
namespace {

using enum llvm::omp::OpenMPOffloadMappingFlags;

class UpdateTy {
public:
  explicit UpdateTy(DeviceTy &Device)
      : Device(Device), Transfers(Device.getGeneric(), Device.getNumber()) {}

  Error copyRange(const MapItemTy &Item, uintptr_t Begin, size_t Size);
  Error copyStrided(const MapItemTy &Item, uintptr_t Begin,
                    ArrayRef<DimensionTy> Dimensions);
  Error finish() { return Transfers.finish(); }

private:
  DeviceTy &Device;
  /// Kept until their copies are done. The last is the likeliest to be next.
  SmallVector<MappingRefTy, 4> Mappings;
  TransfersTy Transfers;
};

} // namespace

Error UpdateTy::copyRange(const MapItemTy &Item, uintptr_t Begin, size_t Size) {
  if (Mappings.empty() || !Mappings.back()->contains(Begin, Size)) {
    MappingRefTy Mapping = Device.getMappings().findPresent(Begin, Size);
    if (!Mapping)
      return checkAbsent(Device, Item);
    if (Error Err = Device.awaitData(*Mapping))
      return Err;
    Mappings.push_back(std::move(Mapping));
  }
  if (Size && Item.has(OMP_MAP_FROM))
    Transfers.download(*Mappings.back(), Begin, Size);
  if (Size && Item.has(OMP_MAP_TO))
    return Transfers.upload(*Mappings.back(), Begin, Size);
  return Error::success();
}

/// The last of \p Dimensions is the element.
Error UpdateTy::copyStrided(const MapItemTy &Item, uintptr_t Begin,
                            ArrayRef<DimensionTy> Dimensions) {
  const DimensionTy &Outer = Dimensions.front();
  size_t ElementSize = Dimensions.back().Count * Dimensions.back().Stride;
  if (Dimensions.size() == 1)
    return copyRange(Item, Begin, ElementSize);

  // Clang's offsets count rows, but its strides include the section's step. So
  // the size of a row is known only where that is an element.
  bool IsInnermost = Dimensions.size() == 2;
  Begin += Outer.Offset * (IsInnermost ? ElementSize : Outer.Stride);
  if (IsInnermost && Outer.Stride == ElementSize)
    return copyRange(Item, Begin, Outer.Count * ElementSize);
  for (uint64_t Index = 0; Index < Outer.Count; ++Index)
    if (Error Err = copyStrided(Item, Begin + Index * Outer.Stride,
                                Dimensions.drop_front()))
      return Err;
  return Error::success();
}

/// The item's size is the number of dimensions only if the innermost one has a
/// constant length. Otherwise clang leaves that dimension's bytes there.
static Expected<ArrayRef<DimensionTy>> findDimensions(const MapItemTy &Item) {
  constexpr size_t MaxDimensions = 32;
  const auto *Dimensions = toPointer<const DimensionTy>(Item.Begin);
  for (size_t Last = 1; Last < MaxDimensions; ++Last) {
    const DimensionTy &Element = Dimensions[Last];
    if (Element.Offset == 0 && Element.Count == 1 &&
        (Item.Size == Last + 1 ||
         Item.Size == Dimensions[Last - 1].Count * Element.Stride))
      return ArrayRef(Dimensions, Last + 1);
  }
  return makeError("cannot make out the shape of the strided section '{0}'; "
                   "update its rows one by one",
                   Item.getName());
}

Error updateItems(DeviceTy &Device, ArrayRef<MapItemTy> Items) {
  UpdateTy Update(Device);
  for (const MapItemTy &Item : Items) {
    if (Item.Role == MapItemTy::RoleTy::Strided && Item.Size) {
      Expected<ArrayRef<DimensionTy>> Dimensions = findDimensions(Item);
      if (Error Err = Dimensions
                          ? Update.copyStrided(Item, Item.Base, *Dimensions)
                          : Dimensions.takeError())
        return Err;
    } else if (Item.Role == MapItemTy::RoleTy::Mapped) {
      if (Error Err = Update.copyRange(Item, Item.Begin, Item.Size))
        return Err;
    }
  }
  return Update.finish();
}

} // namespace backhaul::omptarget
