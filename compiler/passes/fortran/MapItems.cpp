//===- MapItems.cpp - The items that flang's host code maps ---------------===//

#include "compiler/passes/fortran/MapItems.h"

using namespace llvm;

namespace backhaul::plugin::fortran {

SmallVector<MapItemTy> findMapItems(Function &F) {
  SmallVector<MapItemTy> Items;
  StoreInst *Base = nullptr;
  for (StoreInst *Store : findAll<StoreInst>(F)) {
    int64_t Offset = 0;
    StringRef Array = GetPointerBaseWithConstantOffset(
                          Store->getPointerOperand(), Offset, F.getDataLayout())
                          ->getName();
    if (Array.starts_with(".offload_baseptrs"))
      Base = Store;
    else if (Array.starts_with(".offload_ptrs") && Base)
      Items.push_back(
          {Base, Store, static_cast<unsigned>(Offset / sizeof(void *))});
  }
  return Items;
}

/// Returns the first variable with \p Prefix that the code from \p I on uses.
/// With `nowait` or `depend`, that code goes on in the functions of a task.
static Value *findNamedOperand(Instruction *I, StringRef Prefix) {
  while (I) {
    for (Value *Operand : I->operand_values()) {
      if (Operand->getName().starts_with(Prefix))
        return Operand;
      if (auto *Task = dyn_cast<Function>(Operand);
          Task && Task->hasLocalLinkage() &&
          (Task->getName().contains("omp_target_task") ||
           Task->getName().contains("..omp_par")))
        if (Value *Found = findNamedOperand(&Task->front().front(), Prefix))
          return Found;
    }
    BasicBlock *Next = I->getParent()->getSingleSuccessor();
    I = !I->isTerminator()                     ? I->getNextNode()
        : Next && Next->getSinglePredecessor() ? &Next->front()
                                               : nullptr;
  }
  return nullptr;
}

Value *MapItemTy::findVariable(StringRef Prefix) const {
  return findNamedOperand(Begin, Prefix);
}

} // namespace backhaul::plugin::fortran
