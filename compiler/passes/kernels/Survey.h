//===- Survey.h - Looking through a kernel's code ---------------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_PASSES_KERNELS_SURVEY_H
#define BACKHAUL_COMPILER_PASSES_KERNELS_SURVEY_H

#include "compiler/passes/runtime/ClangCalls.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PassManager.h"

namespace backhaul::plugin {

/// Why a transformation does not apply, for -Rpass-missed. Empty if it does.
using ObstacleTy = std::string;

/// A larger variable in each thread would make the stacks too large.
constexpr uint64_t MaxThreadVariable = 1024;

struct LoopsTy {
  explicit LoopsTy(llvm::Function &F) : Dominators(F), Loops(Dominators) {}

  /// Whether \p Block is in \p Loop, or is a path from its body that ends the
  /// program. The loop must have its test at the top, as clang's do.
  bool isInside(const llvm::Loop &Loop, const llvm::BasicBlock &Block) const {
    return Loop.contains(&Block) ||
           Dominators.dominates(*succ_begin(Loop.getHeader()), &Block);
  }

  llvm::DominatorTree Dominators;
  llvm::LoopInfo Loops;
};

/// Returns \p Root and the functions that it reaches through direct calls and,
/// if \p EntersRegions, through parallel regions.
llvm::SmallVector<llvm::Function *> findReachable(llvm::Function &Root,
                                                  bool EntersRegions = true);

/// Whether \p Call is of a function that only computes, such as `sqrt`.
bool isPureCall(const llvm::CallBase &Call);

/// Checks that the code that \p Root reaches cannot tell which threads run it:
/// all of it is visible, none asks for its team or thread, and it uses only the
/// constructs and the memory that work in any part of a block.
ObstacleTy checkIndifferent(llvm::Function &Root);

/// Inlines all calls in \p F, but not its parallel regions. Changes nothing if
/// that is not possible.
ObstacleTy inlineCalls(llvm::Function &F);

/// Puts \p F into SSA form and moves invariant code out of its loops. Clang's
/// branches stay as they are.
void simplify(llvm::Function &F, llvm::ModuleAnalysisManager &Analyses);

/// Returns the calls of the function \p Name in \p F.
llvm::SmallVector<llvm::CallBase *> findCalls(llvm::Function &F,
                                              llvm::StringRef Name);

void addKernelFlags(llvm::Function &Kernel, uint32_t Flags);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_KERNELS_SURVEY_H
