//===- Dependences.h - Whether a simd loop's iterations meet ----*- C++ -*-===//
//
// A `simd` loop must keep a dependence from an earlier statement to a later
// one, as in `A[I] = B[I]` with B equal to A + 1. Lanes that share such a loop
// do not wait for each other, so they may share it only if no iteration touches
// memory that another one writes.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_PASSES_KERNELS_DEPENDENCES_H
#define BACKHAUL_COMPILER_PASSES_KERNELS_DEPENDENCES_H

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"

namespace backhaul::plugin {

/// Returns by how much \p V grows from one iteration of \p Loop to the next, if
/// that is a constant and nothing wraps around. The loop must have a canonical
/// induction variable. \p VisitInvariant sees the values from outside the loop
/// that \p V is computed from.
std::optional<int64_t>
getStride(llvm::Value *V, const llvm::Loop &Loop,
          llvm::function_ref<void(llvm::Value *)> VisitInvariant = nullptr);

/// The accesses of a loop that only their addresses at run time can tell apart.
class DependencesTy {
public:
  /// Returns nothing if a dependence is likely, or no test could rule it out.
  static std::optional<DependencesTy> find(const llvm::Loop &Loop);

  /// Emits code before the loop that tests whether two of its \p Count
  /// iterations may meet. Returns null if they never can.
  llvm::Value *createTest(llvm::IRBuilder<> &B, llvm::Value *Count) const;

private:
  explicit DependencesTy(const llvm::Loop &Loop) : Body(&Loop) {}

  const llvm::Loop *Body;
  llvm::SmallVector<std::pair<llvm::Instruction *, llvm::Instruction *>> Pairs;
};

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_KERNELS_DEPENDENCES_H
