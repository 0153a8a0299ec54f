//===- Binding.cpp - Remove what a kernel does not need -------------------===//

#include "compiler/passes/runtime/Effects.h"
#include "compiler/passes/runtime/RuntimePasses.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace backhaul::plugin {

static SmallVector<CallBase *> findCallsOfCopies(Function &F, StringRef Name) {
  SmallVector<CallBase *> Calls = findAll<CallBase>(F);
  erase_if(Calls, [&](CallBase *Call) {
    return !isCopyOf(Call->getCalledFunction(), Name);
  });
  return Calls;
}

static void eraseCallsOfCopies(Function &F, StringRef Name) {
  for (CallBase *Call : findCallsOfCopies(F, Name))
    Call->eraseFromParent();
}

/// A region whose address is no longer taken is known not to fork, so it is an
/// ordinary function.
static void releaseRegions(Module &M) {
  for (Function &F : M)
    if (F.hasFnAttribute(RegionAttribute) && !F.hasAddressTaken()) {
      F.removeFnAttr(RegionAttribute);
      F.removeFnAttr(Attribute::NoInline);
    }
}

/// Gives \p Kernel its own copy of the workers' loop, which calls the kernel's
/// regions directly. Through an indirect call, the kernel would need the
/// registers and the stack of every region in its image.
static void serveDirectly(Function &Kernel, CallBase &Serve,
                          const EffectsTy &Effects) {
  SetVector<Function *> Reached;
  Reached.insert(&Kernel);
  for (size_t Index = 0; Index < Reached.size(); ++Index)
    for (CallBase *Call : findAll<CallBase>(*Reached[Index]))
      if (Function *Callee = Call->getCalledFunction();
          Callee && (Effects.has(*Callee, Forks) ||
                     Callee->hasFnAttribute(RegionAttribute)))
        Reached.insert(Callee);

  ValueToValueMapTy Unused;
  Function *Loop = CloneFunction(Serve.getCalledFunction(), Unused);
  Serve.setCalledFunction(Loop);
  for (CallBase *Call : findAll<CallBase>(*Loop)) {
    if (!Call->isIndirectCall())
      continue;
    for (Function *Region : Reached)
      if (Region->hasFnAttribute(RegionAttribute))
        promoteCallWithIfThenElse(*Call, Region);
    changeToUnreachable(Call);
    return;
  }
}

/// In a function that creates a thread's state, uses that state directly, and
/// does not publish it unless a callee needs it.
static bool bindThreadState(Function &F, GlobalVariable &Address,
                            const EffectsTy &Effects) {
  auto Accesses = [&](Instruction *I) {
    return getLoadStorePointerOperand(I)->stripPointerCasts() == &Address;
  };
  SmallVector<StoreInst *> Stores = findAll<StoreInst>(F);
  auto *Publish = find_if(Stores, Accesses);
  if (Publish == Stores.end())
    return false;
  for (LoadInst *Load : findAll<LoadInst>(F))
    if (Accesses(Load)) {
      Load->replaceAllUsesWith((*Publish)->getValueOperand());
      Load->eraseFromParent();
    }
  if (Effects.hasInCallee(F, ReadsThreadState) ||
      !findCallsOfCopies(F, ServeName).empty())
    return false;
  (*Publish)->eraseFromParent();
  return true;
}

/// Turns a thread's state into values, once nothing outside \p F can reach it.
/// The second round gets the tasks that the state pointed to.
static void foldThreadState(Function &F, ModuleAnalysisManager &Analyses) {
  FunctionPassManager Passes;
  for (int Round = 0; Round < 2; ++Round) {
    Passes.addPass(SROAPass(SROAOptions::ModifyCFG));
    Passes.addPass(InstSimplifyPass());
    Passes.addPass(SimplifyCFGPass());
  }
  runPasses(Passes, F, Analyses);
}

void makeWorkersDirect(Module &M) {
  EffectsTy Effects(M);
  for (Function *F : to_vector(make_pointer_range(M)))
    if (!Effects.has(*F, CallsUnknown))
      for (CallBase *Serve : findCallsOfCopies(*F, ServeName))
        serveDirectly(*F, *Serve, Effects);
}

bool bindKernels(Module &M, ModuleAnalysisManager &Analyses) {
  if (!usesRuntime(M))
    return false;
  releaseRegions(M);
  EffectsTy Effects(M);
  GlobalVariable *Address = M.getNamedGlobal(ThreadStateName);
  for (Function *F : to_vector(make_pointer_range(M))) {
    if (!Effects.has(*F, UsesTeamCounters))
      eraseCallsOfCopies(*F, ResetName);
    if (F->hasFnAttribute(GenericAttribute) && !Effects.has(*F, Forks)) {
      eraseCallsOfCopies(*F, ServeName);
      eraseCallsOfCopies(*F, DismissName);
    }
    if (Address && Effects.has(*F, ReadsThreadState) &&
        bindThreadState(*F, *Address, Effects))
      foldThreadState(*F, Analyses);
  }
  return true;
}

} // namespace backhaul::plugin
