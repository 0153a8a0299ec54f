//===- Survey.cpp - Looking through a kernel's code -----------------------===//

#include "compiler/passes/kernels/Survey.h"

#include "compiler/passes/runtime/Effects.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/LICM.h"
#include "llvm/Transforms/Scalar/LoopPassManager.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace backhaul::plugin {

/// inlineCalls() makes no function larger than this many instructions.
static constexpr size_t MaxInlinedSize = 20000;

bool isPureCall(const CallBase &Call) {
  // Libdevice's functions have no attributes before they are optimised.
  if (getCalleeName(&Call).starts_with("__nv"))
    return none_of(Call.args(),
                   [](Value *Argument) {
                     return Argument->getType()->isPointerTy();
                   }) ||
           getCalleeName(&Call) == "__nvvm_reflect";
  return Call.doesNotAccessMemory() && !Call.isConvergent();
}

SmallVector<Function *> findReachable(Function &Root, bool EntersRegions) {
  SetVector<Function *, SmallVector<Function *>> Reached;
  Reached.insert(&Root);
  for (size_t Index = 0; Index < Reached.size(); ++Index)
    for (CallBase *Call : findAll<CallBase>(*Reached[Index])) {
      std::optional<ParallelTy> Region = ParallelTy::match(Call);
      Function *Callee = Region && EntersRegions ? &Region->getOutlined()
                                                 : Call->getCalledFunction();
      if (Callee && !Callee->isDeclaration() && !isPureCall(*Call))
        Reached.insert(Callee);
    }
  return Reached.takeVector();
}

static bool worksInAnyTeam(StringRef Name) {
  static constexpr StringLiteral Calls[] = {"__kmpc_target_",
                                            "__kmpc_global_thread_num",
                                            "__kmpc_get_hardware_num_threads",
                                            "__kmpc_distribute_static_",
                                            "__kmpc_for_static_",
                                            "__kmpc_parallel_",
                                            "__kmpc_nvptx_",
                                            "__kmpc_reduction_",
                                            "__kmpc_barrier",
                                            "__kmpc_flush",
                                            "__kmpc_single",
                                            "__kmpc_end_single",
                                            "__kmpc_master",
                                            "__kmpc_end_master",
                                            "__kmpc_critical",
                                            "__kmpc_end_critical",
                                            "__kmpc_dispatch_deinit"};
  return startsWithAny(Name, Calls);
}

static ObstacleTy describeCall(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Callee               ? "it calls " + demangle(Callee->getName())
         : Call.isInlineAsm() ? "it has inline assembly"
                              : "it calls a function through a pointer";
}

/// Whether \p I uses a variable of which there is one in each block. Clang's
/// callbacks for reductions have one too, but no direct call reaches them.
static bool usesSharedMemory(const Instruction &I) {
  return any_of(I.operand_values(), [](const Value *Operand) {
    auto *Variable = dyn_cast<GlobalVariable>(getUnderlyingObject(Operand));
    return Variable && Variable->getAddressSpace() == SharedAddressSpace &&
           !Variable->getName().starts_with("__backhaul_");
  });
}

ObstacleTy checkIndifferent(Function &Root) {
  for (Function *F : findReachable(Root)) {
    if (any_of(instructions(*F), usesSharedMemory))
      return "it has a variable in a team's memory";
    if (F != &Root && any_of(StaticLoopTy::findAll(*F),
                             std::mem_fn(&StaticLoopTy::isDistribute)))
      return demangle(F->getName()) + " has a distribute loop too";
    for (CallBase *Call : findAll<CallBase>(*F)) {
      Function *Callee = Call->getCalledFunction();
      if (getCalleeName(Call) == ObserverName)
        return describeCall(*cast<CallBase>(Call->getNextNode()));
      // More teams at once would need more of the driver's small heap.
      if (getCalleeName(Call) == "malloc")
        return describeCall(*Call);
      // Inline assembly that does more than compute has an observer beside it.
      if (Call->isInlineAsm())
        continue;
      if (!Callee ||
          (Callee->isDeclaration() ? !isSystemFunction(*Callee) &&
                                         !worksInAnyTeam(Callee->getName())
                                   : Callee->isInterposable()))
        return describeCall(*Call);
    }
  }
  return {};
}

static bool isToBeInlined(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  return Callee && !Callee->isDeclaration() && !isPureCall(Call);
}

/// Returns the size of \p F with all calls inlined. Recursion exceeds the
/// limit.
static size_t measureInlined(Function &F, DenseMap<Function *, size_t> &Sizes) {
  if (auto [Entry, IsNew] = Sizes.try_emplace(&F, MaxInlinedSize); !IsNew)
    return Entry->second;
  size_t Size = F.getInstructionCount();
  for (CallBase *Call : findAll<CallBase>(F))
    if (isToBeInlined(*Call))
      Size += measureInlined(*Call->getCalledFunction(), Sizes);
  return Sizes[&F] = std::min(Size, MaxInlinedSize);
}

ObstacleTy inlineCalls(Function &F) {
  SmallVector<Function *> Reached = findReachable(F, /*EntersRegions=*/false);
  for (Function *Callee : drop_begin(Reached))
    if (Callee->hasFnAttribute(Attribute::NoInline) ||
        Callee->isInterposable() || !isInlineViable(*Callee).isSuccess())
      return "it calls " + demangle(Callee->getName()) +
             ", which cannot be inlined";
  if (DenseMap<Function *, size_t> Sizes;
      measureInlined(F, Sizes) == MaxInlinedSize)
    return "it is too large, or recursive";
  for (SmallVector<CallBase *> Calls = findAll<CallBase>(F); !Calls.empty();)
    if (CallBase *Call = Calls.pop_back_val(); isToBeInlined(*Call)) {
      InlineFunctionInfo Info;
      InlineFunction(*Call, Info, /*MergeAttributes=*/true);
      append_range(Calls, Info.InlinedCallSites);
    }
  return {};
}

void simplify(Function &F, ModuleAnalysisManager &Analyses) {
  FunctionPassManager Passes;
  Passes.addPass(SROAPass(SROAOptions::PreserveCFG));
  Passes.addPass(InstSimplifyPass());
  Passes.addPass(EarlyCSEPass());
  Passes.addPass(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()),
                                                 /*UseMemorySSA=*/true));
  runPasses(Passes, F, Analyses);
}

SmallVector<CallBase *> findCalls(Function &F, StringRef Name) {
  SmallVector<CallBase *> Calls = findAll<CallBase>(F);
  erase_if(Calls, [&](CallBase *Call) { return getCalleeName(Call) != Name; });
  return Calls;
}

void addKernelFlags(Function &Kernel, uint32_t Flags) {
  KernelDescriptorTy Descriptor = getDescriptor(Kernel);
  Descriptor.Flags |= Flags;
  setDescriptor(Kernel, Descriptor);
}

} // namespace backhaul::plugin
