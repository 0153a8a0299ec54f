//===- EntryTable.cpp - Reading a program's offload entries ---------------===//

#include "common/program/EntryTable.h"

#include "Toolchains.h"

#include <cstring>

namespace backhaul {

template <typename EntryTy> static EntryTy takeEntry(StringRef &Table) {
  EntryTy Entry;
  std::memcpy(&Entry, Table.data(), sizeof(Entry));
  Table = Table.drop_front(sizeof(Entry));
  return Entry;
}

// A versioned entry begins with a zero word, and an entry in the older layout
// begins with an address. The only older entry without an address is that of a
// `requires` directive, which is recognised by its flags. A versioned entry
// cannot match those, since it has the address of its name at that offset.
const CompilerABITy &identifyCompiler(StringRef Table) {
  if (Table.size() < sizeof(VersionedEntryTy))
    return Clang19ABI;
  constexpr uint32_t AllRequirements = 0x1f;
  auto First = takeEntry<OffloadEntryTy>(Table);
  bool IsRequirement = !First.Size && First.Flags == OffloadEntryTy::Requires &&
                       First.Data <= AllRequirements;
  return First.Address || IsRequirement ? Clang19ABI : Clang22ABI;
}

Error readEntries(const CompilerABITy &ABI, StringRef Table,
                  function_ref<Error(const OffloadEntryTy &)> Visit) {
  while (!ABI.HasVersionedEntries && Table.size() >= sizeof(OffloadEntryTy))
    if (Error Err = Visit(takeEntry<OffloadEntryTy>(Table)))
      return Err;
  while (Table.size() >= sizeof(VersionedEntryTy)) {
    auto Entry = takeEntry<VersionedEntryTy>(Table);
    if (Entry.Version != VersionedEntryTy::KnownVersion)
      return makeError(
          "its offload entries have the unknown ABI version {0}; {1}",
          Entry.Version, UseKnownCompiler);
    if (Entry.Kind == VersionedEntryTy::OpenMPKind)
      if (Error Err = Visit({Entry.Address, Entry.Name, Entry.Size, Entry.Flags,
                             static_cast<uint32_t>(Entry.Data)}))
        return Err;
  }
  if (!Table.empty())
    return makeError("its offload entries have the size of an unknown ABI; {0}",
                     UseKnownCompiler);
  return Error::success();
}

} // namespace backhaul
