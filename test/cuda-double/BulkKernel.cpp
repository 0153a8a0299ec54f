//===- BulkKernel.cpp - backhaul_help_bulk_copies on the host -------------===//

#include "reverse-offload/client/Steps.h"
#include "test/cuda-double/Module.h"

#include "llvm/Support/Endian.h"

namespace backhaul::cuda_double {

using namespace reverse;

static constexpr unsigned MaxIdlePolls = 64;

CUresult helpBulkCopies(LaunchTy &Launch) {
  if (Launch.Parameters.size() != sizeof(void *))
    return CUDA_ERROR_LAUNCH_FAILED;
  auto &Control = *toPointer<ControlTy>(
      llvm::support::endian::read64le(Launch.Parameters.data()));
  for (unsigned IdlePolls = 0; IdlePolls < MaxIdlePolls; ++IdlePolls) {
    for (BulkJobTy &Job : Control.BulkJobs)
      while (client::helpWithJob(platform::WarpTy(), Job))
        IdlePolls = 0;
    platform::relax(IdlePolls);
  }
  return CUDA_SUCCESS;
}

} // namespace backhaul::cuda_double
