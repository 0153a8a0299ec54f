//===- WideAtomics.cpp - Atomics that need more than one instruction ------===//
//
// A CPU leaves these to libatomic, which a GPU lacks. The device runtime has
// the same four operations (device-runtime/gpu/WideAtomics.cpp).
//
// Some GPUs have 128-bit atomics, but they are not used: clang calls libatomic
// for a 16-byte object wherever it cannot prove the alignment, and all accesses
// to one object must take the same lock.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/runtime/Atomics.h"
#include "compiler/passes/runtime/Building.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace backhaul::plugin;

namespace {

/// Replaces one atomic instruction with calls that pass values in memory.
class WideAtomicTy {
public:
  WideAtomicTy(Instruction &I, Value *Pointer, Type *ValueTy)
      : B(&I), Pointer(Pointer), ValueTy(ValueTy) {}

  Value *load(AtomicOrdering Order) {
    Value *Result = temporary();
    call("load", B.getVoidTy(), {Result}, {Order});
    return B.CreateLoad(ValueTy, Result);
  }

  void store(Value *New, AtomicOrdering Order) {
    call("store", B.getVoidTy(), {temporary(New)}, {Order});
  }

  Value *compareExchange(AtomicCmpXchgInst &I) {
    Value *Old = temporary(I.getCompareOperand());
    Value *Done = tryReplace(Old, I.getNewValOperand(), I.getMergedOrdering());
    Value *Pair = B.CreateInsertValue(PoisonValue::get(I.getType()),
                                      B.CreateLoad(ValueTy, Old), 0);
    return B.CreateInsertValue(Pair, Done, 1);
  }

  Value *update(AtomicRMWInst &I) {
    Value *Seen = temporary(load(AtomicOrdering::Monotonic));
    BasicBlock *Before = I.getParent();
    BasicBlock *Retry = Before->splitBasicBlock(&I, "atomic.retry");
    BasicBlock *After = Retry->splitBasicBlock(&I, "atomic.done");
    Retry->getTerminator()->eraseFromParent();
    B.SetInsertPoint(Retry);
    Value *Old = B.CreateLoad(ValueTy, Seen);
    Value *New =
        buildAtomicRMWValue(I.getOperation(), B, Old, I.getValOperand());
    B.CreateCondBr(tryReplace(Seen, New, I.getOrdering()), After, Retry);
    return Old;
  }

private:
  Value *temporary(Value *Contents = nullptr) {
    Value *Slot = createVariable(B, ValueTy);
    if (Contents)
      B.CreateStore(Contents, Slot);
    return Slot;
  }

  Value *tryReplace(Value *Expected, Value *New, AtomicOrdering Order) {
    return call("compare_exchange", B.getInt1Ty(), {Expected, temporary(New)},
                {Order, AtomicCmpXchgInst::getStrongestFailureOrdering(Order)});
  }

  Value *call(StringRef Operation, Type *ResultTy, ArrayRef<Value *> Buffers,
              ArrayRef<AtomicOrdering> Orders) {
    Module &M = *B.GetInsertBlock()->getModule();
    SmallVector<Value *> Arguments = {
        B.getInt64(M.getDataLayout().getTypeStoreSize(ValueTy)),
        B.CreateAddrSpaceCast(Pointer, B.getPtrTy())};
    append_range(Arguments, Buffers);
    for (AtomicOrdering Order : Orders)
      Arguments.push_back(B.getInt32(static_cast<uint32_t>(toCABI(Order))));
    return callRuntime(B, ResultTy, "__atomic_" + Operation, Arguments);
  }

  IRBuilder<> B;
  Value *Pointer;
  Type *ValueTy;
};

/// Returns whether \p I was wide, and has been replaced.
bool replaceIfWide(Instruction &I) {
  const DataLayout &Layout = I.getModule()->getDataLayout();
  auto IsWide = [&](Type *ValueTy, Align Alignment) {
    return Layout.getTypeStoreSize(ValueTy) >
           std::min<uint64_t>(Alignment.value(), 8);
  };
  if (auto *Load = dyn_cast<LoadInst>(&I);
      Load && IsWide(I.getType(), Load->getAlign())) {
    WideAtomicTy Wide(I, Load->getPointerOperand(), I.getType());
    I.replaceAllUsesWith(Wide.load(Load->getOrdering()));
  } else if (auto *Store = dyn_cast<StoreInst>(&I);
             Store && IsWide(Store->getAccessType(), Store->getAlign())) {
    WideAtomicTy(I, Store->getPointerOperand(), Store->getAccessType())
        .store(Store->getValueOperand(), Store->getOrdering());
  } else if (auto *Update = dyn_cast<AtomicRMWInst>(&I);
             Update && IsWide(I.getType(), Update->getAlign())) {
    WideAtomicTy Wide(I, Update->getPointerOperand(), I.getType());
    I.replaceAllUsesWith(Wide.update(*Update));
  } else if (auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I);
             Swap && IsWide(Swap->getAccessType(), Swap->getAlign())) {
    WideAtomicTy Wide(I, Swap->getPointerOperand(), Swap->getAccessType());
    I.replaceAllUsesWith(Wide.compareExchange(*Swap));
  } else {
    return false;
  }
  I.eraseFromParent();
  return true;
}

} // namespace

bool backhaul::plugin::callWideAtomics(Module &M) {
  if (!isForOpenMPOnNVPTX(M))
    return false;
  bool Changed = rewriteAtomics(M, replaceIfWide);

  // The runtime cannot use libatomic's names, because they are builtins in C++.
  for (StringRef Name : {"atomic_load", "atomic_store", "atomic_exchange",
                         "atomic_compare_exchange", "atomic_is_lock_free"})
    if (Function *F = M.getFunction(("__" + Name).str());
        F && F->isDeclaration()) {
      F->setName("__backhaul_" + Name);
      Changed = true;
    }
  return Changed;
}
