//===- BulkKernel.cu - Helps with bulk copies -----------------------------===//
//
// One thread cannot fill the bus. The server launches this kernel when a large
// copy is due; if it never starts, the calling thread does the copy alone.
//
//===----------------------------------------------------------------------===//

#include "reverse-offload/client/Steps.h"

using namespace backhaul::reverse;

/// Long enough to bridge the pause between two pieces of one transfer.
constexpr long long IdleCycles = 1000000;

extern "C" __global__ void backhaul_help_bulk_copies(ControlTy *Control) {
  for (long long LastWork = clock64();
       __any_sync(~0U, clock64() - LastWork < IdleCycles);) {
    bool DidWork = false;
    for (BulkJobTy &Job : Control->BulkJobs) {
      __syncwarp();
      DidWork |= client::helpWithJob(platform::WarpTy(), Job);
    }
    if (DidWork)
      LastWork = clock64();
    else
      platform::sleep(1000);
  }
}
