//===- Array.h - An object behind its descriptor ----------------*- C++ -*-===//
//
// Flang builds most descriptors on the stack, from constants. The functions
// that use them are inlined, so that the descriptors and the cases that cannot
// occur fold away.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_DEVICE_RUNTIME_LIBC_FORTRAN_ARRAY_H
#define BACKHAUL_DEVICE_RUNTIME_LIBC_FORTRAN_ARRAY_H

#include "abi/FortranDescriptor.h"
#include "device-runtime/gpu/Hardware.h"

// The driver provides this.
extern "C" [[noreturn]] void __assertfail(const char *Message, const char *File,
                                          unsigned Line, const char *Function,
                                          size_t CharacterSize);

namespace backhaul::fortran {

/// The statement that calls the library.
struct PlaceTy {
  /// Ends the kernel with the driver's message for a failed assertion.
  BACKHAUL_INLINE void require(bool Condition, const char *Expectation) const {
    if (!Condition)
      __assertfail(Expectation, File ? File : "", Line, "Fortran statement", 1);
  }

  const char *File;
  int Line;
};

/// The plugin puts these in the place of flang's calls of malloc and free.
extern "C" void *__backhaul_fortran_malloc(size_t Size);
extern "C" void __backhaul_fortran_free(void *Block);

/// An array, or a scalar as an array of rank zero.
struct ArrayTy : DescriptorTy {
  BACKHAUL_INLINE DimensionTy &dimension(int Index) {
    return reinterpret_cast<DimensionTy *>(this + 1)[Index];
  }
  BACKHAUL_INLINE const DimensionTy &dimension(int Index) const {
    return reinterpret_cast<const DimensionTy *>(this + 1)[Index];
  }

  BACKHAUL_INLINE uint64_t size() const {
    uint64_t Size = 1;
    for (int Index = 0; Index < Rank; ++Index)
      Size *= dimension(Index).Extent;
    return Size;
  }

  /// Returns the element that is number \p Number in array element order. A
  /// scalar stands for an array of any size.
  BACKHAUL_INLINE char *address(uint64_t Number) const {
    char *Element = Base;
    for (int Index = 0; Index < Rank; ++Index) {
      const DimensionTy &Dimension = dimension(Index);
      uint64_t Rest = Index + 1 < Rank ? Number / Dimension.Extent : 0;
      Element += (Number - Rest * Dimension.Extent) * Dimension.Stride;
      Number = Rest;
    }
    return Element;
  }

  template <typename T> BACKHAUL_INLINE T &at(uint64_t Number) const {
    return *reinterpret_cast<T *>(address(Number));
  }

  /// For an array of any logical kind.
  BACKHAUL_INLINE bool isTrue(uint64_t Number) const {
    return ElementSize == 1   ? at<uint8_t>(Number)
           : ElementSize == 2 ? at<uint16_t>(Number)
           : ElementSize == 4 ? at<uint32_t>(Number)
                              : at<uint64_t>(Number);
  }

  BACKHAUL_INLINE bool isContiguous() const {
    int64_t Size = ElementSize;
    bool HasGaps = false;
    for (int Index = 0; Index < Rank; ++Index) {
      const DimensionTy &Dimension = dimension(Index);
      HasGaps |= Dimension.Extent != 1 && Dimension.Stride != Size;
      Size *= Dimension.Extent;
    }
    return !HasGaps || !Size;
  }

  BACKHAUL_INLINE bool hasShapeOf(const ArrayTy &Model) const {
    bool IsAlike = Rank == Model.Rank;
    for (int Index = 0; Index < Rank && IsAlike; ++Index)
      IsAlike = dimension(Index).Extent == Model.dimension(Index).Extent;
    return IsAlike;
  }

  /// The size of one character, or zero for other types.
  BACKHAUL_INLINE uint32_t getCharacterSize() const {
    return Type == Character1   ? 1
           : Type == Character2 ? 2
           : Type == Character4 ? 4
                                : 0;
  }

  BACKHAUL_INLINE const DerivedTypeTy *getDerivedType() const {
    return Type == Derived && (Extra & HasAddendum)
               ? *reinterpret_cast<const DerivedTypeTy *const *>(
                     &dimension(Rank))
               : nullptr;
  }

  /// Whether the elements are just their bytes, to copy and to forget.
  BACKHAUL_INLINE bool isPlain() const {
    const DerivedTypeTy *Info = getDerivedType();
    return !Info || (Info->NeedsNoDestruction && Info->HasNoDefinedAssignment);
  }

  /// Makes this a copy of the descriptor \p Model.
  BACKHAUL_INLINE void describe(const ArrayTy &Model) {
    // The addendum is a type's address and one length parameter.
    constexpr size_t AddendumSize = 16;
    __builtin_memcpy(this, &Model,
                     sizeof(Model) + Model.Rank * sizeof(DimensionTy) +
                         (Model.Extra & HasAddendum ? AddendumSize : 0));
  }

  BACKHAUL_INLINE void setBounds(int Index, int64_t Lower, int64_t Upper) {
    dimension(Index).Lower = Upper < Lower ? 1 : Lower;
    dimension(Index).Extent = Upper < Lower ? 0 : Upper - Lower + 1;
  }

  /// Sets the strides for the extents, and allocates the elements.
  BACKHAUL_INLINE void allocate() {
    uint64_t Size = ElementSize;
    for (int Index = 0; Index < Rank; ++Index) {
      dimension(Index).Stride = Size;
      Size *= dimension(Index).Extent;
    }
    Base = static_cast<char *>(__backhaul_fortran_malloc(Size));
  }

  /// Makes this the result of a function, of rank two at most. The caller's
  /// code frees it.
  BACKHAUL_INLINE void allocateResult(TypeCodeTy NewType, uint64_t NewSize,
                                      uint8_t NewRank, int64_t Rows = 0,
                                      int64_t Columns = 0) {
    static_cast<DescriptorTy &>(*this) = {
        nullptr, NewSize, KnownVersion, NewRank, NewType, Allocatable, 0};
    for (int Index = 0; Index < Rank; ++Index)
      setBounds(Index, 1, Index ? Columns : Rows);
    allocate();
  }
};

/// Copies one element of \p Model's type.
BACKHAUL_INLINE void copyElement(char *To, const char *From, uint64_t Size,
                                 const ArrayTy &Model) {
  // A GPU would copy memory of unknown alignment byte by byte.
  uint64_t Unit = Model.Type == Complex4     ? 4
                  : Model.getCharacterSize() ? Model.getCharacterSize()
                                             : Size;
  if (Model.Type == Derived)
    Unit |= reinterpret_cast<uintptr_t>(To) | reinterpret_cast<uintptr_t>(From);
  auto CopyAs = [&]<typename T>(T) __attribute__((always_inline)) {
    for (uint64_t Offset = 0; Offset < Size; Offset += sizeof(T))
      *reinterpret_cast<T *>(To + Offset) =
          *reinterpret_cast<const T *>(From + Offset);
  };
  if (Unit % 8 == 0)
    CopyAs(uint64_t{});
  else if (Unit % 4 == 0)
    CopyAs(uint32_t{});
  else
    CopyAs(uint8_t{});
}

/// Copies \p From to \p To, which has the same shape unless \p From is a
/// scalar. The two do not overlap.
void copyElements(const ArrayTy &To, const ArrayTy &From);

/// Assigns to element \p Number of \p To. \p Value has \p Size bytes, which for
/// a text may be more or fewer than the element has.
void assignElement(const ArrayTy &To, uint64_t Number, const char *Value,
                   uint64_t Size);

/// Gives an object of a derived type its default value.
extern "C" void _FortranAInitialize(const ArrayTy &Object, const char *File,
                                    int Line);

} // namespace backhaul::fortran

#endif // BACKHAUL_DEVICE_RUNTIME_LIBC_FORTRAN_ARRAY_H
