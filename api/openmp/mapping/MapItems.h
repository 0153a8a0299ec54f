//===- MapItems.h - A construct's list items, decoded -----------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_MAPPING_MAPITEMS_H
#define BACKHAUL_API_OPENMP_MAPPING_MAPITEMS_H

#include "abi/Constructs.h"
#include "common/support/Support.h"

namespace backhaul::omptarget {

enum class ConstructTy : uint8_t { Target, EnterData, ExitData, Update };

/// One list item of a construct, or one component that a mapper has added.
struct MapItemTy {
  enum class RoleTy : uint8_t {
    /// Storage to map. With size zero, a pointer into whatever is mapped there.
    Mapped,
    /// An address to translate, with no effect on reference counts.
    Lookup,
    /// Begin is the value itself.
    Literal,
    /// Storage for this kernel alone, which does not enter the mapping table.
    Private,
    /// A Lookup whose result is attached to Pointer. Base is read from *Pointer
    /// only if the pointer is mapped, since a deferred construct may outlive
    /// the pointer.
    Attach,
    /// A Lookup whose result is written to a Pointer inside the private item
    /// Parent.
    PrivateAttach,
    /// A strided section. Begin points to an array of DimensionTy.
    Strided,
  };

  bool has(MapFlags Flag) const { return static_cast<uint64_t>(Type & Flag); }
  /// Returns the item as the user wrote it, if the program was built with -g.
  StringRef getName() const;

  /// The address that the code indexes from. For A[2:8], Base is &A[0] and
  /// Begin is &A[2].
  uintptr_t Base;
  uintptr_t Begin;
  size_t Size;
  MapFlags Type;
  const char *Name;
  /// The address of the host pointer to attach to this item, or zero.
  uintptr_t Pointer = 0;
  /// The size of the object at Pointer. A Fortran descriptor begins with its
  /// pointer, and is larger than one.
  uint32_t PointerSize = sizeof(void *);
  RoleTy Role = RoleTy::Mapped;
  /// For Strided, whether the dimensions are in the form that counts bytes.
  bool CountsBytes = false;
  /// The item's index in the construct's arrays; -1 if it is not from there.
  int32_t Index = -1;
  /// For PrivateAttach, the index of the private item among the decoded items.
  int32_t Parent = -1;

  // The fields below are filled in while the construct runs.
  /// The indices in DataEnvironmentTy::Uses of the mappings that hold the item
  /// and its Pointer, or -1.
  int32_t Use = -1;
  int32_t HolderUse = -1;
  /// The device address minus the host address.
  uintptr_t Shift = 0;
  /// The host buffer that receives the item's prefetched data, or null.
  const void *Prefetched = nullptr;
};

using enum llvm::omp::OpenMPOffloadMappingFlags;
using RoleTy = MapItemTy::RoleTy;
using MapItemsTy = SmallVector<MapItemTy, 8>;

/// Expands a construct's arrays into a flat list of items. This runs
/// user-defined mappers, so no lock may be held.
Error decodeItems(const MapArraysTy &Arrays, ConstructTy Construct,
                  MapItemsTy &Items);

/// Prints the "Entering OpenMP ..." lines.
void traceArguments(int Device, ConstructTy Construct, const char *Source,
                    const MapArraysTy &Arrays);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_MAPPING_MAPITEMS_H
