//===- LoopHints.cpp - Drop requests to vectorize GPU loops ---------------===//
//
// Clang asks the vectorizer to handle each `simd` and `loop` construct, and
// warns where it does not. A GPU has no vector arithmetic, so that is nearly
// everywhere.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/runtime/LoopHints.h"

#include "compiler/passes/runtime/Atomics.h"

#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;

bool backhaul::plugin::dropVectorizationHints(Module &M) {
  if (!isForOpenMPOnNVPTX(M))
    return false;
  // The back edges of one loop must go on sharing one node.
  DenseMap<MDNode *, MDNode *> Replacements;
  for (Function &F : M)
    for (BasicBlock &Block : F) {
      Instruction &Branch = *Block.getTerminator();
      MDNode *Loop = Branch.getMetadata(LLVMContext::MD_loop);
      if (!Loop || !findOptionMDForLoopID(Loop, "llvm.loop.vectorize.enable"))
        continue;
      MDNode *&New = Replacements[Loop];
      if (!New)
        New = makePostTransformationMetadata(M.getContext(), Loop,
                                             {"llvm.loop.vectorize."}, {});
      Branch.setMetadata(LLVMContext::MD_loop, New);
    }
  return !Replacements.empty();
}
