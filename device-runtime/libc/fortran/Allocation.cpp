//===- Allocation.cpp - Temporaries, allocatables and pointers ------------===//

#include "device-runtime/libc/fortran/Array.h"

namespace backhaul::fortran {

// The device runtime provides these.
extern "C" void *__backhaul_heap_allocate(size_t Size, size_t Alignment);
extern "C" void __backhaul_heap_release(void *Block, size_t Size);

/// The heap must be told a block's size again, so the block starts with this.
struct alignas(16) BlockHeaderTy {
  size_t Size;
  /// The complement of the size. It tells a block from memory that the host has
  /// mapped, which a kernel may wrongly try to deallocate.
  size_t Check;
};

BACKHAUL_OUTLINED_ENTRY void *__backhaul_fortran_malloc(size_t Size) {
  // A size that wraps round must still be too large for the heap.
  size_t Total = device::max(Size, Size + sizeof(BlockHeaderTy));
  auto *Header = static_cast<BlockHeaderTy *>(
      __backhaul_heap_allocate(Total, alignof(BlockHeaderTy)));
  *Header = {Total, ~Total};
  return Header + 1;
}

BACKHAUL_OUTLINED_ENTRY void __backhaul_fortran_release(void *Data) {
  BlockHeaderTy *Header = static_cast<BlockHeaderTy *>(Data) - 1;
  PlaceTy{}.require(Header->Check == ~Header->Size,
                    "a kernel deallocates only what a kernel has allocated");
  Header->Check = Header->Size;
  __backhaul_heap_release(Header, Header->Size);
}

BACKHAUL_ENTRY void __backhaul_fortran_free(void *Data) {
  if (Data)
    __backhaul_fortran_release(Data);
}

/// The values of STAT= that the host's library gives in these cases.
enum StatusTy : int { Succeeded = 0, IsNotAllocated = 11, IsAllocated = 12 };

/// \p Source is null without a SOURCE= clause.
static BACKHAUL_INLINE int allocateObject(ArrayTy &Object,
                                          const ArrayTy *Source, bool HasStatus,
                                          PlaceTy Place) {
  if (Object.Base && Object.Attribute == DescriptorTy::Allocatable) {
    Place.require(HasStatus, "the variable is not allocated yet");
    return IsAllocated;
  }
  Place.require(!Source || Object.isPlain(),
                "the source has no allocatable component or final procedure");
  Object.allocate();
  if (Source)
    copyElements(Object, *Source);
  else
    _FortranAInitialize(Object, Place.File, Place.Line);
  return Succeeded;
}

static BACKHAUL_INLINE int deallocateObject(ArrayTy &Object, bool HasStatus,
                                            PlaceTy Place) {
  if (!Object.Base) {
    Place.require(HasStatus, "the variable is allocated");
    return IsNotAllocated;
  }
  const DerivedTypeTy *Info = Object.getDerivedType();
  Place.require(!Info || Info->NeedsNoDestruction,
                "the deallocated type has no allocatable component or final "
                "procedure");
  __backhaul_fortran_free(Object.Base);
  Object.Base = nullptr;
  return Succeeded;
}

// The unnamed descriptors are those of ERRMSG=, which is left as it is.
#define BACKHAUL_DEFINE(Kind)                                                  \
  BACKHAUL_ENTRY void _FortranA##Kind##SetBounds(                              \
      ArrayTy &Object, int Index, int64_t Lower, int64_t Upper) {              \
    if (!Object.Base || Object.Attribute == DescriptorTy::Pointer)             \
      Object.setBounds(Index, Lower, Upper);                                   \
  }                                                                            \
  BACKHAUL_ENTRY int _FortranA##Kind##AllocateSource(                          \
      ArrayTy &Object, const ArrayTy &Source, bool HasStatus, const ArrayTy *, \
      const char *File, int Line) {                                            \
    return allocateObject(Object, &Source, HasStatus, {File, Line});           \
  }                                                                            \
  BACKHAUL_ENTRY int _FortranA##Kind##Deallocate(                              \
      ArrayTy &Object, bool HasStatus, const ArrayTy *, const char *File,      \
      int Line) {                                                              \
    return deallocateObject(Object, HasStatus, {File, Line});                  \
  }
BACKHAUL_DEFINE(Allocatable)
BACKHAUL_DEFINE(Pointer)
#undef BACKHAUL_DEFINE

BACKHAUL_ENTRY int _FortranAAllocatableAllocate(ArrayTy &Object,
                                                void * /*Stream*/,
                                                bool HasStatus, const ArrayTy *,
                                                const char *File, int Line,
                                                void * /*Copy*/) {
  return allocateObject(Object, nullptr, HasStatus, {File, Line});
}

BACKHAUL_ENTRY int _FortranAPointerAllocate(ArrayTy &Object, bool HasStatus,
                                            const ArrayTy *, const char *File,
                                            int Line, void * /*Copy*/) {
  return allocateObject(Object, nullptr, HasStatus, {File, Line});
}

BACKHAUL_ENTRY bool _FortranAPointerIsAssociatedWith(const ArrayTy &Pointer,
                                                     const ArrayTy *Target) {
  if (!Target)
    return Pointer.Base;
  bool IsSame = Pointer.Base && Pointer.Base == Target->Base &&
                Pointer.ElementSize == Target->ElementSize &&
                Pointer.hasShapeOf(*Target) &&
                (Pointer.ElementSize || Pointer.Type == Derived) &&
                Pointer.size();
  for (int Index = 0; Index < Pointer.Rank && IsSame; ++Index)
    IsSame = Pointer.dimension(Index).Extent == 1 ||
             Pointer.dimension(Index).Stride == Target->dimension(Index).Stride;
  return IsSame;
}

BACKHAUL_ENTRY void _FortranAReportFatalUserError(const char *Message,
                                                  const char *File, int Line) {
  PlaceTy{File, Line}.require(false, Message);
}

BACKHAUL_ENTRY void _FortranAAbort() {
  PlaceTy{}.require(false, "the kernel does not call abort");
}

} // namespace backhaul::fortran
