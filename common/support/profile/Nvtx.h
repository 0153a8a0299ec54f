//===- Nvtx.h - Ranges for NVIDIA's profilers -------------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_SUPPORT_PROFILE_NVTX_H
#define BACKHAUL_COMMON_SUPPORT_PROFILE_NVTX_H

#include "common/support/profile/Profile.h"

namespace backhaul::profile {

// These functions do nothing if Backhaul was built without the CUDA Toolkit.

/// Loads the profiler's library.
void startNvtx();

/// A range may end on any thread.
uint64_t beginNvtxRange(const LabelTy &Label);
void endNvtxRange(uint64_t Range);

} // namespace backhaul::profile

#endif // BACKHAUL_COMMON_SUPPORT_PROFILE_NVTX_H
