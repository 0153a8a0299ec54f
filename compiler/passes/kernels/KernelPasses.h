//===- KernelPasses.h - Transformations of kernels --------------*- C++ -*-===//
//
// These run on clang's code before it is lowered for the device runtime. Each
// changes only what it fully recognises, and otherwise says why it has not.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_PASSES_KERNELS_KERNELPASSES_H
#define BACKHAUL_COMPILER_PASSES_KERNELS_KERNELPASSES_H

#include "compiler/passes/kernels/CyclicLoops.h"

namespace backhaul::plugin {

/// Fuses the loops of a combined `distribute parallel for` into one over the
/// whole grid. On success sets \p Fused to the function that holds it.
ObstacleTy fuseLoops(const KernelTy &Kernel, llvm::Function *&Fused);

/// Does the same for flang's form, in which \p Region has the distribute loop.
ObstacleTy fuseInRegion(const KernelTy &Kernel, const ParallelTy &Region,
                        llvm::Function *&Fused);

/// In a kernel without parallel regions, makes each thread a team.
ObstacleTy runTeamsAsThreads(const KernelTy &Kernel);

/// Makes the only distribute loop of \p Kernel cyclic, if no code can tell.
ObstacleTy dealOutTeamIterations(const KernelTy &Kernel);

/// Takes the divisions out of a loop that `collapse` has made, and returns
/// whether it is one. Must run before the loop is rewritten.
bool prepareCollapsedLoop(const ClangLoopTy &Loop, bool MayReorder);

/// Turns a generic kernel into one whose threads all run the sequential code.
/// If \p MaySplit, it may also run several teams in each block.
ObstacleTy runInLockstep(const KernelTy &Kernel, bool MaySplit,
                         llvm::ModuleAnalysisManager &Analyses);

/// Spreads the `simd` loops inside the rewritten loop of \p F over the lanes of
/// a warp, where that coalesces their accesses. Finding none is no obstacle.
ObstacleTy spreadInnerLoops(const KernelTy &Kernel, llvm::Function &F,
                            llvm::ModuleAnalysisManager &Analyses);

/// Gives each team one copy of the arrays that a fused loop adds to.
ObstacleTy shareArrayReductions(const KernelTy &Kernel, llvm::Function &Fused);

/// Rewrites the combiners of `declare reduction` directives.
void simplifyCombiners(llvm::Module &M, llvm::ModuleAnalysisManager &Analyses);

/// Makes the block divide itself into teams before the loop that starts with
/// \p Rank. Each iteration of that has a parallel loop of \p InnerSpan
/// plus one iterations. That value may be null, or belong to a parallel region.
void splitBlock(const KernelTy &Kernel, llvm::CallBase &Rank,
                llvm::Value *InnerSpan);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_KERNELS_KERNELPASSES_H
