//===- MappingTrace.h - Trace lines about mappings --------------*- C++ -*-===//
//
// These are the lines that LIBOMPTARGET_INFO asks for, in LLVM's format.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_MAPPING_MAPPINGTRACE_H
#define BACKHAUL_API_OPENMP_MAPPING_MAPPINGTRACE_H

#include "api/openmp/mapping/MapItems.h"
#include "api/openmp/mapping/MappingTable.h"
#include "common/support/Trace.h"

namespace backhaul::omptarget {

void traceCreated(int Device, MappingTy &Mapping, void *Allocated);
/// \p Action says what happened to the counts in \p Change.
void traceExisting(int Device, MappingTy &Mapping, const MapItemTy &Item,
                   MappingTy::ChangeTy Change, StringRef Action);
void traceRemoved(int Device, MappingTy &Mapping);

/// Prints the table, whether or not tracing is enabled.
void printMappingTable(int Device, MappingTableTy &Table, const char *Source);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_MAPPING_MAPPINGTRACE_H
