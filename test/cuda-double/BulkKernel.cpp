//===- BulkKernel.cpp - backhaul_help_bulk_copies on the host -------------===//

#include "reverse-offload/device/Copy.h"
#include "test/cuda-double/Module.h"

namespace backhaul::cuda_double {

using namespace reverse;

static constexpr unsigned MaxIdlePolls = 64;

/// Copies one chunk, if there is one.
static bool help(BulkJobTy &Job) {
  if (static_cast<int32_t>(platform::loadAcquire(&Job.Unclaimed)) <= 0)
    return false;
  int32_t Claim = platform::fetchDecrement(&Job.Unclaimed);
  if (Claim <= 0)
    return false;
  client::copyChunk(CopyTy(Job.Copy), Claim);
  platform::fetchDecrement(&Job.Unfinished);
  return true;
}

CUresult helpBulkCopies(LaunchTy &Launch) {
  if (Launch.Parameters.size() != 1)
    return CUDA_ERROR_LAUNCH_FAILED;
  auto &Control = *static_cast<ControlTy *>(Launch.Parameters.front());
  for (unsigned IdlePolls = 0; IdlePolls < MaxIdlePolls; ++IdlePolls) {
    for (BulkJobTy &Job : Control.BulkJobs)
      while (help(Job))
        IdlePolls = 0;
    platform::relax(IdlePolls);
  }
  return CUDA_SUCCESS;
}

} // namespace backhaul::cuda_double
