//===- Entries.h - What a program registers ---------------------*- C++ -*-===//
//
// At start-up, each executable or shared library passes a descriptor to
// __tgt_register_lib. It leads to the device images, and to a table with an
// entry for each kernel and declare-target variable.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_ABI_ENTRIES_H
#define BACKHAUL_ABI_ENTRIES_H

#include <cstdint>

namespace backhaul {

/// __tgt_offload_entry, up to clang 19.
struct OffloadEntryTy {
  enum FlagsTy : uint32_t {
    Indirect = 0x8,
    Requires = 0x10,
    VirtualTable = 0x20
  };

  void *Address;
  const char *Name;
  /// Zero for a kernel.
  uint64_t Size;
  uint32_t Flags;
  uint32_t Data;
};
static_assert(sizeof(OffloadEntryTy) == 32);

/// __tgt_offload_entry, since clang 20.
struct VersionedEntryTy {
  static constexpr uint16_t KnownVersion = 1;
  /// The Kind of OpenMP's entries. CUDA and HIP put theirs in the same table.
  static constexpr uint16_t OpenMPKind = 1;

  uint64_t Zero;
  uint16_t Version;
  uint16_t Kind;
  uint32_t Flags;
  void *Address;
  const char *Name;
  uint64_t Size;
  uint64_t Data;
  void *Auxiliary;
};
static_assert(sizeof(VersionedEntryTy) == 56);

/// The flag of `requires unified_shared_memory`, in a Requires entry's Data and
/// in the argument of __tgt_register_requires.
constexpr uint32_t RequiresUnifiedSharedMemory = 0x8;

/// __tgt_device_image.
struct ImageDescriptorTy {
  const char *Begin;
  const char *End;
  const OffloadEntryTy *EntriesBegin;
  const OffloadEntryTy *EntriesEnd;
};

/// __tgt_bin_desc.
struct BinaryDescriptorTy {
  int32_t NumImages;
  const ImageDescriptorTy *Images;
  const OffloadEntryTy *EntriesBegin;
  const OffloadEntryTy *EntriesEnd;
};

} // namespace backhaul

#endif // BACKHAUL_ABI_ENTRIES_H
