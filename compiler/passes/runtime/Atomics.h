//===- Atomics.h - Atomics of every order and type on NVPTX -----*- C++ -*-===//
//
// Both steps return whether they changed the module, and change only modules
// for NVPTX.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_PASSES_RUNTIME_ATOMICS_H
#define BACKHAUL_COMPILER_PASSES_RUNTIME_ATOMICS_H

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

namespace backhaul::plugin {

/// Turns the atomics that are too wide or too poorly aligned for one
/// instruction, and calls of libatomic, into calls of the device runtime. Must
/// run before that runtime is linked in.
bool callWideAtomics(llvm::Module &M);

/// Rewrites the atomics that the back end rejects or compiles wrongly. Runs
/// last, so that the optimizer sees the original operations.
bool lowerAtomics(llvm::Module &M);

inline bool isForOpenMPOnNVPTX(const llvm::Module &M) {
  return llvm::Triple(M.getTargetTriple()).isNVPTX() &&
         M.getModuleFlag("openmp-device");
}

/// Calls \p Rewrite, which may erase its argument, on each atomic instruction.
/// Returns whether any call returned true.
inline bool rewriteAtomics(llvm::Module &M,
                           bool (*Rewrite)(llvm::Instruction &)) {
  llvm::SmallVector<llvm::Instruction *> Atomics;
  for (llvm::Function &F : M)
    for (llvm::Instruction &I : llvm::instructions(F))
      if (I.isAtomic())
        Atomics.push_back(&I);
  return llvm::count_if(Atomics, [&](auto *I) { return Rewrite(*I); }) > 0;
}

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_RUNTIME_ATOMICS_H
