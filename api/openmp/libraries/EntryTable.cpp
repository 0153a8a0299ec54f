//===- EntryTable.cpp - The offload entries of clang 19 and 22 ------------===//

#include "api/openmp/libraries/EntryTable.h"

namespace backhaul::omptarget {

/// In the older layout, only a requirement begins with a zero word. The newer
/// has a pointer to a name where that has its flags.
static bool isVersioned(const OffloadEntryTy &First) {
  constexpr uint32_t AllRequirements = 0x1f;
  return !First.Address &&
         (First.Size || First.Flags != OffloadEntryTy::Requires ||
          First.Data > AllRequirements);
}

static Error readVersioned(ArrayRef<VersionedEntryTy> Entries,
                           function_ref<Error(const OffloadEntryTy &)> Visit) {
  for (const VersionedEntryTy &Entry : Entries) {
    if (Entry.Version != VersionedEntryTy::KnownVersion)
      return makeError(
          "its offload entries have the unknown ABI version {0}; {1}",
          Entry.Version, UseKnownCompiler);
    if (Entry.Kind == VersionedEntryTy::OpenMPKind)
      if (Error Err = Visit({Entry.Address, Entry.Name, Entry.Size, Entry.Flags,
                             static_cast<uint32_t>(Entry.Data)}))
        return Err;
  }
  return Error::success();
}

Error readEntries(const BinaryDescriptorTy &Descriptor,
                  function_ref<Error(const OffloadEntryTy &)> Visit) {
  const OffloadEntryTy *Begin = Descriptor.EntriesBegin;
  size_t Size = toAddress(Descriptor.EntriesEnd) - toAddress(Begin);
  if (Size >= sizeof(VersionedEntryTy) && isVersioned(*Begin))
    return readVersioned({reinterpret_cast<const VersionedEntryTy *>(Begin),
                          Size / sizeof(VersionedEntryTy)},
                         Visit);

  for (const OffloadEntryTy &Entry : ArrayRef(Begin, Size / sizeof(*Begin)))
    if (Error Err = Visit(Entry))
      return Err;
  return Error::success();
}

} // namespace backhaul::omptarget
