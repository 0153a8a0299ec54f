//===- Constructors.cpp - Array constructors ------------------------------===//

#include "device-runtime/libc/fortran/Array.h"

namespace backhaul::fortran {

/// An array constructor that has got some of its values. Flang allocates the
/// result beforehand if it knows the size.
struct ConstructorTy {
  /// Makes room for \p Count more elements.
  BACKHAUL_INLINE void grow(uint64_t Count) {
    int64_t &Extent = Result->dimension(0).Extent;
    uint64_t Needed = device::max<uint64_t>(Extent, NumValues + Count);
    if (!Result->Base || Needed > Capacity) {
      char *Old = Result->Base;
      Extent = Capacity = device::max(Needed, 2 * Capacity);
      Result->allocate();
      for (uint64_t Number = 0; Number < NumValues; ++Number)
        assignElement(*Result, Number, Old + Number * Result->ElementSize,
                      Result->ElementSize);
      __backhaul_fortran_free(Old);
    }
    Result->setBounds(0, 1, Needed);
  }

  ArrayTy *Result;
  uint64_t NumValues;
  uint64_t Capacity;
  /// Whether the first value gives the length of the result's texts.
  bool TakesLength;
};
static_assert(sizeof(ConstructorTy) <= 80, "flang provides this many bytes");

BACKHAUL_ENTRY void
_FortranAInitArrayConstructorVector(ConstructorTy &Constructor, ArrayTy &Result,
                                    bool TakesLength, const char *File,
                                    int Line) {
  PlaceTy{File, Line}.require(
      Result.isPlain(),
      "the values have no allocatable component or final procedure");
  Constructor = {&Result, 0, Result.Base ? Result.size() : 0, TakesLength};
}

BACKHAUL_ENTRY void
_FortranAPushArrayConstructorValue(ConstructorTy &Constructor,
                                   const ArrayTy &Values) {
  ArrayTy &Result = *Constructor.Result;
  if (Constructor.TakesLength && !Result.Base)
    Result.ElementSize = Values.ElementSize;
  uint64_t Count = Values.size();
  Constructor.grow(Count);
  for (uint64_t Number = 0; Number < Count; ++Number)
    assignElement(Result, Constructor.NumValues + Number,
                  Values.address(Number), Values.ElementSize);
  Constructor.NumValues += Count;
}

BACKHAUL_ENTRY void
_FortranAPushArrayConstructorSimpleScalar(ConstructorTy &Constructor,
                                          const char *Value) {
  Constructor.grow(1);
  assignElement(*Constructor.Result, Constructor.NumValues++, Value,
                Constructor.Result->ElementSize);
}

} // namespace backhaul::fortran
