//===- AddressSpaces.cpp - Loaded pointers that lead to device memory -----===//
//
// The back end knows that a kernel's arguments point to global memory, but not
// that the pointers in a mapped structure do. It accesses those through generic
// addresses, which is slower. Only the kernel itself can put the address of a
// block's shared memory or of a thread's stack into memory.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/kernels/Optimization.h"
#include "compiler/passes/kernels/Survey.h"
#include "compiler/passes/runtime/Effects.h"
#include "compiler/passes/runtime/RuntimePasses.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;

namespace backhaul::plugin {

/// Whether \p V may be the address of something on the stack or in shared
/// memory, if no such address is in memory.
static bool mayBeOnChip(Value *V) {
  if (!V->getType()->isPtrOrPtrVectorTy())
    return V->getType()->isAggregateType() || isa<ConstantExpr>(V);
  return any_of(objectsBehind(V), [](const Value *Object) {
    if (auto *Parameter = dyn_cast<Argument>(Object))
      return !isKernel(*Parameter->getParent()) || Parameter->hasByValAttr();
    if (auto *Call = dyn_cast<CallBase>(Object))
      return getCalleeName(Call) != "malloc";
    return isa<GlobalValue>(Object)
               ? Object->getType()->getPointerAddressSpace() ==
                     SharedAddressSpace
               : !isa<LoadInst, ConstantData>(Object);
  });
}

static bool mayStoreOnChipAddress(Instruction &I) {
  // The back end passes variable arguments in memory.
  if (auto *Call = dyn_cast<CallBase>(&I))
    return (Call->isInlineAsm() || Call->getFunctionType()->isVarArg()) &&
           any_of(Call->args(), mayBeOnChip);
  // An address that is turned into an integer may be stored as one.
  if (isa<PtrToIntInst, StoreInst>(I))
    return mayBeOnChip(I.getOperand(0));
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(I) &&
         mayBeOnChip(I.getOperand(I.getNumOperands() - 1));
}

bool markGlobalPointers(Module &M) {
  if (!usesRuntime(M) || awaitsLTO(M))
    return false;
  constexpr unsigned GlobalAddressSpace = 1;
  EffectsTy Effects(M);
  for (Function &Kernel : M) {
    if (!isKernel(Kernel) || Effects.has(Kernel, CallsUnknown) ||
        !Kernel.hasFnAttribute(OptimizedAttribute) ||
        any_of(findReachable(Kernel), [](Function *F) {
          return any_of(instructions(*F), mayStoreOnChipAddress);
        }))
      continue;
    // The back end follows the pair of casts to each access.
    for (LoadInst *Load : findAll<LoadInst>(Kernel)) {
      if (Load->getType() != PointerType::getUnqual(M.getContext()))
        continue;
      IRBuilder<> B(Load->getNextNode());
      Value *Global =
          B.CreateAddrSpaceCast(Load, B.getPtrTy(GlobalAddressSpace));
      Load->replaceUsesWithIf(
          B.CreateAddrSpaceCast(Global, Load->getType()), [](Use &U) {
            return isa<GetElementPtrInst, LoadInst, PHINode>(U.getUser());
          });
    }
  }
  return true;
}

} // namespace backhaul::plugin
