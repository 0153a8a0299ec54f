//===- RegionChain.h - Regions with no wait between them --------*- C++ -*-===//
//
// abi/RegionChains.h says when a region may return before its kernel ends. Such
// regions form their thread's chain. They share one stream, which keeps their
// kernels in order, and they keep their mappings and their libraries until the
// chain ends.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_LAUNCH_REGIONCHAIN_H
#define BACKHAUL_API_OPENMP_LAUNCH_REGIONCHAIN_H

#include "api/openmp/launch/TargetRegion.h"

namespace backhaul::omptarget::chain {

/// Whether the calling thread has regions that it has not waited for.
bool isOpen();

/// Admits a target construct. If the construct cannot continue this thread's
/// chain, ends the chain first.
AdmissionTy admit(int64_t DeviceNumber, const KernelArgumentsTy &Request);

/// Whether the state of \p Device and of the process allows a chain.
bool isPossible(DeviceTy &Device);

/// Launches an allocated region behind the chain's kernels, and adds it to the
/// chain. Then ends the chain, unless the region can be left running.
Error run(std::unique_ptr<TargetRegionTy> Region,
          const KernelArgumentsTy &Request, const char *Source);

/// Waits for the chain's kernels and finishes its regions. A failure ends the
/// process, as it does in any region that has started.
void end();

/// Lists the kernels of all threads' chains on \p Device that have another
/// kernel behind them. A stream itself knows only its last kernel's name.
std::string describeEarlierKernels(const DeviceTy &Device);

} // namespace backhaul::omptarget::chain

#endif // BACKHAUL_API_OPENMP_LAUNCH_REGIONCHAIN_H
