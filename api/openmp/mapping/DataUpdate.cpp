//===- DataUpdate.cpp - The target update construct -----------------------===//
//
// Only programs built with plain clang have strided items. Backhaul's clang
// plugin passes a strided section as a mapper, which lists contiguous ranges.
//
// Clang describes a strided item by an array of DimensionTy, but before release
// 23 it does not reliably pass the length of that array. Most of this file
// recovers the section's shape from the array, and refuses the update if it is
// ambiguous.
//
//===----------------------------------------------------------------------===//

#include "api/openmp/mapping/DataEnvironment.h"

#include "api/openmp/mapping/Transfers.h"

#include <cerrno>
#include <sys/syscall.h>
#include <unistd.h>

namespace backhaul::omptarget {
namespace {

/// The bytes of a strided section, as nested loops over contiguous runs. The
/// runs are as long as possible.
struct SectionTy {
  struct LoopTy {
    uint64_t Count;
    uint64_t Stride;

    bool operator==(const LoopTy &) const = default;
  };

  /// The offset of the first run from the start of the array.
  uint64_t Offset = 0;
  size_t RunSize = 0;
  /// The innermost loop comes first.
  SmallVector<LoopTy, 4> Loops = {};

  /// Repeats the section, which must so far hold only inner dimensions.
  void repeat(uint64_t Count, uint64_t Stride) {
    if (Stride == RunSize)
      RunSize *= Count;
    else if (Count > 1)
      Loops.push_back({Count, Stride});
  }

  bool operator==(const SectionTy &) const = default;
};

/// Collects the copies of one `target update` construct.
class UpdateTy {
public:
  explicit UpdateTy(DeviceDataTy &Device) : Device(Device), Transfers(Device) {}

  Error copyRange(const MapItemTy &Item, uintptr_t Begin, size_t Size);
  /// \p Item is one of \p Items.
  Error copyStrided(const MapItemTy &Item, ArrayRef<MapItemTy> Items);
  Error finish() { return Transfers.finish(); }

private:
  Error copyRuns(const MapItemTy &Item, uintptr_t Begin, size_t RunSize,
                 ArrayRef<SectionTy::LoopTy> Loops);

  DeviceDataTy &Device;
  /// Keeps the mappings alive until their copies are done. The next range is
  /// likeliest to lie in the last of them.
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

Error UpdateTy::copyRuns(const MapItemTy &Item, uintptr_t Begin, size_t RunSize,
                         ArrayRef<SectionTy::LoopTy> Loops) {
  if (Loops.empty())
    return copyRange(Item, Begin, RunSize);
  for (uint64_t Index = 0; Index < Loops.back().Count; ++Index)
    if (Error Err = copyRuns(Item, Begin + Index * Loops.back().Stride, RunSize,
                             Loops.drop_back()))
      return Err;
  return Error::success();
}

/// Probes a page with an invalid rt_sigprocmask call. Linux reads the signal
/// mask before it checks the operation, so the call changes nothing, and fails
/// with EFAULT only if the page is unreadable. Sandboxes that forbid
/// process_vm_readv allow this call.
static bool isPageReadable(uintptr_t Page) {
  constexpr int NoSuchOperation = -1;
  syscall(SYS_rt_sigprocmask, NoSuchOperation, Page, nullptr, sizeof(uint64_t));
  return errno != EFAULT;
}

/// Reads a dimension that may lie beyond the end of its array, among the
/// program's other variables. Returns nullopt if it lies on an unreadable page.
__attribute__((no_sanitize("address", "thread",
                           "alignment"))) static std::optional<DimensionTy>
peekDimension(uintptr_t Array, size_t Index) {
  constexpr uintptr_t PageMask = ~uintptr_t{4 * KiB - 1};
  uintptr_t Address = Array + Index * sizeof(DimensionTy);
  uintptr_t LastPage = (Address + sizeof(DimensionTy) - 1) & PageMask;
  if (LastPage != (Array & PageMask) && !isPageReadable(LastPage))
    return std::nullopt;
  const auto *Words = toPointer<const volatile uint64_t>(Address);
  return DimensionTy{Words[0], Words[1], Words[2]};
}

/// Whether the extent of each dimension fits within one stride of every outer
/// dimension, given elements of \p ElementSize bytes.
static bool isNested(ArrayRef<DimensionTy> Dimensions, uint64_t ElementSize) {
  uint64_t Room = UINT64_MAX;
  for (const DimensionTy &D : Dimensions) {
    uint64_t Last = llvm::SaturatingMultiplyAdd(
        D.Count ? D.Count - 1 : 0, D.Stride,
        llvm::SaturatingMultiply(D.Count ? D.Offset : 0, ElementSize));
    // The outermost offset may be negative, if the base is a pointer.
    if (D.Stride % ElementSize != 0 ||
        (&D != Dimensions.begin() && Last >= Room))
      return false;
    Room = std::min(Room, D.Stride);
  }
  return true;
}

/// Whether clang could have described a section with just these \p Dimensions.
/// The item's \p Size is their number if the innermost length is a constant,
/// and otherwise that length in bytes.
static bool isComplete(ArrayRef<DimensionTy> Dimensions, size_t Size) {
  const DimensionTy &Element = Dimensions.back();
  if (Dimensions.size() < 2 || Element.Offset != 0 || Element.Count != 1 ||
      !Element.Stride || !isNested(Dimensions, Element.Stride))
    return false;
  return Size == Dimensions.size() ||
         Size == Dimensions.drop_back().back().Count * Element.Stride;
}

/// Converts clang's dimensions to a section. Clang's offsets count rows, but
/// its strides include the section's step. So the size of a row is known only
/// in the innermost dimension, where a row is one element; the others use the
/// stride. \p IsLikeLLVM uses the stride in the innermost dimension too, as
/// LLVM's runtime does.
static SectionTy toSection(ArrayRef<DimensionTy> Dimensions,
                           bool IsLikeLLVM = false) {
  SectionTy Section = {.RunSize = Dimensions.back().Stride};
  bool IsRowKnown = !IsLikeLLVM;
  for (const DimensionTy &D : llvm::reverse(Dimensions.drop_back())) {
    if (!D.Count)
      return {};
    Section.Offset +=
        D.Offset * (std::exchange(IsRowKnown, false) ? Dimensions.back().Stride
                                                     : D.Stride);
    Section.repeat(D.Count, D.Stride);
  }
  return Section;
}

/// Converts dimensions that count bytes, which leave nothing to guess.
static SectionTy readExactSection(const MapItemTy &Item) {
  SectionTy Section = {.RunSize = 1};
  for (const DimensionTy &D : llvm::reverse(
           ArrayRef(toPointer<const DimensionTy>(Item.Begin), Item.Size))) {
    if (!D.Count)
      return {};
    Section.Offset += D.Offset;
    Section.repeat(D.Count, D.Stride);
  }
  return Section;
}

static Error refuseSection(const MapItemTy &Item, StringRef Why) {
  return makeError("cannot update the strided section '{0}': {1}; build with "
                   "backhaul-cc or backhaul-c++, or update its rows one by one",
                   Item.getName(), Why);
}

/// Nothing terminates the array of dimensions, so this tries each length for
/// which the dimensions still nest, and takes the longest valid one.
static Expected<SectionTy> readSection(const MapItemTy &Item) {
  constexpr size_t MaxDimensions = 32;
  SmallVector<DimensionTy, 8> Dimensions;
  std::optional<SectionTy> Longest, InLLVM;
  bool IsAmbiguous = false;
  while (Dimensions.size() < MaxDimensions) {
    std::optional<DimensionTy> Next =
        peekDimension(Item.Begin, Dimensions.size());
    if (!Next)
      break;
    Dimensions.push_back(*Next);
    if (!isNested(Dimensions, /*ElementSize=*/1))
      break;
    if (!isComplete(Dimensions, Item.Size))
      continue;
    SectionTy Section = toSection(Dimensions);
    IsAmbiguous |= Longest && *Longest != Section;
    if (Dimensions.size() == Item.Size && Section.RunSize)
      InLLVM = toSection(Dimensions, /*IsLikeLLVM=*/true);
    Longest = std::move(Section);
  }
  if (!Longest)
    return refuseSection(Item, "the compiler's description of it is damaged");
  // Accept an ambiguous description if its longest shape is the one that LLVM's
  // runtime copies, since that program works with LLVM.
  if (IsAmbiguous && Longest != InLLVM)
    return refuseSection(Item, "the compiler's description fits two shapes");
  return std::move(*Longest);
}

/// Returns the host address of the section's first element. For a structure
/// member, clang passes the structure's address as the base, and omits the
/// member's offset. The address can sometimes be recovered from the parent
/// item, which spans the first elements of the members that the construct
/// lists.
static Expected<uintptr_t> findFirstElement(const MapItemTy &Item,
                                            const SectionTy &Section,
                                            ArrayRef<MapItemTy> Items) {
  uintptr_t FromBase = Item.Base + Section.Offset;
  MapFlags MemberOf = Item.Type & OMP_MAP_MEMBER_OF;
  if (!Item.has(OMP_MAP_MEMBER_OF) || Item.has(OMP_MAP_PTR_AND_OBJ) ||
      !Section.RunSize)
    return FromBase;
  const MapItemTy *Span = &Item;
  while (Span != Items.begin() && Span->has(OMP_MAP_MEMBER_OF))
    --Span;
  bool IsAlone = true, IsLowest = true;
  for (const MapItemTy &Other : Items) {
    if (&Other == &Item || (Other.Type & OMP_MAP_MEMBER_OF) != MemberOf)
      continue;
    IsAlone = false;
    IsLowest &= Other.Role != RoleTy::Strided &&
                (Other.Pointer ? Other.Pointer : Other.Begin) != Span->Begin;
  }
  // Clang 19 overwrites the span's address with that of the dimensions. In a
  // derived class, the span is the whole object.
  if (IsAlone ? Span->Begin != Item.Begin && Span->Size <= Section.RunSize
              : IsLowest && Span->Begin == FromBase)
    return Span->Begin;
  return refuseSection(Item, "the compiler does not say where its member is");
}

Error UpdateTy::copyStrided(const MapItemTy &Item, ArrayRef<MapItemTy> Items) {
  Expected<SectionTy> Section =
      Item.CountsBytes ? readExactSection(Item) : readSection(Item);
  if (!Section)
    return Section.takeError();
  Expected<uintptr_t> First = findFirstElement(Item, *Section, Items);
  if (!First)
    return First.takeError();
  return Section->RunSize
             ? copyRuns(Item, *First, Section->RunSize, Section->Loops)
             : Error::success();
}

Error updateItems(DeviceDataTy &Device, ArrayRef<MapItemTy> Items) {
  UpdateTy Update(Device);
  for (const MapItemTy &Item : Items) {
    if (Item.Role == RoleTy::Strided) {
      if (Error Err = Update.copyStrided(Item, Items))
        return Err;
    } else if (Item.Role == RoleTy::Mapped) {
      if (Error Err = Update.copyRange(Item, Item.Begin, Item.Size))
        return Err;
    }
  }
  return Update.finish();
}

} // namespace backhaul::omptarget
