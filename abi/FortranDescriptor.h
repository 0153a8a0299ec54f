//===- FortranDescriptor.h - How flang describes an object ------*- C++ -*-===//

#ifndef BACKHAUL_ABI_FORTRANDESCRIPTOR_H
#define BACKHAUL_ABI_FORTRANDESCRIPTOR_H

#include <stdint.h>

namespace backhaul::fortran {

/// Some values of DescriptorTy::Type, as in flang's ISO_Fortran_binding.h.
enum TypeCodeTy : int8_t {
  Integer1 = 7,
  Integer2,
  Integer4,
  Integer8,
  Logical2 = 13,
  Logical4,
  Logical8,
  Real4 = 27,
  Real8,
  Complex4 = 34,
  Complex8,
  Logical1 = 39,
  Character1,
  Derived = 42,
  Character2,
  Character4,
};

struct DimensionTy {
  int64_t Lower;
  int64_t Extent;
  /// In bytes.
  int64_t Stride;
};

/// The start of a CFI_cdesc_t. A DimensionTy follows for each dimension. For a
/// derived type, the address of its DerivedTypeTy comes after those.
struct DescriptorTy {
  static constexpr int32_t KnownVersion = 20240719;
  enum AttributeTy : uint8_t { Other, Pointer, Allocatable };
  /// A bit of Extra.
  static constexpr uint8_t HasAddendum = 1;

  char *Base;
  uint64_t ElementSize;
  int32_t Version;
  uint8_t Rank;
  TypeCodeTy Type;
  AttributeTy Attribute;
  uint8_t Extra;
};
static_assert(sizeof(DescriptorTy) == 24 && sizeof(DimensionTy) == 24);

// The rest are the types of flang's module __fortran_type_info, as far as the
// device's library reads them.

/// A pointer to \p Rank dimensions of a derived type \p T.
template <typename T, int Rank> struct TableTy {
  const T *Base;
  char Header[sizeof(DescriptorTy) - sizeof(void *)];
  int64_t DimensionsAndAddendum[3 * Rank + 2];

  const T *begin() const { return Base; }
  const T *end() const { return Base ? Base + DimensionsAndAddendum[1] : Base; }
};

struct TypeParameterTy {
  static constexpr uint8_t IsConstant = 2;

  uint8_t Genre;
  int64_t Value;
};

struct DerivedTypeTy;

struct ComponentTy {
  enum GenreTy : uint8_t { Data = 1, Pointer, Allocatable };
  enum CategoryTy : uint8_t {
    Integer,
    Unsigned,
    Real,
    Complex,
    Character,
    Logical,
    Derived
  };

  DescriptorTy Name;
  GenreTy Genre;
  CategoryTy Category;
  uint8_t Kind;
  uint8_t Rank;
  uint64_t Offset;
  TypeParameterTy Length;
  TableTy<DerivedTypeTy, 0> Type;
  TableTy<TypeParameterTy, 1> Lengths;
  /// The lower and the upper bound of each dimension.
  TableTy<TypeParameterTy, 2> Bounds;
  const char *DefaultValue;
};
static_assert(sizeof(ComponentTy) == 256);

struct ProcedureComponentTy {
  DescriptorTy Name;
  uint64_t Offset;
  void *DefaultValue;
};

struct DerivedTypeTy {
  char BindingsAndName[88];
  uint64_t Size;
  char Parameters[136];
  TableTy<ComponentTy, 1> Components;
  TableTy<ProcedureComponentTy, 1> Procedures;
  char SpecialBindings[68];
  bool HasParent;
  bool NeedsNoInitialization;
  bool NeedsNoDestruction;
  bool NeedsNoFinalization;
  bool HasNoDefinedAssignment;
};
static_assert(sizeof(DerivedTypeTy) == 440);

} // namespace backhaul::fortran

#endif // BACKHAUL_ABI_FORTRANDESCRIPTOR_H
