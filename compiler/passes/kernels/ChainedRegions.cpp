//===- ChainedRegions.cpp - Host code that need not wait for a kernel -----===//
//
// The pass sorts a function's instructions into three kinds:
//
// - A link launches a target region, itself or in a function of this module.
// - A neutral instruction computes, or is an ordinary load or store.
// - An observer is anything else, and so might tell whether a kernel has ended.
//
// A gap is all that can run from some point up to the next link, observer or
// return. If the gap after a link can end in another link, the first is allowed
// to return early, and each other end of the gap gets a wait:
//
//   Source                      Result
//   #pragma omp target ...      __backhaul_launch_chained(...)
//   if (Step % 100 == 0)        if (Step % 100 == 0)
//     puts("...");                __backhaul_end_chain(), puts("...");
//   #pragma omp target ...      __tgt_target_kernel(...)
//
// A function's callers may be unknown, so it never returns with a chain open. A
// link calls a copy of the function instead, which is named F.chained and may
// both begin and end in the middle of a chain.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/kernels/Chains.h"
#include "compiler/passes/kernels/Options.h"
#include "compiler/passes/runtime/Building.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace backhaul::plugin {

static constexpr char PlainLaunchName[] = "__tgt_target_kernel";

/// The operands of a call of PlainLaunchName.
namespace launch_operand {
enum : uint8_t { Location, Device, Teams, Threads, Key, Request, Count };
} // namespace launch_operand

static bool isPlainLaunch(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledOperand()->getName() == PlainLaunchName &&
         Call->arg_size() == launch_operand::Count;
}

/// Whether the body that the module has for \p F may stand in for it.
static bool hasKnownBody(const Function &F) {
  return !F.isDeclaration() && !F.isInterposable() && !F.hasOptNone();
}

namespace {

/// Answers questions about the module as it was before any change.
class GapFinderTy {
public:
  /// The links, observers and returns in which a gap can end.
  using EndsTy = SmallVector<Instruction *>;

  explicit GapFinderTy(ArrayRef<CallBase *> Launches);

  /// The functions that launch a region, themselves or through their callees.
  ArrayRef<Function *> getLaunchers() const { return Launchers.getArrayRef(); }

  bool isLink(Instruction &I);
  SmallVector<CallBase *> findLinks(Function &F);
  EndsTy findEndsAtEntry(Function &F) { return findEnds({&F.front().front()}); }
  EndsTy findEndsAfter(CallBase &Link);

private:
  bool isNeutral(const Instruction &I);
  bool isNeutralCall(const CallBase &Call);
  bool isChainable(Function &F);
  EndsTy findEnds(SmallVector<Instruction *> Starts);

  SetVector<Function *> Launchers;
  // While a function is being examined, its entry is false. Recursion thus
  // counts as an observer.
  DenseMap<const Function *, bool> IsNeutral;
  DenseMap<const Function *, bool> IsChainable;
};

/// Plans all calls first, so that copies are made of functions without them.
class ChainerTy {
public:
  ChainerTy(Module &M, ArrayRef<CallBase *> Launches) : M(M), Gaps(Launches) {}

  bool run();

private:
  void plan(Function &F, bool IsCopy);
  void planWaits(Function &F, ArrayRef<Instruction *> Observers,
                 ArrayRef<CallBase *> Links);
  Function &getCopy(Function &F);
  void launchChained(CallBase &Launch);

  Module &M;
  GapFinderTy Gaps;
  DenseMap<Function *, Function *> Copies;

  SmallVector<CallBase *> EarlyLaunches;
  SmallVector<std::pair<CallBase *, Function *>> NewCallees;
  /// A wait goes ahead of each of these.
  SetVector<Instruction *> Waits;
};

} // namespace

GapFinderTy::GapFinderTy(ArrayRef<CallBase *> Launches) {
  for (CallBase *Launch : Launches)
    Launchers.insert(Launch->getFunction());
  // The list grows while it is being read.
  for (size_t Next = 0; Next < Launchers.size(); ++Next)
    for (User *U : Launchers[Next]->users())
      if (auto *Call = dyn_cast<CallBase>(U))
        Launchers.insert(Call->getFunction());
}

bool GapFinderTy::isNeutralCall(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee || Call.isMustTailCall())
    return false;
  if (const auto *Intrinsic = dyn_cast<IntrinsicInst>(&Call);
      Intrinsic &&
      (Intrinsic->isAssumeLikeIntrinsic() || isa<MemIntrinsic>(Call)))
    return true;
  // Clang calls this at the start of a function whose region has a parallel
  // version for the host.
  if (Callee->getName() == "__kmpc_global_thread_num")
    return true;
  if (Call.doesNotAccessMemory() && Call.doesNotThrow() && Call.willReturn())
    return true;
  if (!hasKnownBody(*Callee))
    return false;
  if (auto [Entry, IsNew] = IsNeutral.try_emplace(Callee, false); !IsNew)
    return Entry->second;
  bool Result = all_of(instructions(*Callee), [this](const Instruction &I) {
    return isa<ReturnInst>(I) || isNeutral(I);
  });
  return IsNeutral[Callee] = Result;
}

bool GapFinderTy::isNeutral(const Instruction &I) {
  // Even a relaxed atomic or a volatile access counts, since programs use them
  // to tell another thread that a region is done.
  if (I.isAtomic() || I.isVolatile() || isa<ReturnInst, ResumeInst>(I))
    return false;
  const auto *Call = dyn_cast<CallBase>(&I);
  return !Call || isNeutralCall(*Call);
}

/// Whether a chain could run into \p F or out of it, and \p F can be copied.
bool GapFinderTy::isChainable(Function &F) {
  if (!Launchers.contains(&F) || !hasKnownBody(F))
    return false;
  if (auto [Entry, IsNew] = IsChainable.try_emplace(&F, false); !IsNew)
    return Entry->second;
  auto IsLink = [this](Instruction *I) { return isLink(*I); };
  auto CanReturn = [this](CallBase *Link) {
    return any_of(findEndsAfter(*Link), IsaPred<ReturnInst>);
  };
  bool Result =
      isInlineViable(F).isSuccess() &&
      (any_of(findEndsAtEntry(F), IsLink) || any_of(findLinks(F), CanReturn));
  return IsChainable[&F] = Result;
}

bool GapFinderTy::isLink(Instruction &I) {
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || Call->isMustTailCall() || isNeutral(I))
    return false;
  Function *Callee = Call->getCalledFunction();
  return isPlainLaunch(I) || (Callee && isChainable(*Callee));
}

SmallVector<CallBase *> GapFinderTy::findLinks(Function &F) {
  SmallVector<CallBase *> Links;
  for (Instruction &I : instructions(F))
    if (isLink(I))
      Links.push_back(cast<CallBase>(&I));
  return Links;
}

GapFinderTy::EndsTy GapFinderTy::findEnds(SmallVector<Instruction *> Starts) {
  EndsTy Ends;
  SmallPtrSet<BasicBlock *, 16> Entered;
  while (!Starts.empty()) {
    Instruction *I = Starts.pop_back_val();
    while (!I->isTerminator() && isNeutral(*I))
      I = I->getNextNode();
    if (!isNeutral(*I)) {
      Ends.push_back(I);
      continue;
    }
    for (BasicBlock *Next : successors(I))
      if (Entered.insert(Next).second)
        Starts.push_back(&Next->front());
  }
  return Ends;
}

GapFinderTy::EndsTy GapFinderTy::findEndsAfter(CallBase &Link) {
  // Only an observer can throw, so no chain is open on the way to a handler.
  if (auto *Invoke = dyn_cast<InvokeInst>(&Link))
    return findEnds({&Invoke->getNormalDest()->front()});
  return findEnds({Link.getNextNode()});
}

Function &ChainerTy::getCopy(Function &F) {
  if (Function *Known = Copies.lookup(&F))
    return *Known;
  ValueToValueMapTy Values;
  Function *Copy = Copies[&F] = CloneFunction(&F, Values);
  Copy->setName(F.getName() + ".chained");
  Copy->setLinkage(GlobalValue::InternalLinkage);
  Copy->setComdat(nullptr);
  plan(*Copy, /*IsCopy=*/true);
  return *Copy;
}

void ChainerTy::plan(Function &F, bool IsCopy) {
  auto Continues = [&](Instruction *End) {
    return isa<ReturnInst>(End) ? IsCopy : Gaps.isLink(*End);
  };
  // The ends of all gaps in which a chain may be open.
  SetVector<Instruction *> OpenEnds;
  auto Open = [&](const GapFinderTy::EndsTy &Ends) {
    OpenEnds.insert(Ends.begin(), Ends.end());
  };
  if (IsCopy)
    Open(Gaps.findEndsAtEntry(F));

  SmallVector<CallBase *> Links = Gaps.findLinks(F);
  SmallPtrSet<CallBase *, 16> Early;
  for (CallBase *Link : Links)
    if (auto Ends = Gaps.findEndsAfter(*Link); any_of(Ends, Continues)) {
      Early.insert(Link);
      Open(Ends);
    }

  for (CallBase *Link : Links) {
    if (isPlainLaunch(*Link)) {
      if (Early.contains(Link))
        EarlyLaunches.push_back(Link);
    } else if (Early.contains(Link) || OpenEnds.contains(Link)) {
      // The copy may return early even if it is called only to end a chain.
      Open(Gaps.findEndsAfter(*Link));
      NewCallees.emplace_back(Link, &getCopy(*Link->getCalledFunction()));
    }
  }
  OpenEnds.remove_if(Continues);
  planWaits(F, OpenEnds.getArrayRef(), Links);
}

/// Moves each wait out of the loops that have no link, since only their first
/// iteration could find a chain open.
void ChainerTy::planWaits(Function &F, ArrayRef<Instruction *> Observers,
                          ArrayRef<CallBase *> Links) {
  if (Observers.empty())
    return;
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  auto HasLink = [&](Loop *L) {
    return any_of(Links, [L](CallBase *Link) { return L->contains(Link); });
  };
  for (Instruction *Place : Observers) {
    Loop *Outermost = nullptr;
    for (Loop *L = Loops.getLoopFor(Place->getParent()); L && !HasLink(L);
         L = L->getParentLoop())
      Outermost = L;
    BasicBlock *Before = Outermost ? Outermost->getLoopPreheader() : nullptr;
    if (Outermost && !Before)
      Before =
          InsertPreheaderForLoop(Outermost, &Dominators, &Loops,
                                 /*MSSAU=*/nullptr, /*PreserveLCSSA=*/false);
    Waits.insert(Before ? Before->getTerminator() : Place);
  }
}

static CallInst *callChainFunction(Instruction &Before, StringRef Name,
                                   Type *Result, ArrayRef<Value *> Arguments) {
  IRBuilder<> B(&Before);
  CallInst *Call = callRuntime(B, Result, Name, Arguments);
  Call->setDoesNotThrow();
  return Call;
}

void ChainerTy::launchChained(CallBase &Launch) {
  using namespace launch_operand;
  Launch.replaceAllUsesWith(callChainFunction(
      Launch, ChainedLaunchName, Launch.getType(),
      {ConstantInt::get(Type::getInt32Ty(M.getContext()), ChainVersion),
       Launch.getArgOperand(Location), Launch.getArgOperand(Device),
       Launch.getArgOperand(Key), Launch.getArgOperand(Request)}));
  Launch.eraseFromParent();
}

bool ChainerTy::run() {
  for (Function *F : Gaps.getLaunchers())
    if (!F->hasOptNone())
      plan(*F, /*IsCopy=*/false);
  for (Instruction *Place : Waits)
    callChainFunction(*Place, EndChainName, Type::getVoidTy(M.getContext()),
                      {});
  for (auto [Call, Copy] : NewCallees)
    Call->setCalledFunction(Copy);
  for (CallBase *Launch : EarlyLaunches)
    launchChained(*Launch);
  return !EarlyLaunches.empty() || !NewCallees.empty();
}

bool chainRegions(Module &M) {
  SmallVector<CallBase *> Launches = callsOf(M, PlainLaunchName);
  return OptimizeKernels && !Launches.empty() && ChainerTy(M, Launches).run();
}

} // namespace backhaul::plugin
