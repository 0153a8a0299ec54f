//===- AddressUses.cpp - What a kernel does with a variable ---------------===//

#include "compiler/passes/runtime/AddressUses.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace backhaul::plugin {

namespace {

class AddressWalkerTy {
public:
  explicit AddressWalkerTy(AddressUsesTy &Uses) : Uses(Uses) {}

  void walk(Value &Address, bool IsInRegion) {
    if (!Seen.insert({&Address, IsInRegion}).second)
      return;
    for (Use &U : Address.uses())
      if (IsInRegion && isInFinalStep(*cast<Instruction>(U.getUser())))
        Uses.Reducers.insert(cast<Instruction>(U.getUser())->getFunction());
      else
        visit(U, IsInRegion);
  }

private:
  bool isInFinalStep(Instruction &I) {
    if (Scanned.insert(I.getFunction()).second)
      set_union(FinalBlocks,
                getFinalBlocks(ReductionTy::findAll(*I.getFunction())));
    return FinalBlocks.contains(I.getParent());
  }

  void visit(Use &U, bool IsInRegion) {
    auto *I = cast<Instruction>(U.getUser());
    auto *Store = dyn_cast<StoreInst>(I);
    if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(I))
      walk(*I, IsInRegion);
    else if (Store && U.getOperandNo() != StoreInst::getPointerOperandIndex())
      visitStoredAddress(*Store, IsInRegion);
    else if (Store ||
             (isa<AtomicRMWInst, AtomicCmpXchgInst>(I) && !U.getOperandNo()))
      Uses.IsWritten |= IsInRegion;
    else if (isa<LoadInst>(I))
      Uses.IsRead |= IsInRegion;
    else if (auto *Call = dyn_cast<CallBase>(I))
      visitArgument(*Call, U, IsInRegion);
    else if (isa<ReturnInst>(I))
      visitReturn(*I->getFunction(), IsInRegion);
    else if (I->isAtomic() || (!isa<ICmpInst>(I) && !I->use_empty()))
      Uses.Escapes = true;
  }

  void visitReturn(Function &F, bool IsInRegion) {
    for (User *Caller : F.users())
      if (isa<CallBase>(Caller))
        walk(*Caller, IsInRegion);
  }

  void visitStoredAddress(StoreInst &Store, bool IsInRegion) {
    auto *Slot = dyn_cast<AllocaInst>(Store.getPointerOperand());
    if (Argument *Parameter = findCapturingParameter(Store)) {
      Uses.IsCaptured = true;
      walk(*Parameter, /*IsInRegion=*/true);
    } else if (Slot && isAllocaPromotable(Slot)) {
      // Unoptimised code keeps each parameter and pointer variable in memory.
      for (User *Reader : Slot->users())
        if (isa<LoadInst>(Reader))
          walk(*Reader, IsInRegion);
    } else if (!isStoreIntoReductionList(Store)) {
      Uses.Escapes = true;
    }
  }

  void visitArgument(CallBase &Call, Use &U, bool IsInRegion) {
    Function *Callee = Call.getCalledFunction();
    // The runtime keeps no address that it is given directly.
    if (Call.isLifetimeStartOrEnd() ||
        getCalleeName(&Call).starts_with("__kmpc_"))
      return;
    if (isa<MemIntrinsic>(Call))
      (U.getOperandNo() ? Uses.IsRead : Uses.IsWritten) |= IsInRegion;
    else if (getCalleeName(&Call).starts_with("omp_") &&
             getCalleeName(&Call).ends_with("_lock"))
      Uses.IsWritten |= IsInRegion;
    else if (Callee && !Callee->isDeclaration() && !Callee->isInterposable() &&
             U.getOperandNo() < Callee->arg_size())
      walk(*Callee->getArg(U.getOperandNo()), IsInRegion);
    else
      Uses.Escapes = true;
  }

  AddressUsesTy &Uses;
  DenseSet<PointerIntPair<Value *, 1, bool>> Seen;
  SmallPtrSet<Function *, 4> Scanned;
  SmallPtrSet<BasicBlock *, 4> FinalBlocks;
};

} // namespace

AddressUsesTy::AddressUsesTy(AllocaInst &Variable) {
  AddressWalkerTy(*this).walk(Variable, /*IsInRegion=*/false);
}

} // namespace backhaul::plugin
