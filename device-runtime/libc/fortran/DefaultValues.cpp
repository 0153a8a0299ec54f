//===- DefaultValues.cpp - Default initialisation of derived types --------===//

#include "device-runtime/libc/fortran/Array.h"

namespace backhaul::fortran {

/// Recursion would make the host raise the stack limit of every thread. So
/// there is one function for each level of nested types, up to this many.
static constexpr int MaxTypeDepth = 6;

static BACKHAUL_INLINE uint64_t getElementSize(const ComponentTy &Component) {
  switch (Component.Category) {
  case ComponentTy::Derived:
    return Component.Type.Base ? Component.Type.Base->Size : 0;
  case ComponentTy::Character:
    return Component.Length.Genre == TypeParameterTy::IsConstant
               ? Component.Kind * Component.Length.Value
               : 0;
  case ComponentTy::Complex:
    return 2 * Component.Kind;
  default:
    return Component.Kind;
  }
}

static TypeCodeTy getTypeCode(const ComponentTy &Component) {
  int Shift = __builtin_ctz(Component.Kind | 16);
  bool IsWide = Component.Kind == 8;
  switch (Component.Category) {
  case ComponentTy::Real:
    return IsWide ? Real8 : Real4;
  case ComponentTy::Complex:
    return IsWide ? Complex8 : Complex4;
  case ComponentTy::Character:
    return Shift == 2 ? Character4 : Shift ? Character2 : Character1;
  case ComponentTy::Logical:
    return Shift ? static_cast<TypeCodeTy>(Logical2 + Shift - 1) : Logical1;
  case ComponentTy::Derived:
    return Derived;
  default:
    return static_cast<TypeCodeTy>(Integer1 + Shift);
  }
}

/// Sets up the descriptor of a pointer or an allocatable that has no target.
static void disassociate(ArrayTy &Array, const ComponentTy &Component) {
  bool IsDerived = Component.Category == ComponentTy::Derived;
  static_cast<DescriptorTy &>(Array) = {
      nullptr,
      getElementSize(Component),
      DescriptorTy::KnownVersion,
      Component.Rank,
      getTypeCode(Component),
      Component.Genre == ComponentTy::Pointer ? DescriptorTy::Pointer
                                              : DescriptorTy::Allocatable,
      IsDerived ? DescriptorTy::HasAddendum : uint8_t{0}};
  for (int Index = 0; Index < Array.Rank; ++Index)
    Array.dimension(Index) = {1, 0, 0};
  if (IsDerived)
    *reinterpret_cast<const DerivedTypeTy **>(&Array.dimension(Array.Rank)) =
        Component.Type.Base;
}

static uint64_t countElements(const ComponentTy &Component) {
  uint64_t Count = 1;
  const TypeParameterTy *Bounds = Component.Bounds.Base;
  for (int Index = 0; Index < Component.Rank; ++Index, Bounds += 2)
    Count *= device::max<int64_t>(Bounds[1].Value - Bounds[0].Value + 1, 0);
  return Count;
}

template <int Depth>
[[gnu::noinline]] static void initializeElement(char *Object,
                                                const DerivedTypeTy &Type) {
  for (const ComponentTy &Component : Type.Components) {
    char *Part = Object + Component.Offset;
    if (Component.Genre != ComponentTy::Data) {
      PlaceTy{}.require(Component.Genre <= ComponentTy::Allocatable,
                        "no component depends on a length parameter");
      auto &Array = *reinterpret_cast<ArrayTy *>(Part);
      if (Component.DefaultValue)
        Array.describe(
            *reinterpret_cast<const ArrayTy *>(Component.DefaultValue));
      else
        disassociate(Array, Component);
      continue;
    }
    uint64_t Count = countElements(Component);
    uint64_t Size = getElementSize(Component);
    const DerivedTypeTy *Inner = Component.Type.Base;
    if (Component.DefaultValue) {
      __builtin_memcpy(Part, Component.DefaultValue, Count * Size);
    } else if (Inner && !Inner->NeedsNoInitialization) {
      PlaceTy{}.require(Depth < MaxTypeDepth, "types nest at most six deep");
      if constexpr (Depth < MaxTypeDepth)
        for (uint64_t Number = 0; Number < Count; ++Number)
          initializeElement<Depth + 1>(Part + Number * Size, *Inner);
    }
  }
  for (const ProcedureComponentTy &Procedure : Type.Procedures)
    *reinterpret_cast<void **>(Object + Procedure.Offset) =
        Procedure.DefaultValue;
}

BACKHAUL_ENTRY void _FortranAInitialize(const ArrayTy &Object, const char *,
                                        int) {
  const DerivedTypeTy *Type = Object.getDerivedType();
  if (Type && !Type->NeedsNoInitialization)
    for (uint64_t Number = 0, Size = Object.size(); Number < Size; ++Number)
      initializeElement<1>(Object.address(Number), *Type);
}

} // namespace backhaul::fortran
