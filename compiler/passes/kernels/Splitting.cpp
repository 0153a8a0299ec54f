//===- Splitting.cpp - Several teams in one block -------------------------===//

#include "compiler/passes/kernels/KernelPasses.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace backhaul::plugin {

namespace {

/// Computes a value earlier than the program does, as far as that is safe. The
/// result only guides a choice, so it may be out of date.
class EstimatorTy {
public:
  explicit EstimatorTy(Instruction &Place)
      : Place(Place), B(&Place), Dominators(*Place.getFunction()) {}

  /// Returns null on failure, and may then leave dead code.
  Value *estimate(Value *V, unsigned Depth = 0) {
    constexpr unsigned MaxDepth = 16;
    if (!V || Depth == MaxDepth)
      return nullptr;
    if (isa<Constant>(V))
      return V;
    if (auto *Parameter = dyn_cast<Argument>(V))
      return Parameter->getParent() == Place.getFunction()
                 ? V
                 : estimate(findCaptured(*Parameter), Depth + 1);
    auto *I = cast<Instruction>(V);
    if (I->getFunction() == Place.getFunction() &&
        Dominators.dominates(I, &Place))
      return I;
    if (auto *Load = dyn_cast<LoadInst>(I))
      return estimateLoad(*Load, Depth);
    if (!isa<BinaryOperator, CastInst>(I) || !isSafeToSpeculativelyExecute(I))
      return nullptr;
    SmallVector<Value *, 2> Operands;
    for (Value *Operand : I->operands())
      if (!Operands.emplace_back(estimate(Operand, Depth + 1)))
        return nullptr;
    Instruction *Copy = I->clone();
    for (auto [Index, Operand] : enumerate(Operands))
      Copy->setOperand(Index, Operand);
    Copy->dropPoisonGeneratingAnnotations();
    Copy->setDebugLoc(Place.getDebugLoc());
    return B.Insert(Copy);
  }

private:
  Value *findCaptured(Argument &Parameter) const {
    for (StoreInst *Store : findAll<StoreInst>(*Place.getFunction()))
      if (findCapturingParameter(*Store) == &Parameter) {
        // Clang casts a number to a pointer, which may fold into a constant.
        Value *Captured = Store->getValueOperand();
        if (Operator::getOpcode(Captured) == Instruction::IntToPtr &&
            !Parameter.getType()->isPointerTy())
          Captured = cast<User>(Captured)->getOperand(0);
        return Captured->getType() == Parameter.getType() ? Captured : nullptr;
      }
    return nullptr;
  }

  /// Succeeds for a variable of the kernel that is set only once.
  Value *estimateLoad(LoadInst &Load, unsigned Depth) {
    auto *Variable = dyn_cast_or_null<AllocaInst>(
        estimate(Load.getPointerOperand(), Depth + 1));
    if (!Variable)
      return nullptr;
    SmallVector<Value *, 2> Stored;
    for (User *Use : Variable->users())
      if (auto *Store = dyn_cast<StoreInst>(Use);
          Store && Store->getPointerOperand() == Variable)
        Stored.push_back(Store->getValueOperand());
    return Stored.size() == 1 && Stored.front()->getType() == Load.getType()
               ? estimate(Stored.front(), Depth + 1)
               : nullptr;
  }

  Instruction &Place;
  IRBuilder<> B;
  DominatorTree Dominators;
};

} // namespace

void splitBlock(const KernelTy &Kernel, CallBase &Rank, Value *InnerSpan) {
  IRBuilder<> B(&Rank);
  Value *Estimate = EstimatorTy(Rank).estimate(InnerSpan);
  Value *Inner =
      Estimate ? B.CreateFreeze(B.CreateAdd(
                     B.CreateZExt(Estimate, B.getInt64Ty()), B.getInt64(1)))
               : B.getInt64(0);
  callRuntime(B, B.getVoidTy(), "__backhaul_split_block",
              {Rank.getArgOperand(1), Inner});
  addKernelFlags(Kernel.getFunction(), KernelDescriptorTy::SplitsBlocks);
}

} // namespace backhaul::plugin
