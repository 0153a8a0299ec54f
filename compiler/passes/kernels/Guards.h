//===- Guards.h - Running sequential code on several threads ----*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_PASSES_KERNELS_GUARDS_H
#define BACKHAUL_COMPILER_PASSES_KERNELS_GUARDS_H

#include "compiler/passes/kernels/Survey.h"

namespace backhaul::plugin {

/// Lets a group of threads run code that is written for one. Each thread has
/// its own copy of the function's allocas, and computes the same values. Only
/// the first writes to other memory or ends the program, between barriers.
class GuardsTy {
public:
  /// Looks at the blocks of \p F for which \p IsSequential holds. The address
  /// of no alloca that they write may escape.
  ObstacleTy plan(llvm::Function &F,
                  llvm::function_ref<bool(llvm::BasicBlock &)> IsSequential);

  /// The instructions that only the first thread will run.
  llvm::ArrayRef<llvm::Instruction *> getGuarded() const { return Guarded; }

  void apply() const;

  /// Emits a barrier for the group.
  static void createBarrier(llvm::IRBuilder<> &B) {
    callRuntime(B, B.getVoidTy(), "__backhaul_group_barrier");
  }

private:
  ObstacleTy planWrite(llvm::Instruction &Write, llvm::Value *Address);

  llvm::SmallVector<llvm::Instruction *> Guarded;
};

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_KERNELS_GUARDS_H
