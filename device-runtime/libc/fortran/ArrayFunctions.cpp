//===- ArrayFunctions.cpp - Intrinsic functions of whole arrays -----------===//
//
// Flang writes most of these out itself when it optimises. Their unnamed
// parameters are the place of the call, and a DIM= that can only be 1.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/libc/RealMath.h"
#include "device-runtime/libc/fortran/Array.h"

namespace backhaul::fortran {

static BACKHAUL_INLINE bool isSelected(const ArrayTy *Mask, uint64_t Number) {
  return !Mask || Mask->isTrue(Number);
}

template <typename T>
static BACKHAUL_INLINE T fold(const ArrayTy &Array, const ArrayTy *Mask,
                              T Result, auto Combine) {
  for (uint64_t Number = 0, Size = Array.size(); Number < Size; ++Number)
    if (isSelected(Mask, Number))
      Result = Combine(Result, Array.at<T>(Number));
  return Result;
}

/// Returns one more than the number of the first largest or smallest element,
/// or zero if there is none. A NaN counts only if all elements are NaNs.
template <typename T>
static BACKHAUL_INLINE uint64_t findExtreme(const ArrayTy &Array,
                                            const ArrayTy *Mask, bool IsLargest,
                                            bool IsLast = false) {
  uint64_t Found = 0;
  T Best = 0;
  for (uint64_t Done = 0, Size = Array.size(); Done < Size; ++Done) {
    uint64_t Number = IsLast ? Size - 1 - Done : Done;
    T Value = Array.at<T>(Number);
    if (isSelected(Mask, Number) &&
        (!Found || (IsLargest ? Value > Best : Value < Best) ||
         (libc::real::isNaN(Best) && !libc::real::isNaN(Value)))) {
      Found = Number + 1;
      Best = Value;
    }
  }
  return Found;
}

template <typename T>
static BACKHAUL_INLINE T getExtreme(const ArrayTy &Array, const ArrayTy *Mask,
                                    bool IsLargest, T IfEmpty) {
  uint64_t Found = findExtreme<T>(Array, Mask, IsLargest);
  return Found ? Array.at<T>(Found - 1) : IfEmpty;
}

/// Makes \p Result the subscripts, counted from one, of what findExtreme() has
/// found. It is a scalar if \p IsScalar.
static BACKHAUL_INLINE void setLocation(ArrayTy &Result, const ArrayTy &Array,
                                        int Kind, uint64_t Found,
                                        bool IsScalar) {
  Result.allocateResult(static_cast<TypeCodeTy>(Integer1 + __builtin_ctz(Kind)),
                        Kind, !IsScalar, Array.Rank);
  uint64_t Rest = Found - 1;
  for (int Index = 0; Index < Array.Rank; ++Index) {
    __int128 Subscript = 0;
    if (Found) {
      Subscript = Rest % Array.dimension(Index).Extent + 1;
      Rest /= Array.dimension(Index).Extent;
    }
    __builtin_memcpy(Result.address(Index), &Subscript, Kind);
  }
}

static BACKHAUL_INLINE void locateInVector(ArrayTy &Result,
                                           const ArrayTy &Array, int Kind,
                                           const ArrayTy *Mask, bool IsLargest,
                                           bool IsLast, PlaceTy Place) {
  TypeCodeTy Type = Array.Type;
  Place.require(Array.Rank == 1 && (Type == Integer4 || Type == Integer8 ||
                                    Type == Real4 || Type == Real8),
                "this MAXLOC or MINLOC is compiled with -O1 or higher");
  uint64_t Found =
      Type == Integer4   ? findExtreme<int32_t>(Array, Mask, IsLargest, IsLast)
      : Type == Integer8 ? findExtreme<int64_t>(Array, Mask, IsLargest, IsLast)
      : Type == Real4    ? findExtreme<float>(Array, Mask, IsLargest, IsLast)
                         : findExtreme<double>(Array, Mask, IsLargest, IsLast);
  setLocation(Result, Array, Kind, Found, /*IsScalar=*/true);
}

/// Sums \p Length products. Each factor has its first element and its step.
template <typename T>
static BACKHAUL_INLINE T multiplyAndAdd(uint64_t Length, const ArrayTy &Left,
                                        uint64_t LeftFirst, uint64_t LeftStep,
                                        const ArrayTy &Right,
                                        uint64_t RightFirst) {
  T Sum = 0;
  for (uint64_t Index = 0; Index < Length; ++Index)
    Sum += Left.at<T>(LeftFirst + Index * LeftStep) *
           Right.at<T>(RightFirst + Index);
  return Sum;
}

template <typename T>
static BACKHAUL_INLINE void
multiplyMatrices(ArrayTy &Result, const ArrayTy &Left, const ArrayTy &Right,
                 PlaceTy Place) {
  int64_t Rows = Left.Rank == 2 ? Left.dimension(0).Extent : 1;
  int64_t Columns = Right.Rank == 2 ? Right.dimension(1).Extent : 1;
  int64_t Length = Right.dimension(0).Extent;
  Place.require(Left.dimension(Left.Rank - 1).Extent == Length,
                "the shapes of MATMUL's arguments fit together");
  Result.allocateResult(Left.Type, sizeof(T), Left.Rank + Right.Rank - 2,
                        Left.Rank == 2 ? Rows : Columns, Columns);
  for (int64_t Column = 0; Column < Columns; ++Column)
    for (int64_t Row = 0; Row < Rows; ++Row)
      Result.at<T>(Row + Column * Rows) =
          multiplyAndAdd<T>(Length, Left, Row, Rows, Right, Column * Length);
}

/// Scaling by the largest element keeps the squares from overflowing.
template <typename T> static BACKHAUL_INLINE T getNorm(const ArrayTy &Array) {
  using namespace libc::real;
  double Scale = fold<T>(Array, nullptr, 0, [](T Most, T Value) {
    return device::max<T>(Most, abs(Value));
  });
  if (Scale == 0 || isInfinite(Scale))
    Scale = 1;
  double Sum = 0;
  for (uint64_t Number = 0, Size = Array.size(); Number < Size; ++Number) {
    double Ratio = Array.at<T>(Number) / Scale;
    Sum += Ratio * Ratio;
  }
  return Scale * sqrt(Sum);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BACKHAUL_DEFINE_EXTREME(Name, Code, T, IsLargest, IfEmpty)             \
  BACKHAUL_ENTRY T _FortranA##Name##val##Code(                                 \
      const ArrayTy &Array, const char *, int, int, const ArrayTy *Mask) {     \
    return getExtreme<T>(Array, Mask, IsLargest, IfEmpty);                     \
  }                                                                            \
  BACKHAUL_ENTRY void _FortranA##Name##loc##Code(                              \
      ArrayTy &Result, const ArrayTy &Array, int Kind, const char *, int,      \
      const ArrayTy *Mask, bool IsLast) {                                      \
    setLocation(Result, Array, Kind,                                           \
                findExtreme<T>(Array, Mask, IsLargest, IsLast), false);        \
  }

#define BACKHAUL_DEFINE(Code, T, Lowest, Highest)                              \
  BACKHAUL_DEFINE_EXTREME(Max, Code, T, true, Lowest)                          \
  BACKHAUL_DEFINE_EXTREME(Min, Code, T, false, Highest)                        \
  BACKHAUL_ENTRY T _FortranASum##Code(const ArrayTy &Array, const char *, int, \
                                      int, const ArrayTy *Mask) {              \
    return fold<T>(Array, Mask, 0, [](T A, T B) { return A + B; });            \
  }                                                                            \
  BACKHAUL_ENTRY T _FortranAProduct##Code(const ArrayTy &Array, const char *,  \
                                          int, int, const ArrayTy *Mask) {     \
    return fold<T>(Array, Mask, 1, [](T A, T B) { return A * B; });            \
  }                                                                            \
  BACKHAUL_ENTRY T _FortranADotProduct##Code(                                  \
      const ArrayTy &Left, const ArrayTy &Right, const char *File, int Line) { \
    PlaceTy{File, Line}.require(                                               \
        Left.Type == Code && Right.Type == Code && Left.hasShapeOf(Right),     \
        "DOT_PRODUCT's arguments have one size, and without optimisation "     \
        "one type");                                                           \
    return multiplyAndAdd<T>(Left.size(), Left, 0, 1, Right, 0);               \
  }                                                                            \
  BACKHAUL_ENTRY void _FortranAMatmul##Code##Code(                             \
      ArrayTy &Result, const ArrayTy &Left, const ArrayTy &Right,              \
      const char *File, int Line) {                                            \
    multiplyMatrices<T>(Result, Left, Right, {File, Line});                    \
  }
// NOLINTEND(bugprone-macro-parentheses)
BACKHAUL_DEFINE(Integer4, int32_t, INT32_MIN, INT32_MAX)
BACKHAUL_DEFINE(Integer8, int64_t, INT64_MIN, INT64_MAX)
BACKHAUL_DEFINE(Real4, float, -__FLT_MAX__, __FLT_MAX__)
BACKHAUL_DEFINE(Real8, double, -__DBL_MAX__, __DBL_MAX__)
#undef BACKHAUL_DEFINE
#undef BACKHAUL_DEFINE_EXTREME

BACKHAUL_ENTRY void _FortranAMaxlocDim(ArrayTy &Result, const ArrayTy &Array,
                                       int Kind, int, const char *File,
                                       int Line, const ArrayTy *Mask,
                                       bool IsLast) {
  locateInVector(Result, Array, Kind, Mask, true, IsLast, {File, Line});
}

BACKHAUL_ENTRY void _FortranAMinlocDim(ArrayTy &Result, const ArrayTy &Array,
                                       int Kind, int, const char *File,
                                       int Line, const ArrayTy *Mask,
                                       bool IsLast) {
  locateInVector(Result, Array, Kind, Mask, false, IsLast, {File, Line});
}

BACKHAUL_ENTRY float _FortranANorm2_4(const ArrayTy &Array, const char *, int,
                                      int) {
  return getNorm<float>(Array);
}

BACKHAUL_ENTRY double _FortranANorm2_8(const ArrayTy &Array, const char *, int,
                                       int) {
  return getNorm<double>(Array);
}

static BACKHAUL_INLINE uint64_t countTrue(const ArrayTy &Mask) {
  uint64_t Count = 0;
  for (uint64_t Number = 0, Size = Mask.size(); Number < Size; ++Number)
    Count += Mask.isTrue(Number);
  return Count;
}

BACKHAUL_ENTRY int64_t _FortranACount(const ArrayTy &Mask, const char *, int,
                                      int) {
  return countTrue(Mask);
}

BACKHAUL_ENTRY bool _FortranAAny(const ArrayTy &Mask, const char *, int, int) {
  return countTrue(Mask);
}

BACKHAUL_ENTRY bool _FortranAAll(const ArrayTy &Mask, const char *, int, int) {
  return countTrue(Mask) == Mask.size();
}

BACKHAUL_ENTRY void _FortranATranspose(ArrayTy &Result, const ArrayTy &Matrix,
                                       const char *File, int Line) {
  PlaceTy{File, Line}.require(Matrix.Type != Derived,
                              "this TRANSPOSE is compiled with -O1 or higher");
  int64_t Rows = Matrix.dimension(1).Extent;
  int64_t Columns = Matrix.dimension(0).Extent;
  Result.allocateResult(Matrix.Type, Matrix.ElementSize, 2, Rows, Columns);
  for (int64_t Column = 0; Column < Columns; ++Column)
    for (int64_t Row = 0; Row < Rows; ++Row)
      copyElement(Result.address(Row + Column * Rows),
                  Matrix.address(Column + Row * Columns), Matrix.ElementSize,
                  Matrix);
}

} // namespace backhaul::fortran
