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
static void serveDirectly(Function &Kernel, CallBase &Serve) {
  ValueToValueMapTy Unused;
  Function *Loop = CloneFunction(Serve.getCalledFunction(), Unused);
  Serve.setCalledFunction(Loop);
  for (CallBase *Call : findAll<CallBase>(*Loop)) {
    if (!Call->isIndirectCall())
      continue;
    for (Function *Region : findCallees(&Kernel))
      if (Region->hasFnAttribute(RegionAttribute))
        promoteCallWithIfThenElse(*Call, Region);
    changeToUnreachable(Call);
    return;
  }
}

template <typename T> static SmallVector<T *> findStateAccesses(Function &F) {
  GlobalVariable *Address = F.getParent()->getNamedGlobal(ThreadStateName);
  SmallVector<T *> Accesses = findAll<T>(F);
  erase_if(Accesses, [&](T *Access) {
    return Access->getPointerOperand()->stripPointerCasts() != Address;
  });
  return Accesses;
}

static void useState(Function &F, Value *State) {
  for (LoadInst *Load : findStateAccesses<LoadInst>(F)) {
    Load->replaceAllUsesWith(State);
    Load->eraseFromParent();
  }
}

/// In a function that creates a thread's state, uses that state directly, and
/// does not publish it unless a callee needs it.
static bool bindOwnState(Function &F, const EffectsTy &Effects) {
  SmallVector<StoreInst *> Stores = findStateAccesses<StoreInst>(F);
  if (Stores.size() != 1)
    return false;
  useState(F, Stores.front()->getValueOperand());
  if (Effects.hasInCallee(F, ReadsThreadState))
    return false;
  Stores.front()->eraseFromParent();
  return true;
}

/// A forked region sets all of the state that it reads. So it can have a state
/// of its own, unless a callee needs it. A region that may fork again is left
/// out, because moveSharedVariables() may yet make it read the state.
static bool bindRegionState(Function &F, const EffectsTy &Effects) {
  if (Effects.hasInCallee(F, ReadsThreadState) || Effects.has(F, Forks))
    return false;
  IRBuilder<> B(&F.front().front());
  AllocaInst *State = createStorage(B, ThreadStorageSize);
  addTag(*State, PrivateTag);
  useState(F, State);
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

/// ptxas compiles a function whose address is taken into every kernel that has
/// a call, and makes it save registers. So a region that only direct loops can
/// be asked for is known to them by a number.
static void numberRegions(Module &M, const EffectsTy &Effects) {
  SmallVector<Function *> Roots;
  for (Function &F : M)
    if (isKernel(F) ? Effects.has(F, CallsUnknown) : hasUnknownCallers(F))
      Roots.push_back(&F);
  SetVector<Function *> NeedAddress = findCallees(Roots);
  uint64_t Number = 0;
  for (Function &F : M) {
    if (!F.hasFnAttribute(RegionAttribute) || NeedAddress.contains(&F))
      continue;
    // No function has an odd address.
    Constant *Name = ConstantExpr::getIntToPtr(
        ConstantInt::get(Type::getInt64Ty(M.getContext()), 2 * Number++ + 1),
        F.getType());
    F.replaceUsesWithIf(Name, [](Use &U) {
      auto *Call = dyn_cast<CallBase>(U.getUser());
      return !Call || !Call->isCallee(&U);
    });
  }
}

void makeWorkersDirect(Module &M) {
  EffectsTy Effects(M);
  for (Function *F : to_vector(make_pointer_range(M)))
    if (!Effects.has(*F, CallsUnknown))
      for (CallBase *Serve : findCallsOfCopies(*F, ServeName))
        serveDirectly(*F, *Serve);
  numberRegions(M, Effects);
}

bool bindFunction(Function &F, const EffectsTy &Effects,
                  ModuleAnalysisManager &Analyses) {
  if (!Effects.has(F, UsesTeamCounters))
    eraseCallsOfCopies(F, ResetName);
  if (F.hasFnAttribute(GenericAttribute) && !Effects.has(F, Forks)) {
    eraseCallsOfCopies(F, ServeName);
    eraseCallsOfCopies(F, DismissName);
  }
  if (!Effects.has(F, ReadsThreadState) ||
      !(F.hasFnAttribute(RegionAttribute) ? bindRegionState(F, Effects)
                                          : bindOwnState(F, Effects)))
    return false;
  foldThreadState(F, Analyses);
  return true;
}

bool bindKernels(Module &M, ModuleAnalysisManager &Analyses) {
  if (!usesRuntime(M) || M.getModuleFlag(FinishedFlag))
    return false;
  releaseRegions(M);
  // Regions come first, as a kernel need not publish its state for those that
  // get their own.
  for (bool ForRegions : {true, false}) {
    EffectsTy Effects(M);
    for (Function *F : to_vector(make_pointer_range(M)))
      if (F->hasFnAttribute(RegionAttribute) == ForRegions)
        bindFunction(*F, Effects, Analyses);
  }
  return true;
}

} // namespace backhaul::plugin
