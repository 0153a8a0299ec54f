//===- EntryTable.h - The offload entries of clang 19 and 22 ----*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_LIBRARIES_ENTRYTABLE_H
#define BACKHAUL_API_OPENMP_LIBRARIES_ENTRYTABLE_H

#include "abi/ABI.h"

namespace backhaul::omptarget {

/// Visits OpenMP's entries, in clang 19's layout, until \p Visit fails.
Error readEntries(const BinaryDescriptorTy &Descriptor,
                  function_ref<Error(const OffloadEntryTy &)> Visit);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LIBRARIES_ENTRYTABLE_H
