//===- BulkKernel.cpp - backhaul_help_bulk_copies on the host -------------===//

#include "reverse-offload/client/Copy.h"
#include "test/cuda-double/Module.h"

#include "llvm/Support/Endian.h"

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
  if (Launch.Parameters.size() != sizeof(void *))
    return CUDA_ERROR_LAUNCH_FAILED;
  auto &Control = *toPointer<ControlTy>(
      llvm::support::endian::read64le(Launch.Parameters.data()));
  for (unsigned IdlePolls = 0; IdlePolls < MaxIdlePolls; ++IdlePolls) {
    for (BulkJobTy &Job : Control.BulkJobs)
      while (help(Job))
        IdlePolls = 0;
    platform::relax(IdlePolls);
  }
  return CUDA_SUCCESS;
}

} // namespace backhaul::cuda_double
