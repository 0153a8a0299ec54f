//===- Assignment.cpp - Assigning and passing arrays ----------------------===//

#include "device-runtime/libc/fortran/Array.h"

namespace backhaul::fortran {

[[gnu::always_inline]] void assignElement(const ArrayTy &To, uint64_t Number,
                                          const char *Value, uint64_t Size) {
  char *Element = To.address(Number);
  uint32_t Character = To.getCharacterSize();
  if (!Character || Size > To.ElementSize)
    Size = To.ElementSize;
  copyElement(Element, Value, Size, To);
  for (uint64_t Offset = Size; Offset < To.ElementSize; ++Offset)
    Element[Offset] = Offset % Character ? 0 : ' ';
}

[[gnu::always_inline]] void copyElements(const ArrayTy &To,
                                         const ArrayTy &From) {
  for (uint64_t Number = 0, Size = To.size(); Number < Size; ++Number)
    assignElement(To, Number, From.address(Number), From.ElementSize);
}

/// Returns the lowest address of an array that has elements, or the one behind
/// its highest.
static BACKHAUL_INLINE const char *findEdge(const ArrayTy &Array, bool IsEnd) {
  const char *Edge = Array.Base + (IsEnd ? Array.ElementSize : 0);
  for (int Index = 0; Index < Array.Rank; ++Index)
    if (const DimensionTy &Dimension = Array.dimension(Index);
        (Dimension.Stride > 0) == IsEnd)
      Edge += (Dimension.Extent - 1) * Dimension.Stride;
  return Edge;
}

/// Whether writing one element of \p To can change another one of \p From.
static BACKHAUL_INLINE bool mayInterfere(const ArrayTy &To,
                                         const ArrayTy &From) {
  // A scalar that is not a text can only be one of the elements as a whole.
  return (From.Rank || From.getCharacterSize()) &&
         findEdge(To, false) < findEdge(From, true) &&
         findEdge(From, false) < findEdge(To, true);
}

/// Assigns as if all of \p From were read first.
static BACKHAUL_INLINE void assignElements(const ArrayTy &To,
                                           const ArrayTy &From) {
  uint64_t Size = To.size();
  // The elements of vectors with one stride coincide or are apart. So one order
  // reads each of them before it is written, and needs no temporary.
  if (From.Rank == 1 && !From.getCharacterSize() &&
      To.dimension(0).Stride == From.dimension(0).Stride) {
    bool IsBackwards = (To.Base > From.Base) == (To.dimension(0).Stride > 0);
    for (uint64_t Done = 0; Done < Size; ++Done) {
      uint64_t Number = IsBackwards ? Size - 1 - Done : Done;
      assignElement(To, Number, From.address(Number), From.ElementSize);
    }
    return;
  }
  if (!Size || !mayInterfere(To, From)) {
    copyElements(To, From);
    return;
  }
  uint64_t Length = From.ElementSize;
  auto *Copy = static_cast<char *>(__backhaul_fortran_malloc(Size * Length));
  for (uint64_t Number = 0; Number < Size; ++Number)
    copyElement(Copy + Number * Length, From.address(Number), Length, From);
  for (uint64_t Number = 0; Number < Size; ++Number)
    assignElement(To, Number, Copy + Number * Length, Length);
  __backhaul_fortran_free(Copy);
}

/// If \p HasFixedLength, an allocatable text keeps its length.
static BACKHAUL_INLINE void assign(ArrayTy &To, const ArrayTy &From,
                                   bool HasFixedLength, PlaceTy Place) {
  Place.require(To.isPlain(), "the assigned type has no allocatable component, "
                              "final procedure or defined assignment");
  bool Conforms = !From.Rank || To.hasShapeOf(From);
  uint64_t Length = To.getCharacterSize() && !HasFixedLength ? From.ElementSize
                                                             : To.ElementSize;
  if (To.Attribute != DescriptorTy::Allocatable ||
      (To.Base && Conforms && Length == To.ElementSize)) {
    Place.require(Conforms, "both sides of an assignment have one shape");
    assignElements(To, From);
    return;
  }
  Place.require(To.Base || To.Rank == From.Rank,
                "an array is allocated before a scalar is assigned to it");
  // The old elements may be a part of the value.
  char *Old = To.Base;
  for (int Index = 0; Index < From.Rank; ++Index) {
    const DimensionTy &Model = From.dimension(Index);
    To.setBounds(Index, Model.Lower, Model.Lower + Model.Extent - 1);
  }
  To.ElementSize = Length;
  To.allocate();
  copyElements(To, From);
  __backhaul_fortran_free(Old);
}

BACKHAUL_ENTRY void _FortranAAssign(ArrayTy &To, const ArrayTy &From,
                                    const char *File, int Line) {
  assign(To, From, /*HasFixedLength=*/false, {File, Line});
}

BACKHAUL_ENTRY void _FortranAAssignTemporary(ArrayTy &To, const ArrayTy &From,
                                             const char *File, int Line) {
  assign(To, From, /*HasFixedLength=*/false, {File, Line});
}

BACKHAUL_ENTRY void _FortranAAssignExplicitLengthCharacter(ArrayTy &To,
                                                           const ArrayTy &From,
                                                           const char *File,
                                                           int Line) {
  assign(To, From, /*HasFixedLength=*/true, {File, Line});
}

BACKHAUL_ENTRY bool _FortranAIsContiguous(const ArrayTy &Array) {
  return Array.isContiguous();
}

/// Makes a contiguous copy of \p Array, for a procedure that needs one.
BACKHAUL_ENTRY void _FortranACopyInAssign(ArrayTy &Copy, const ArrayTy &Array,
                                          const char *, int) {
  Copy.describe(Array);
  Copy.Attribute = DescriptorTy::Allocatable;
  Copy.allocate();
  copyElements(Copy, Array);
}

/// \p Array is null if the procedure has not changed the copy.
BACKHAUL_ENTRY void _FortranACopyOutAssign(const ArrayTy *Array, ArrayTy &Copy,
                                           const char *, int) {
  if (Array)
    copyElements(*Array, Copy);
  __backhaul_fortran_free(Copy.Base);
  Copy.Base = nullptr;
}

} // namespace backhaul::fortran
