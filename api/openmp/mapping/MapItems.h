//===- MapItems.h - A construct's list items, decoded -----------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_MAPPING_MAPITEMS_H
#define BACKHAUL_API_OPENMP_MAPPING_MAPITEMS_H

#include "abi/Constructs.h"
#include "common/support/Support.h"

namespace backhaul::omptarget {

enum class ConstructTy : uint8_t { Target, EnterData, ExitData, Update };

struct MapItemTy {
  enum class RoleTy : uint8_t {
    /// Storage to map; with size zero, a pointer to whatever is mapped there.
    Mapped,
    /// An address to translate, with no effect on counts.
    Lookup,
    /// Begin is the value itself.
    Literal,
    Private,
    /// As Lookup, for the sake of attaching Pointer. Base is read from there
    /// only if that is mapped, as a deferred construct may outlive the pointer.
    Attach,
    /// As Lookup, for the sake of a Pointer in the private item Parent.
    PrivateAttach,
    /// Begin leads to an array of DimensionTy.
    Strided,
  };

  bool has(MapFlags Flag) const { return static_cast<uint64_t>(Type & Flag); }
  /// As the user wrote it, if the program was built with -g.
  StringRef getName() const;

  /// The address that the code uses; Begin is some way from there.
  uintptr_t Base;
  uintptr_t Begin;
  size_t Size;
  MapFlags Type;
  const char *Name;
  /// The address of the host pointer to attach to this item, or zero.
  uintptr_t Pointer = 0;
  /// Larger for a Fortran descriptor, which begins with its pointer.
  uint32_t PointerSize = sizeof(void *);
  RoleTy Role = RoleTy::Mapped;
  /// The item's index in the construct's arrays; -1 if it is not from there.
  int32_t Index = -1;
  /// A position among the decoded items.
  int32_t Parent = -1;

  // What mapping the item has found out.
  /// Which of the construct's mappings hold the item and its Pointer; else -1.
  int32_t Use = -1;
  int32_t HolderUse = -1;
  /// The device address minus the host address.
  uintptr_t Shift = 0;
  /// Its data, if that is being read ahead behind a kernel.
  const void *Prefetched = nullptr;
};

using enum llvm::omp::OpenMPOffloadMappingFlags;
using RoleTy = MapItemTy::RoleTy;
using MapItemsTy = SmallVector<MapItemTy, 8>;

/// Runs the mappers, so no lock may be held.
Error decodeItems(const MapArraysTy &Arrays, ConstructTy Construct,
                  MapItemsTy &Items);

/// Prints the "Entering OpenMP ..." lines.
void traceArguments(int Device, ConstructTy Construct, const char *Source,
                    const MapArraysTy &Arrays);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_MAPPING_MAPITEMS_H
