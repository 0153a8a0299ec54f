//===- RegionChains.h - Regions with no wait between them -------*- C++ -*-===//
//
// A target region normally ends with a wait for its kernel, which takes longer
// than a short kernel does. In a chain, the next region's kernel is queued
// behind it instead, and one wait ends them all. No program can tell, because
// three conditions hold:
//
// 1. Until the chain ends, the thread only computes and makes ordinary loads
//    and stores. It calls nothing, reads no clock, and does not synchronise
//    with other threads. The host's compiler proves this. It launches the
//    region through ChainedLaunchName, and calls EndChainName ahead of anything
//    else.
// 2. The kernel accesses only the device's variables and what its parameters
//    point to, and has no other effect. The device's compiler proves this, and
//    says so in a KernelReachTy.
// 3. Those parameters point to device memory, which the host's loads and stores
//    cannot reach, and the region copies nothing back. The runtime checks this,
//    and otherwise waits as usual.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_ABI_REGIONCHAINS_H
#define BACKHAUL_ABI_REGIONCHAINS_H

#include <cstdint>

namespace backhaul {

/// Covers the functions and the structure below, and what they promise.
constexpr uint32_t ChainVersion = 1;

/// int (ChainVersion, Location, Device, Key, Request). As __tgt_target_kernel,
/// but may return while the kernel runs. Both functions continue the calling
/// thread's chain, and __tgt_target_kernel ends it.
constexpr char ChainedLaunchName[] = "__backhaul_launch_chained";

/// void (). Ends the calling thread's chain, if it has one.
constexpr char EndChainName[] = "__backhaul_end_chain";

constexpr char ReachSuffix[] = "_backhaul_reach";

/// The device global <kernel><ReachSuffix>.
struct KernelReachTy {
  static constexpr unsigned MaxParameters = 64;

  bool hasParameter(unsigned Index) const {
    return Index < MaxParameters && (Parameters >> Index & 1);
  }

  uint64_t Version;
  /// A bit for each parameter through which the kernel may access memory.
  uint64_t Parameters;
};
static_assert(sizeof(KernelReachTy) == 16);

} // namespace backhaul

#endif // BACKHAUL_ABI_REGIONCHAINS_H
