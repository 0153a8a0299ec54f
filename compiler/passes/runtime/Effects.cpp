//===- Effects.cpp - What a function may do, with its callees -------------===//

#include "compiler/passes/runtime/Effects.h"
#include "abi/DeviceHeap.h"

using namespace llvm;

namespace backhaul::plugin {

bool isSystemFunction(const Function &F) {
  StringRef Name = F.getName();
  return F.isIntrinsic() || Name.ltrim('_').starts_with("backhaul") ||
         Name.starts_with("__nv") ||
         is_contained({"vprintf", "malloc", "free", "__assertfail"}, Name);
}

SetVector<Function *> findCallees(ArrayRef<Function *> Roots) {
  SetVector<Function *> Reached(Roots.begin(), Roots.end());
  for (size_t Index = 0; Index < Reached.size(); ++Index)
    for (CallBase *Call : findAll<CallBase>(*Reached[Index]))
      if (Function *Callee = Call->getCalledFunction())
        Reached.insert(Callee);
  return Reached;
}

static uint8_t getOwnEffects(const Instruction &I, uint8_t OfUnknown) {
  if (I.isAtomic())
    return Synchronizes;
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return 0;
  if (Call->isInlineAsm())
    return Call->mayWriteToMemory() ? Synchronizes : 0;
  if (!Call->getCalledFunction())
    return OfUnknown;
  StringRef Name = getCalleeName(Call);
  return Name.starts_with("llvm.nvvm.bar") ||
                 Name.starts_with("llvm.nvvm.membar")
             ? Synchronizes
             : 0;
}

EffectsTy::EffectsTy(Module &M, uint8_t OfUnknown) {
  for (const Function &F : M) {
    if (F.getName() == ObserverName)
      add(F, ObservesGeometry);
    else if (F.isDeclaration() ? !isSystemFunction(F) : F.isInterposable())
      add(F, OfUnknown);
    for (const Instruction &I : instructions(F))
      add(F, getOwnEffects(I, OfUnknown));
  }
  addForUsers(M.getNamedGlobal(ThreadStateName), ReadsThreadState);
  addForUsers(M.getNamedGlobal(TeamCountersName), UsesTeamCounters);
  addForUsers(M.getNamedGlobal(ForkName), Forks);
  addForUsers(M.getNamedGlobal(HeapLinkName), UsesHeap);
}

void EffectsTy::add(const Function &F, uint8_t New) {
  if (!New)
    return;
  for (SmallVector<const Function *> Work = {&F}; !Work.empty();) {
    const Function *Next = Work.pop_back_val();
    uint8_t &Old = Effects[Next];
    if (!(New & ~Old) || isCopyOf(Next, ServeName) ||
        isCopyOf(Next, DismissName) || isCopyOf(Next, ResetName))
      continue;
    Old |= New;
    for (const Use &U : Next->uses())
      if (auto *Call = dyn_cast<CallBase>(U.getUser());
          Call && Call->isCallee(&U))
        Work.push_back(Call->getFunction());
  }
}

void EffectsTy::addForUsers(const Value *Global, EffectTy Effect) {
  if (!Global)
    return;
  for (const User *Use : Global->users())
    if (auto *I = dyn_cast<Instruction>(Use))
      add(*I->getFunction(), Effect);
    else if (isa<ConstantExpr>(Use))
      addForUsers(Use, Effect);
}

bool EffectsTy::hasInCallee(const Function &F, EffectTy Effect) const {
  return has(F, CallsUnknown) ||
         any_of(instructions(F), [&](const Instruction &I) {
           auto *Call = dyn_cast<CallBase>(&I);
           return Call && Effects.lookup(Call->getCalledFunction()) & Effect;
         });
}

} // namespace backhaul::plugin
