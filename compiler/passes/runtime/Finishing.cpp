//===- Finishing.cpp - The last steps on a module's code ------------------===//

#include "compiler/passes/runtime/ClangCalls.h"
#include "compiler/passes/runtime/Effects.h"
#include "compiler/passes/runtime/RuntimePasses.h"

#include "llvm/Transforms/IPO/AlwaysInliner.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"

using namespace llvm;

namespace backhaul::plugin {

/// A module for LTO refers to this undefined symbol until the link has finished
/// it. So a link without the plugin fails, and does not give a wrong program.
static constexpr char LinkReminderName[] = "__backhaul_link_reminder";
static constexpr char MissingLinkName[] =
    "link_this_program_with_the_backhaul_wrappers";

/// Clang sets the flag "ThinLTO" to zero in a module for full LTO.
bool awaitsLTO(const Module &M) {
  return getFlag(M, "ThinLTO", 1) == 0 && !isLinked(M);
}

static void linkAndInline(Module &M, ModuleAnalysisManager &Analyses) {
  linkLibrary(M, "device-runtime");
  Analyses.invalidate(M, PreservedAnalyses::none());
  AlwaysInlinerPass().run(M, Analyses);
}

bool linkRuntime(Module &M, ModuleAnalysisManager &Analyses) {
  if (!usesRuntime(M))
    return false;
  // Without LTO, another object's copy of an inline function could replace this
  // one, and need state that the kernels here have been stripped of.
  if (!awaitsLTO(M))
    for (Function &F : M)
      if (F.hasLinkOnceODRLinkage() && !F.hasAddressTaken() && !isKernel(F)) {
        F.setLinkage(GlobalValue::InternalLinkage);
        F.setComdat(nullptr);
      }
  linkAndInline(M, Analyses);
  return true;
}

/// A pointer that the host stored may be the host's address of an `indirect`
/// function.
static void translateFunctionPointers(Module &M) {
  for (Function &F : M)
    for (CallBase *Call : findAll<CallBase>(F))
      if (Call->isIndirectCall() && !isCopyOf(&F, ServeName)) {
        IRBuilder<> B(Call);
        Call->setCalledOperand(callRuntime(B, B.getPtrTy(),
                                           "__llvm_omp_indirect_call_lookup",
                                           Call->getCalledOperand()));
      }
}

static void completeDescriptors(Module &M) {
  EffectsTy Effects(M);
  for (Function &F : M) {
    if (!isKernel(F))
      continue;
    KernelDescriptorTy Descriptor = getDescriptor(F);
    if (Effects.has(F, UsesHeap))
      Descriptor.Flags |= KernelDescriptorTy::MayUseHeap;
    if (!Effects.has(F, ObservesGeometry))
      Descriptor.Flags |= KernelDescriptorTy::HidesGeometry;
    setDescriptor(F, Descriptor);
  }
  for (CallBase *Observer : callsOf(M, ObserverName))
    Observer->eraseFromParent();
}

/// Tells the link to assemble the program quickly. The link's own -O option
/// does not say how the code was compiled.
static void markIfUnoptimized(Module &M) {
  auto Kernels = make_filter_range(M, isKernel);
  if (isLinked(M) && !Kernels.empty() &&
      all_of(Kernels, std::mem_fn(&Function::hasOptNone)))
    M.appendModuleInlineAsm(UnoptimizedMark);
}

bool finishModule(Module &M, ModuleAnalysisManager &Analyses) {
  if (!usesRuntime(M))
    return false;
  if (awaitsLTO(M)) {
    createHostConstant(
        M, LinkReminderName,
        M.getOrInsertGlobal(MissingLinkName, Type::getInt8Ty(M.getContext())));
    return true;
  }
  if (GlobalVariable *Reminder = M.getNamedGlobal(LinkReminderName))
    Reminder->setInitializer(Constant::getNullValue(Reminder->getValueType()));
  // The back end accepts constructors only in a module with this flag.
  if (M.getNamedGlobal("llvm.global_ctors") ||
      M.getNamedGlobal("llvm.global_dtors"))
    M.addModuleFlag(Module::Max, "openmp", getFlag(M, "openmp-device", 0));
  if (M.getModuleFlag(FinishedFlag))
    return true;
  bindKernels(M, Analyses);
  M.addModuleFlag(Module::Max, FinishedFlag, 1);
  moveSharedVariables(M);
  translateFunctionPointers(M);
  linkAndInline(M, Analyses);
  addStatelessKernels(M, Analyses);
  completeDescriptors(M);
  makeWorkersDirect(M);
  markIfUnoptimized(M);
  Analyses.invalidate(M, PreservedAnalyses::none());
  GlobalDCEPass().run(M, Analyses);
  return true;
}

} // namespace backhaul::plugin
