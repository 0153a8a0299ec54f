//===- Constructs.h - The device constructs ---------------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_ENTRY_CONSTRUCTS_H
#define BACKHAUL_API_OPENMP_ENTRY_CONSTRUCTS_H

#include "api/openmp/tools/Observation.h"

namespace backhaul::omptarget {

/// Returns nonzero if the caller is to run the region on the host. \p Key is
/// the host's address for the region.
int runTargetRegion(CallSiteTy Site, int64_t DeviceNumber, const void *Key,
                    const KernelArgumentsTy &Request);

/// Even with nowait, this returns when the copies are done. Its task is
/// deferred already, and most of a copy's time is the CPU's own work.
void runDataConstruct(ConstructTy Construct, CallSiteTy Site,
                      int64_t DeviceNumber, const MapArraysTy &Arrays);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_ENTRY_CONSTRUCTS_H
