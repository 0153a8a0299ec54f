//===- DeferredRegion.h - target nowait -------------------------*- C++ -*-===//
//
// libomp keeps a target task alive while it has a handle, and puts it back in
// the queue to be asked again. So no thread blocks on a kernel, and the task
// ends only after its device work, with no callback from the driver.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OMPTARGET_DEFERREDREGION_H
#define BACKHAUL_API_OMPTARGET_DEFERREDREGION_H

#include "api/omptarget/TargetRegion.h"

namespace backhaul::omptarget {

/// Where the running task's handle goes, or null if the task has to block.
void **findTaskHandle(const TargetRegionTy &Region);

/// Leaves a launched region for __tgt_target_nowait_query to finish.
void deferRegion(std::unique_ptr<TargetRegionTy> Region, void **Handle);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OMPTARGET_DEFERREDREGION_H
