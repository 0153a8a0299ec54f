//===- EntryTable.h - Reading a program's offload entries -------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_PROGRAM_ENTRYTABLE_H
#define BACKHAUL_COMMON_PROGRAM_ENTRYTABLE_H

#include "abi/CompilerABI.h"
#include "abi/Entries.h"
#include "common/support/Support.h"

namespace backhaul {

/// The ABI of the compiler that wrote \p Table, which the loader has relocated.
const CompilerABITy &identifyCompiler(StringRef Table);

/// Visits OpenMP's entries until \p Visit fails. Fails by itself if the table
/// is from an unknown compiler after all.
Error readEntries(const CompilerABITy &ABI, StringRef Table,
                  function_ref<Error(const OffloadEntryTy &)> Visit);

} // namespace backhaul

#endif // BACKHAUL_COMMON_PROGRAM_ENTRYTABLE_H
