//===- Constructs.h - What a construct passes to the runtime ----*- C++ -*-===//

#ifndef BACKHAUL_ABI_CONSTRUCTS_H
#define BACKHAUL_ABI_CONSTRUCTS_H

#include "llvm/Frontend/OpenMP/OMPConstants.h"

#include <cstdint>

namespace backhaul {

/// libomp's ident_t.
struct IdentTy {
  int32_t Reserved[4];
  const char *Source;
};

inline const char *getSource(const IdentTy *Ident) {
  return Ident ? Ident->Source : nullptr;
}

/// What clang passes for a construct that has no device clause.
constexpr int64_t DefaultDevice = -1;
/// omp_initial_device, which names the host in a routine's argument.
constexpr int InitialDevice = -1;

using MapFlags = llvm::omp::OpenMPOffloadMappingFlags;

/// OMP_MAP_ATTACH, which LLVM 19's header lacks. In such an item, the base and
/// the size are those of a pointer or a Fortran descriptor, and the begin
/// address lies in the pointee.
constexpr auto AttachFlag = static_cast<MapFlags>(0x4000);

/// A user-defined mapper. It calls __tgt_push_mapper_component with \p Handle.
using MapperTy = void (*)(void *Handle, void *Base, void *Begin, int64_t Size,
                          int64_t Type, const char *Name);

/// A construct's list items, as parallel arrays. Names and Mappers may be null.
struct MapArraysTy {
  uint32_t Count;
  void **Bases;
  void **Begins;
  const int64_t *Sizes;
  const int64_t *Types;
  const char *const *Names;
  const MapperTy *Mappers;
};

/// One dimension of a strided item. The last dimension in an item's array
/// describes a single element.
struct DimensionTy {
  uint64_t Offset;
  uint64_t Count;
  uint64_t Stride;
};

/// A CUDA kernel's parameters, packed into one buffer like a structure.
struct FlatParametersTy {
  size_t Size;
  const char *Data;
};

/// The argument block of __tgt_target_kernel; LLVM's KernelArgsTy.
struct KernelArgumentsTy {
  /// The highest Version that the runtime accepts. Clang 23 emits version 4,
  /// whose layout differs.
  static constexpr uint32_t NewestVersion = 3;
  static constexpr uint64_t NoWaitFlag = 1;
  /// The launch has no list items, and Begins points to a FlatParametersTy.
  static constexpr uint64_t FlatFlag = 2;

  MapArraysTy getMaps() const {
    return {NumItems, Bases, Begins, Sizes, Types, Names, Mappers};
  }

  uint32_t Version;
  uint32_t NumItems;
  void **Bases;
  void **Begins;
  const int64_t *Sizes;
  const int64_t *Types;
  const char *const *Names;
  const MapperTy *Mappers;
  uint64_t TripCount;
  uint64_t Flags;
  /// Zero lets the runtime choose. Teams[0] is -1 if there is no teams
  /// construct.
  int32_t Teams[3];
  int32_t Threads[3];
  uint32_t DynamicSharedMemory;
};
static_assert(sizeof(KernelArgumentsTy) == 104);

} // namespace backhaul

#endif // BACKHAUL_ABI_CONSTRUCTS_H
