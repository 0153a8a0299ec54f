//===- Combiners.cpp - Keep a reduction's structures in registers ---------===//
//
// A combiner often picks one of two structures. Clang then picks an address and
// copies from it, which forces both structures into local memory.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/kernels/KernelPasses.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace backhaul::plugin {

/// Turns `*To = Condition ? *A : *B` into one copy in each branch.
static void copyInBranches(MemCpyInst &Copy) {
  auto *Source = dyn_cast<PHINode>(Copy.getRawSource());
  if (!Source || !Source->hasOneUse() || Source->getNextNode() != &Copy ||
      !isa<Argument>(Copy.getRawDest()) || !isa<Constant>(Copy.getLength()) ||
      !all_of(Source->blocks(),
              [](BasicBlock *Block) { return Block->getSingleSuccessor(); }))
    return;
  for (auto [Block, Address] : zip(Source->blocks(), Source->incoming_values()))
    IRBuilder<>(Block->getTerminator())
        .Insert(cast<MemCpyInst>(Copy.clone()))
        ->setSource(Address);
  Copy.eraseFromParent();
}

void simplifyCombiners(Module &M, ModuleAnalysisManager &Analyses) {
  // Clang gives this name to the combiner of a `declare reduction`.
  for (Function &F : M) {
    if (!F.getName().ltrim("._$").starts_with("omp_combiner") ||
        F.isDeclaration() || F.hasOptNone())
      continue;
    simplify(F, Analyses);
    for (MemCpyInst *Copy : findAll<MemCpyInst>(F))
      copyInBranches(*Copy);
  }
}

} // namespace backhaul::plugin
