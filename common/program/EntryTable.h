//===- EntryTable.h - Reading a program's offload entries -------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_PROGRAM_ENTRYTABLE_H
#define BACKHAUL_COMMON_PROGRAM_ENTRYTABLE_H

#include "abi/CompilerABI.h"
#include "abi/Entries.h"
#include "common/support/Support.h"

namespace backhaul {

/// Returns the ABI of the compiler that wrote \p Table. The dynamic loader must
/// already have relocated the table.
const CompilerABITy &identifyCompiler(StringRef Table);

/// Visits the table's OpenMP entries until \p Visit fails. Also fails if an
/// entry's version or the table's size shows an unknown compiler.
Error readEntries(const CompilerABITy &ABI, StringRef Table,
                  function_ref<Error(const OffloadEntryTy &)> Visit);

} // namespace backhaul

#endif // BACKHAUL_COMMON_PROGRAM_ENTRYTABLE_H
