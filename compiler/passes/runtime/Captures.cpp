//===- Captures.cpp - The variables that a generic kernel's regions use ---===//
//
// Clang gives a region the address of each variable. A worker would read that
// address from shared memory, and then the variable through it, as often as any
// store may have changed it. Here a region gets the value instead, or names the
// variable directly.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/runtime/AddressUses.h"
#include "compiler/passes/runtime/RuntimePasses.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/AttributeMask.h"

using namespace llvm;

namespace backhaul::plugin {

static bool mayPassByValue(AllocaInst &Variable) {
  uint64_t Size = getSize(Variable);
  if (!isPowerOf2_64(Size) || Size > sizeof(void *))
    return false;
  AddressUsesTy Uses(Variable);
  return !Uses.IsWritten && !Uses.Escapes && Uses.Reducers.empty();
}

/// Makes \p Capture store the variable's value, from which each thread of the
/// region makes its own copy.
static void passByValue(StoreInst &Capture, Argument &Parameter) {
  auto &Variable = *cast<AllocaInst>(Capture.getValueOperand());
  Function &Outlined = *Parameter.getParent();
  // A clause's expression may change the variable after clang's store.
  auto &Start = *cast<Instruction>(Outlined.user_back());
  Capture.moveBefore(*Start.getParent(), Start.getIterator());
  IRBuilder<> B(&Capture);
  uint64_t Size = getSize(Variable);
  Type *Word = B.getPtrTy();
  if (Size < sizeof(void *))
    Word = B.getIntNTy(Size * CHAR_BIT);
  Value *Contents = B.CreateAlignedLoad(Word, &Variable, Variable.getAlign());
  Capture.setOperand(0, B.CreateIntToPtr(Contents, B.getPtrTy()));

  Parameter.removeAttrs(AttributeMask(
      Outlined.getAttributes().getParamAttrs(Parameter.getArgNo())));
  IRBuilder<> Inside(&Outlined.front(),
                     Outlined.front().getFirstNonPHIOrDbgOrAlloca());
  AllocaInst *Copy = createVariable(Inside, Word);
  Copy->setAlignment(std::max(Copy->getAlign(), Variable.getAlign()));
  Parameter.replaceAllUsesWith(Copy);
  Value *Received = &Parameter;
  if (!Word->isPointerTy())
    Received = Inside.CreatePtrToInt(Received, Word);
  Inside.CreateStore(Received, Copy);
}

static void simplifyCaptures(Function &Kernel) {
  // Inlining may have left several calls that start the same region.
  MapVector<StoreInst *, Argument *> Captures;
  for (StoreInst *Store : findAll<StoreInst>(Kernel))
    if (Argument *Parameter = findCapturingParameter(*Store);
        Parameter && Parameter->getParent()->hasOneUse() &&
        Parameter->getType()->isPointerTy())
      Captures[Store] = Parameter;

  MapVector<AllocaInst *, bool> IsByValue;
  for (auto [Store, Parameter] : Captures)
    if (auto *Variable = dyn_cast<AllocaInst>(Store->getValueOperand());
        Variable && Variable->isStaticAlloca() && !IsByValue.contains(Variable))
      IsByValue[Variable] = mayPassByValue(*Variable);

  uint64_t SharedBytes = countSharedBytes(Kernel);
  for (auto [Variable, ByValue] : IsByValue)
    if (!ByValue && SharedBytes + getSize(*Variable) <= MaxSharedBytes) {
      SharedBytes += getSize(*Variable);
      moveToSharedMemory(*Variable);
    }
  for (auto [Store, Parameter] : Captures) {
    Value *Captured = Store->getValueOperand();
    if (isa<Constant>(Captured))
      Parameter->replaceAllUsesWith(Captured);
    else if (IsByValue.lookup(dyn_cast<AllocaInst>(Captured)))
      passByValue(*Store, *Parameter);
  }
}

bool simplifyCaptures(Module &M) {
  SmallVector<KernelTy, 4> Kernels = KernelTy::findAll(M);
  for (const KernelTy &Kernel : Kernels)
    if (Kernel.isGeneric() && !Kernel.getFunction().hasOptNone())
      simplifyCaptures(Kernel.getFunction());
  return !Kernels.empty();
}

} // namespace backhaul::plugin
