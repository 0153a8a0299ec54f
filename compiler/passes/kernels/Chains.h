//===- Chains.h - The compiler's part of chained regions --------*- C++ -*-===//
//
// These steps prove the first two conditions of abi/RegionChains.h. They work
// best after inlining. Each returns whether it changed the module.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_PASSES_KERNELS_CHAINS_H
#define BACKHAUL_COMPILER_PASSES_KERNELS_CHAINS_H

#include "abi/RegionChains.h"
#include "compiler/passes/Passes.h"

namespace backhaul::plugin {

/// In a host module, lets a region return early if another may follow it with
/// nothing between them that could observe the first one's end.
bool chainRegions(llvm::Module &M);

/// In a device module, gives a KernelReachTy to each kernel that qualifies.
bool describeKernelReach(llvm::Module &M);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_KERNELS_CHAINS_H
