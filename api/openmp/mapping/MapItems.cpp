//===- MapItems.cpp - A construct's list items, decoded -------------------===//

#include "api/openmp/mapping/MapItems.h"

#include "common/process/LoadedObject.h"
#include "common/support/Trace.h"

namespace backhaul::omptarget {

static constexpr unsigned MemberOfShift = 48;

StringRef MapItemTy::getName() const {
  return trace::SourceLocationTy::ofItem(Name).Name;
}

static MapItemTy makeItem(void *Base, void *Begin, int64_t Size, int64_t Type,
                          const char *Name) {
  return {toAddress(Base), toAddress(Begin), static_cast<size_t>(Size),
          static_cast<MapFlags>(Type), Name};
}

static MapItemTy readItem(const MapArraysTy &Arrays, uint32_t Index) {
  return makeItem(Arrays.Bases[Index], Arrays.Begins[Index],
                  Arrays.Sizes[Index], Arrays.Types[Index],
                  Arrays.Names ? Arrays.Names[Index] : nullptr);
}

namespace {

/// Builds the flat list of items. Mappers get this object as their handle.
class DecoderTy {
public:
  DecoderTy(ConstructTy Construct, MapItemsTy &Items)
      : Construct(Construct), Items(Items) {}

  void addListItem(MapItemTy Item, MapperTy Mapper);

  /// Called back by the mapper of the latest list item.
  void addComponent(MapItemTy Item);
  size_t getNumComponents() const { return NumComponents; }

private:
  void add(MapItemTy Item);
  void addCapture(MapItemTy Item);
  void addAttachment(MapItemTy Item);

  const ConstructTy Construct;
  MapItemsTy &Items;
  MapItemTy MapperItem = {};
  size_t NumComponents = 0;
};

} // namespace

static RoleTy classify(const MapItemTy &Item) {
  if (Item.has(OMP_MAP_LITERAL))
    return RoleTy::Literal;
  if (Item.has(OMP_MAP_PRIVATE))
    return RoleTy::Private;
  if (Item.has(OMP_MAP_NON_CONTIG))
    return RoleTy::Strided;
  if (Item.has(OMP_MAP_RETURN_PARAM) && Item.Size == 0)
    return RoleTy::Lookup;
  return RoleTy::Mapped;
}

void DecoderTy::addListItem(MapItemTy Item, MapperTy Mapper) {
  Item.Role = classify(Item);
  // The start of `target data` has replaced this base with a device address,
  // which the host cannot read through.
  if (Construct == ConstructTy::ExitData && Item.has(OMP_MAP_RETURN_PARAM)) {
    Item.Base = Item.Begin;
    Item.Type &= ~OMP_MAP_PTR_AND_OBJ;
  }
  if (Mapper && Item.Role == RoleTy::Mapped && !Item.has(AttachFlag)) {
    MapperItem = Item;
    NumComponents = 0;
    Mapper(this, toPointer(Item.Base), toPointer(Item.Begin),
           static_cast<int64_t>(Item.Size), static_cast<int64_t>(Item.Type),
           Item.Name);
    // Only the components are mapped. The item itself stays as a look-up, since
    // it may be a kernel argument.
    Item.Role = RoleTy::Lookup;
    Item.Size = 0;
    Item.Type &= ~OMP_MAP_PRESENT;
  }
  add(Item);
}

void DecoderTy::addComponent(MapItemTy Item) {
  ++NumComponents;
  // Mappers pass on the map type, but not its modifiers.
  Item.Type &= ~(OMP_MAP_TARGET_PARAM | OMP_MAP_RETURN_PARAM);
  if (Item.has(AttachFlag))
    return add(Item);
  Item.Type |= MapperItem.Type & (OMP_MAP_ALWAYS | OMP_MAP_DELETE |
                                  OMP_MAP_CLOSE | OMP_MAP_OMPX_HOLD);
  if (Item.Begin - MapperItem.Begin < MapperItem.Size)
    Item.Type |= MapperItem.Type & OMP_MAP_PRESENT;
  add(Item);
}

/// Adds a reference that a lambda has captured. The item's MEMBER_OF field
/// names the closure.
void DecoderTy::addCapture(MapItemTy Item) {
  auto Index =
      static_cast<int32_t>(static_cast<uint64_t>(Item.Type) >> MemberOfShift) -
      1;
  const auto *Closure = llvm::find_if(
      Items, [Index](const MapItemTy &Other) { return Other.Index == Index; });
  bool IsPrivate = Closure != Items.end() && Closure->Role == RoleTy::Private;
  Item.Role = IsPrivate ? RoleTy::PrivateAttach : RoleTy::Lookup;
  Item.Parent = static_cast<int32_t>(Closure - Items.begin());
  Item.Pointer = std::exchange(Item.Base, Item.Begin);
  Items.push_back(Item);
}

void DecoderTy::addAttachment(MapItemTy Item) {
  if (Construct == ConstructTy::ExitData || Construct == ConstructTy::Update)
    return;
  MapItemTy Pointee = {.Base = 0,
                       .Begin = Item.Begin,
                       .Size = 0,
                       .Type = Item.Type & OMP_MAP_ALWAYS,
                       .Name = Item.Name,
                       .Pointer = Item.Base,
                       .PointerSize = static_cast<uint32_t>(Item.Size),
                       .Role = RoleTy::Attach};
  if (Item.Role == RoleTy::Private) {
    Pointee.Base = *toPointer<uintptr_t>(Item.Base);
    Pointee.Role = RoleTy::PrivateAttach;
    Pointee.Parent = static_cast<int32_t>(Items.size());
    Item.Begin = Item.Base;
    Item.Type |= OMP_MAP_TO;
    Items.push_back(Item);
  }
  Items.push_back(Pointee);
}

void DecoderTy::add(MapItemTy Item) {
  if (Item.has(AttachFlag))
    return addAttachment(Item);
  if (Item.Role == RoleTy::Literal && Item.has(OMP_MAP_PTR_AND_OBJ) &&
      Item.has(OMP_MAP_MEMBER_OF))
    return addCapture(Item);

  if (Item.has(OMP_MAP_PTR_AND_OBJ) && Item.Role != RoleTy::Literal) {
    uintptr_t Pointer =
        std::exchange(Item.Base, *toPointer<uintptr_t>(Item.Base));
    if (Item.Role == RoleTy::Mapped)
      Item.Pointer = Pointer;
    // Clang writes map(p, p[:n]) as this one item, so the pointer is mapped
    // too. A kernel gets its value as an argument, and needs no such copy.
    // With use_device_ptr, the construct's end could not find the pointer
    // again.
    if (Item.Pointer && !Item.has(OMP_MAP_MEMBER_OF) &&
        !Item.has(OMP_MAP_RETURN_PARAM) &&
        (Construct == ConstructTy::EnterData ||
         Construct == ConstructTy::ExitData))
      Items.push_back(
          {Pointer, Pointer, sizeof(void *),
           Item.Type & (OMP_MAP_OMPX_HOLD | OMP_MAP_CLOSE | OMP_MAP_DELETE),
           nullptr});
  }
  Items.push_back(Item);
}

Error decodeItems(const MapArraysTy &Arrays, ConstructTy Construct,
                  MapItemsTy &Items) {
  DecoderTy Decoder(Construct, Items);
  for (uint32_t Index = 0; Index < Arrays.Count; ++Index) {
    MapItemTy Item = readItem(Arrays, Index);
    Item.Index = static_cast<int32_t>(Index);
    // The array of types is a constant of the caller's.
    if (Item.has(OMP_MAP_NON_CONTIG))
      if (auto Caller = LoadedObjectTy::containing(Arrays.Types))
        Item.CountsBytes = Caller->needs(DimensionTy::countsBytesWith);
    Decoder.addListItem(Item, Arrays.Mappers && Arrays.Sizes[Index] >= 0
                                  ? Arrays.Mappers[Index]
                                  : nullptr);
  }
  for (const MapItemTy &Item : Items)
    if (static_cast<int64_t>(Item.Size) < 0)
      return makeError("'{0}' has the negative size {1}; check its bounds",
                       Item.getName(), static_cast<int64_t>(Item.Size));
  return Error::success();
}

static StringRef describeType(const MapItemTy &Item) {
  if (Item.has(OMP_MAP_LITERAL))
    return "firstprivate";
  if (Item.has(OMP_MAP_PRIVATE))
    return Item.has(OMP_MAP_TO) ? "firstprivate" : "private";
  if (Item.has(AttachFlag))
    return Item.has(OMP_MAP_ALWAYS) ? "attach:always" : "attach";
  if (Item.has(OMP_MAP_TO))
    return Item.has(OMP_MAP_FROM) ? "tofrom" : "to";
  if (Item.has(OMP_MAP_FROM))
    return "from";
  return Item.Size == 0 ? "use_address" : "alloc";
}

void traceArguments(int Device, ConstructTy Construct, const char *Source,
                    const MapArraysTy &Arrays) {
  if (!trace::isEnabled(trace::Arguments))
    return;
  static constexpr const char *Headings[] = {
      "Entering OpenMP kernel", "Entering OpenMP data region with being_mapper",
      "Exiting OpenMP data region with end_mapper",
      "Updating data within the OpenMP data region with update_mapper"};
  BACKHAUL_TRACE(Arguments, Device, "{0} at {1} with {2} arguments:",
                 Headings[static_cast<size_t>(Construct)],
                 trace::SourceLocationTy(Source).str(), Arrays.Count);
  for (uint32_t Index = 0; Index < Arrays.Count; ++Index) {
    MapItemTy Item = readItem(Arrays, Index);
    BACKHAUL_TRACE(Arguments, Device, "{0}({1})[{2}] {3}", describeType(Item),
                   Item.getName(), Arrays.Sizes[Index],
                   Item.has(OMP_MAP_IMPLICIT) ? "(implicit)" : "");
  }
}

BACKHAUL_EXPORT int64_t __tgt_mapper_num_components(void *Handle) {
  return static_cast<int64_t>(
      static_cast<DecoderTy *>(Handle)->getNumComponents());
}

BACKHAUL_EXPORT void __tgt_push_mapper_component(void *Handle, void *Base,
                                                 void *Begin, int64_t Size,
                                                 int64_t Type,
                                                 const char *Name) {
  static_cast<DecoderTy *>(Handle)->addComponent(
      makeItem(Base, Begin, Size, Type, Name));
}

} // namespace backhaul::omptarget
