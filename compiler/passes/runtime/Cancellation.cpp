//===- Cancellation.cpp - Lower cancellation ------------------------------===//

#include "compiler/passes/runtime/ClangCalls.h"
#include "compiler/passes/runtime/RuntimePasses.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace backhaul::plugin {

/// A barrier is a cancellation point, but for a GPU clang emits no check there.
static void leaveAtBarriers(Function &Region) {
  for (CallBase *Barrier : findAll<CallBase>(Region)) {
    if (getCalleeName(Barrier) != "__kmpc_barrier")
      continue;
    // The barrier on the way out of a cancelled region needs no check.
    BasicBlock *Before = Barrier->getParent()->getSinglePredecessor();
    if (Before &&
        Before->getTerminator()->getSuccessor(0) == Barrier->getParent() &&
        any_of(*Before, [](Instruction &I) {
          return getCalleeName(&I).starts_with("__kmpc_cancel");
        }))
      continue;
    IRBuilder<> B(Barrier);
    Value *IsCancelled =
        callRuntime(B, B.getInt32Ty(), "__kmpc_cancel_barrier",
                    {Barrier->getArgOperand(0), Barrier->getArgOperand(1)});
    Instruction *End = SplitBlockAndInsertIfThen(B.CreateIsNotNull(IsCancelled),
                                                 Barrier, /*Unreachable=*/true);
    ReplaceInstWithInst(End, ReturnInst::Create(Region.getContext()));
    Barrier->eraseFromParent();
  }
}

/// While cancellation is enabled, makes each thread run a copy of the
/// reduction's last step under a lock, in place of the reduction.
static void addLockedPath(const ReductionTy &Reduction) {
  Function &F = *Reduction.Call->getFunction();
  BasicBlock *Done = Reduction.getBranch().getSuccessor(1);
  SmallPtrSet<BasicBlock *, 4> Final = Reduction.getFinalBlocks();
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "", &F));
  ValueToValueMapTy Copies;
  Copies[Done] = B.GetInsertBlock();
  callRuntime(B, B.getVoidTy(), "__backhaul_end_cancellable_reduction");
  B.CreateBr(Done);

  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock *Block : to_vector(make_pointer_range(F)))
    if (Final.contains(Block))
      Copies[Block] =
          Blocks.emplace_back(CloneBasicBlock(Block, Copies, "", &F));
  remapInstructionsInBlocks(Blocks, Copies);

  B.SetInsertPoint(Reduction.Call);
  Value *IsLocked =
      callRuntime(B, B.getInt1Ty(), "__backhaul_begin_cancellable_reduction");
  SplitBlockAndInsertIfThen(IsLocked, Reduction.Call, /*Unreachable=*/false)
      ->setSuccessor(
          0, cast<BasicBlock>(Copies[Reduction.getBranch().getSuccessor(0)]));
}

bool lowerCancellation(Module &M) {
  if (!usesRuntime(M))
    return false;
  constexpr uint64_t CancelRegion = 1, CancelTaskgroup = 4;
  // For each function that cancels, whether it cancels its parallel region.
  MapVector<Function *, bool> Cancellers;
  for (CallBase *Cancel : callsOf(M, "__kmpc_cancel"))
    if (uint64_t Kind =
            cast<ConstantInt>(Cancel->getArgOperand(2))->getZExtValue();
        Kind != CancelTaskgroup)
      Cancellers[Cancel->getFunction()] |= Kind == CancelRegion;
  for (auto [F, CancelsRegion] : Cancellers) {
    for (const ReductionTy &Reduction : ReductionTy::findAll(*F))
      addLockedPath(Reduction);
    if (!CancelsRegion)
      continue;
    leaveAtBarriers(*F);
    for (User *Use : F->users())
      if (std::optional<ParallelTy> Region = ParallelTy::match(Use))
        addCallFlags(*Region->Call, RegionIsCancellable);
  }
  return !Cancellers.empty();
}

} // namespace backhaul::plugin
