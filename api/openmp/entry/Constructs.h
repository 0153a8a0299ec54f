//===- Constructs.h - The device constructs ---------------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_ENTRY_CONSTRUCTS_H
#define BACKHAUL_API_OPENMP_ENTRY_CONSTRUCTS_H

#include "api/openmp/tools/Observation.h"

namespace backhaul::omptarget {

/// Runs a target construct. Returns nonzero if the caller has to run the region
/// on the host. \p Key is the host address that identifies the region.
/// \p MayChain promises what abi/RegionChains.h asks of the host's code.
int runTargetRegion(CallSiteTy Site, int64_t DeviceNumber, const void *Key,
                    const KernelArgumentsTy &Request, bool MayChain = false);

/// Runs `target enter data`, `target exit data` or `target update`. The call is
/// synchronous even with nowait: the enclosing task is deferred already, and
/// most of a copy's time is the CPU's own work.
void runDataConstruct(ConstructTy Construct, CallSiteTy Site,
                      int64_t DeviceNumber, const MapArraysTy &Arrays);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_ENTRY_CONSTRUCTS_H
