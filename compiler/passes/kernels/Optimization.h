//===- Optimization.h - The step that optimises kernels ---------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_PASSES_KERNELS_OPTIMIZATION_H
#define BACKHAUL_COMPILER_PASSES_KERNELS_OPTIMIZATION_H

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"

namespace backhaul::plugin {

/// Marks the kernels that are to be optimised, for the steps at link time.
constexpr char OptimizedAttribute[] = "backhaul-optimized";

/// Applies the transformations of KernelPasses.h, and reports what it leaves
/// alone under -Rpass-missed=backhaul.
bool optimizeKernels(llvm::Module &M, llvm::ModuleAnalysisManager &Analyses);

/// Widens the array indices of innermost loops. Runs before they are unrolled.
bool widenIndices(llvm::Module &M);

/// Tells the link step which kernels gain from having more loads in flight.
bool markInnerLoads(llvm::Module &M);

/// Tells the back end which loaded pointers lead to global memory. Runs on a
/// finished module.
bool markGlobalPointers(llvm::Module &M);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_KERNELS_OPTIMIZATION_H
