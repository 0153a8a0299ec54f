//===- Worksharing.cpp - Adjust clang's loops and critical regions --------===//

#include "compiler/passes/runtime/ClangCalls.h"
#include "compiler/passes/runtime/RuntimePasses.h"

using namespace llvm;

namespace backhaul::plugin {

/// Clang steps to a thread's next chunk by adding the stride, and only then
/// compares. In a loop of about two billion iterations that sum would overflow.
bool lowerLoops(Module &M) {
  if (!usesRuntime(M))
    return false;
  for (Function &F : M)
    for (const StaticLoopTy &Loop : StaticLoopTy::findAll(F)) {
      if (!Loop.getIndexType()->isIntegerTy(32))
        continue;
      for (User *Stride : Loop.getStride()->users())
        for (User *Use : make_early_inc_range(Stride->users()))
          if (auto *Sum = dyn_cast<BinaryOperator>(Use);
              Sum && Sum->getOpcode() == Instruction::Add) {
            Sum->replaceAllUsesWith(IRBuilder<>(Sum).CreateBinaryIntrinsic(
                Loop.isSigned() ? Intrinsic::sadd_sat : Intrinsic::uadd_sat,
                Sum->getOperand(0), Sum->getOperand(1)));
            Sum->eraseFromParent();
          }
    }
  return true;
}

/// Clang puts a critical region into a loop that lets the threads enter one by
/// one. The lock makes that needless, so the loop is cut to one iteration.
bool lowerCriticalRegions(Module &M) {
  if (!usesRuntime(M))
    return false;
  for (CallBase *Sync : callsOf(M, "__kmpc_syncwarp"))
    Sync->eraseFromParent();
  SmallVector<CallBase *> Masks = callsOf(M, "__kmpc_warp_active_thread_mask");
  for (CallBase *Mask : Masks) {
    // The calls for the thread's number and for the number of threads follow.
    for (unsigned Result : {0, 1}) {
      auto &Call = cast<CallBase>(*Mask->getNextNode());
      replaceCall(Call, ConstantInt::get(Call.getType(), Result));
    }
    Mask->eraseFromParent();
  }
  for (CallBase *End : callsOf(M, "__kmpc_end_critical"))
    cast<GlobalVariable>(End->getArgOperand(2)->stripPointerCasts())
        ->setAlignment(Align(sizeof(uint64_t)));
  return !Masks.empty();
}

} // namespace backhaul::plugin
