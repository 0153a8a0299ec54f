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

/// OMP_MAP_FB_NULLIFY, since clang 23. An item of use_device_ptr that has no
/// counterpart on the device then becomes null, instead of keeping its value.
constexpr auto NullifyFlag = static_cast<MapFlags>(0x8000);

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
  /// Since clang 23, Offset counts bytes instead of rows, the last dimension
  /// counts the element's bytes, and the item's size is always the number of
  /// dimensions. Nothing in a call tells the two forms apart, so the runtime
  /// asks which libomptarget the caller was linked with.
  static bool countsBytesWith(llvm::StringRef Library) {
    unsigned Release = 0;
    return Library.consume_front("libomptarget.so.") &&
           !Library.consumeInteger(10, Release) && Release >= 23;
  }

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
  /// What clang 19 to 22 emit. Clang 18's version 2 means the same.
  static constexpr uint32_t Clang19Version = 3;
  /// What clang 23 emits. No release of LLVM has version 4.
  static constexpr uint32_t Clang23Version = 5;
  static constexpr uint64_t NoWaitFlag = 1;
  /// The launch has no list items, and Begins points to a FlatParametersTy.
  static constexpr uint64_t FlatFlag = 2;

  bool isKnown() const { return Version <= Clang19Version || isOfClang23(); }

  /// Clang 23 calls kernels differently. Its last list item is a placeholder
  /// for the launch environment, which is a Clang23LaunchEnvironmentTy. A
  /// kernel for the CPU takes one parameter, an array of the arguments'
  /// addresses.
  bool isOfClang23() const { return Version == Clang23Version; }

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
