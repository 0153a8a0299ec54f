//===- Adoption.cpp - Prepare clang's code for the device runtime ---------===//

#include "compiler/passes/runtime/Atomics.h"
#include "compiler/passes/runtime/ClangCalls.h"
#include "compiler/passes/runtime/Libc.h"
#include "compiler/passes/runtime/RuntimePasses.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace backhaul::plugin {

/// OpenMPOpt, which runs only on modules with the flag "openmp", assumes LLVM's
/// device runtime and turns generic kernels into SPMD ones (remark OMP120) even
/// if they have nested regions. After a nested region that runtime serializes
/// every later region, so all threads, and not just the main one, then run the
/// whole of each.
static void hideFromOpenMPOpt(Module &M) {
  NamedMDNode &Flags = *M.getModuleFlagsMetadata();
  auto Old = to_vector(Flags.operands());
  Flags.clearOperands();
  for (MDNode *Flag : Old)
    if (cast<MDString>(Flag->getOperand(1))->getString() != "openmp")
      Flags.addOperand(Flag);
}

/// With -g, clang splits each outlined function into two. It also outlines the
/// body of `teams`. Joins those again, so that a kernel is one function, and so
/// is each parallel region.
static void joinOutlinedFunctions(Module &M) {
  // The wrappers serve the workers of LLVM's runtime.
  for (CallBase *Call : callsOf(M, DeviceParallel))
    if (auto *Wrapper = dyn_cast<Function>(Call->getArgOperand(6))) {
      Call->setArgOperand(6, Constant::getNullValue(Wrapper->getType()));
      if (Wrapper->use_empty())
        Wrapper->eraseFromParent();
    }
  for (Function &F : make_early_inc_range(M)) {
    StringRef Name = F.getName().rtrim("0123456789").rtrim('.');
    auto *Call = F.hasOneUse() ? dyn_cast<CallBase>(F.user_back()) : nullptr;
    InlineFunctionInfo Info;
    if (F.hasLocalLinkage() && Call && Call->getCalledFunction() == &F &&
        (Name.ends_with("_omp_outlined") || Name.ends_with("_debug__")) &&
        InlineFunction(*Call, Info, /*MergeAttributes=*/false, nullptr,
                       /*InsertLifetime=*/false)
            .isSuccess())
      F.eraseFromParent();
  }
}

/// Clang asks the runtime for each variable whose address is taken. They start
/// out on the stack here, where most are optimised away.
static void moveVariablesToStack(Module &M) {
  for (CallBase *Free : callsOf(M, "__kmpc_free_shared")) {
    IRBuilder<> B(Free);
    if (!isa<Constant>(Free->getArgOperand(1)))
      callRuntime(B, B.getVoidTy(), "__backhaul_heap_release",
                  {Free->getArgOperand(0), Free->getArgOperand(1)});
    Free->eraseFromParent();
  }
  for (CallBase *Allocate : callsOf(M, "__kmpc_alloc_shared")) {
    IRBuilder<> B(Allocate);
    Value *Size = Allocate->getArgOperand(0);
    Align Alignment =
        std::max(Allocate->getRetAlign().valueOrOne(), Align(StorageAlignment));
    if (auto *Known = dyn_cast<ConstantInt>(Size)) {
      AllocaInst *Variable = createStorage(B, Known->getZExtValue());
      // Clang does not pass a variable's alignment, but its size is normally a
      // multiple of that.
      constexpr uint64_t MaxAlignment = 128;
      Variable->setAlignment(
          std::max(Alignment, commonAlignment(Align(MaxAlignment),
                                              Known->getZExtValue())));
      addTag(*Variable, SharedTag);
      replaceCall(*Allocate, Variable);
    } else {
      replaceCall(*Allocate,
                  callRuntime(B, B.getPtrTy(), "__backhaul_heap_allocate",
                              {Size, B.getInt64(Alignment.value())}));
    }
  }
}

/// Clang puts a variable with `allocate(omp_const_mem_alloc: ...)` into
/// constant memory, where the kernel cannot initialise it.
static void moveConstantVariables(Module &M) {
  constexpr unsigned ConstantAddressSpace = 4;
  for (GlobalVariable &Global : make_early_inc_range(M.globals())) {
    if (Global.getAddressSpace() != ConstantAddressSpace ||
        !Global.hasLocalLinkage() || !isa<UndefValue>(Global.getInitializer()))
      continue;
    convertUsersOfConstantsToInstructions(&Global);
    SmallDenseMap<Function *, AllocaInst *> Variables;
    for (User *Use : make_early_inc_range(Global.users()))
      if (auto *Cast = dyn_cast<AddrSpaceCastInst>(Use)) {
        IRBuilder<> B(Cast);
        AllocaInst *&Variable = Variables[Cast->getFunction()];
        if (!Variable)
          Variable = createVariable(B, Global.getValueType());
        Variable->setAlignment(
            std::max(Variable->getAlign(), Global.getAlign().valueOrOne()));
        Cast->replaceAllUsesWith(Variable);
        Cast->eraseFromParent();
      }
  }
}

/// In the regions of an SPMD kernel, clang keeps every variable on the stack.
/// Tags those that the program visibly hands to other threads.
static void tagPublishedVariables(Module &M) {
  auto Tag = [](Value *Address) {
    if (auto *Variable = dyn_cast<AllocaInst>(getUnderlyingObject(Address)))
      addTag(*Variable, SharedTag);
  };
  for (CallBase *Call : callsOf(M, DeviceParallel))
    for (StoreInst *Store : findAll<StoreInst>(ParallelTy{Call}.getOutlined()))
      if (Store->getValueOperand()->getType()->isPointerTy() &&
          !isa<AllocaInst>(getUnderlyingObject(Store->getPointerOperand())))
        Tag(Store->getValueOperand());
  for (CallBase *Copy : callsOf(M, "__kmpc_copyprivate")) {
    Value *List = Copy->getArgOperand(3);
    Tag(List);
    for (StoreInst *Store : findAll<StoreInst>(*Copy->getFunction()))
      if (getUnderlyingObject(Store->getPointerOperand()) == List)
        Tag(Store->getValueOperand());
  }
}

static bool revealsGeometry(const CallBase &Call) {
  static constexpr StringLiteral Routines[] = {"omp_get_team",
                                               "omp_get_num_teams",
                                               "omp_get_thread_",
                                               "omp_get_num_threads",
                                               "omp_get_max_threads",
                                               "omp_get_num_procs",
                                               "omp_get_ancestor_thread_num",
                                               "omp_in_parallel",
                                               "omp_set_num_threads",
                                               "omp_set_max_active_levels",
                                               "omp_get_active_level",
                                               "ompc_",
                                               "ompx_",
                                               "llvm_omp_",
                                               "__kmpc_masked",
                                               "llvm.nvvm.read.ptx.sreg.",
                                               "llvm.nvvm.bar",
                                               "llvm.nvvm.shfl",
                                               "llvm.nvvm.vote",
                                               "llvm.nvvm.match",
                                               "llvm.nvvm.redux",
                                               "llvm.nvvm.activemask"};
  // Libdevice has assembly too, which only computes.
  if (auto *Assembly = dyn_cast<InlineAsm>(Call.getCalledOperand()))
    return Assembly->hasSideEffects() ||
           StringRef(Assembly->getAsmString()).contains('%');
  return startsWithAny(getCalleeName(&Call), Routines);
}

static void markObservers(Function &F) {
  for (CallBase *Call : findAll<CallBase>(F)) {
    if (!revealsGeometry(*Call))
      continue;
    IRBuilder<> B(Call);
    callObserver(B);
  }
}

bool adoptModule(Module &M) {
  if (usesRuntime(M)) {
    hideFromOpenMPOpt(M);
    return true;
  }
  if (!isForOpenMPOnNVPTX(M) ||
      M.getNamedGlobal("__omp_rtl_device_environment"))
    return false;
  M.addModuleFlag(Module::Max, RuntimeFlag, 1);
  hideFromOpenMPOpt(M);
  joinOutlinedFunctions(M);
  moveVariablesToStack(M);
  moveConstantVariables(M);
  tagPublishedVariables(M);
  for (Function &F : M)
    markObservers(F);
  linkLibc(M, [&] { linkLibrary(M, "device-libc"); });
  return true;
}

bool resumeModule(Module &M) {
  if (!usesRuntime(M))
    return false;
  hideFromOpenMPOpt(M);
  M.setModuleFlag(Module::Max, RuntimeFlag,
                  ConstantAsMetadata::get(ConstantInt::get(
                      Type::getInt32Ty(M.getContext()), LinkedModule)));
  return true;
}

} // namespace backhaul::plugin
