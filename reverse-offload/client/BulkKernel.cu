//===- BulkKernel.cu - Helps with bulk copies -----------------------------===//
//
// One thread cannot fill the bus. The server launches this kernel when a large
// copy is due; if it never starts, the calling thread does the copy alone.
//
//===----------------------------------------------------------------------===//

#include "reverse-offload/client/Copy.h"

using namespace backhaul::reverse;

/// Long enough to bridge the pause between two pieces of one transfer.
constexpr long long IdleCycles = 1000000;

/// The whole warp copies one chunk, if there is one.
static __device__ bool help(BulkJobTy &Job) {
  platform::WarpTy Warp;
  int32_t Claim = 0;
  if (Warp.rank() == 0 &&
      static_cast<int32_t>(platform::loadAcquire(&Job.Unclaimed)) > 0)
    Claim = platform::fetchDecrement(&Job.Unclaimed);
  Warp.sync();
  Claim = static_cast<int32_t>(Warp.broadcast(Claim));
  if (Claim <= 0)
    return false;
  client::copyChunk(CopyTy(Job.Copy), Claim, Warp.rank(), Warp.size());
  __threadfence_system();
  Warp.sync();
  if (Warp.rank() == 0)
    platform::fetchDecrement(&Job.Unfinished);
  return true;
}

extern "C" __global__ void backhaul_help_bulk_copies(ControlTy *Control) {
  for (long long LastWork = clock64();
       __any_sync(~0U, clock64() - LastWork < IdleCycles);) {
    bool DidWork = false;
    for (BulkJobTy &Job : Control->BulkJobs) {
      __syncwarp();
      DidWork |= help(Job);
    }
    if (DidWork)
      LastWork = clock64();
    else
      platform::sleep(1000);
  }
}
