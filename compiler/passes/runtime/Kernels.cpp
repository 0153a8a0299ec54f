//===- Kernels.cpp - Lower the start and end of kernels -------------------===//

#include "abi/DeviceRuntime.h"
#include "compiler/passes/runtime/ClangCalls.h"
#include "compiler/passes/runtime/Effects.h"
#include "compiler/passes/runtime/RuntimePasses.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace backhaul::plugin {

/// The JIT runs the pipeline again on a module that has this flag.
static constexpr char LoweredFlag[] = "backhaul-kernels-lowered";

static Value *beginKernel(IRBuilder<> &B, KernelModeTy Mode, Value *Launch) {
  AllocaInst *Thread = createStorage(B, ThreadStorageSize);
  AllocaInst *Task = createStorage(B, TaskStorageSize);
  addTag(*Thread, PrivateTag);
  addTag(*Task, PrivateTag);
  return callRuntime(B, B.getInt1Ty(), "__backhaul_begin_kernel",
                     {Thread, Task, B.getInt32(to_underlying(Mode)), Launch});
}

/// Returns the most threads that the code of \p Kernel in this module asks for.
/// A number that is not a constant counts as \p ForUnknown.
static int64_t findMostThreads(Function &Kernel, int64_t ForUnknown) {
  int64_t Most = 0;
  for (Function *F : findCallees(&Kernel))
    for (CallBase *Call : findAll<CallBase>(*F)) {
      Value *Count = nullptr;
      if (std::optional<ParallelTy> Region = ParallelTy::match(Call))
        Count = Region->getNumThreads();
      else if (getCalleeName(Call) == "omp_set_num_threads")
        Count = Call->getArgOperand(0);
      if (auto *Known = dyn_cast_or_null<ConstantInt>(Count))
        Most = std::max(Most, Known->getSExtValue());
      else if (Count)
        Most = std::max(Most, ForUnknown);
    }
  return std::min(Most, MaxBlockSize);
}

/// Clang limits a kernel to DefaultThreads unless a clause has a constant that
/// it can see. The host would then cut down any other request.
bool widenKernels(Module &M) {
  SmallVector<KernelTy, 4> Kernels = KernelTy::findAll(M);
  for (const KernelTy &Kernel : Kernels) {
    if (Kernel.get(KernelTy::MaxThreads) != DefaultThreads)
      continue;
    Kernel.removeThreadLimit();
    // Idle threads cost little if there is only one team.
    int64_t Most =
        findMostThreads(Kernel.getFunction(),
                        Kernel.get(KernelTy::MaxTeams) == 1 ? MaxBlockSize : 0);
    Kernel.set(KernelTy::MinThreads,
               std::max(Most, Kernel.get(KernelTy::MinThreads)));
  }
  return !Kernels.empty();
}

static void lowerKernel(const KernelTy &Kernel) {
  Function &F = Kernel.getFunction();
  KernelModeTy Mode =
      Kernel.isGeneric() ? KernelModeTy::Generic : KernelModeTy::SPMD;
  if (Kernel.isGeneric())
    F.addFnAttr(GenericAttribute);
  IRBuilder<> B(Kernel.Init);
  // Clang's code goes on where __kmpc_target_init returns -1.
  replaceCall(*Kernel.Init,
              B.CreateSExt(beginKernel(B, Mode, Kernel.Init->getArgOperand(1)),
                           B.getInt32Ty()));
  for (CallBase *Call : findAll<CallBase>(F))
    if (getCalleeName(Call) == "__kmpc_target_deinit") {
      B.SetInsertPoint(Call);
      callRuntime(B, B.getVoidTy(), "__backhaul_end_kernel",
                  B.getInt32(to_underlying(Mode)));
      Call->eraseFromParent();
    }
}

bool lowerKernels(Module &M) {
  if (!usesRuntime(M) || M.getModuleFlag(LoweredFlag))
    return false;
  M.addModuleFlag(Module::Max, LoweredFlag, 1);
  // Bare kernels, constructors and destructors have no call to replace.
  SetVector<Function *> Others;
  for (Function &F : M)
    if (isKernel(F)) {
      setDescriptor(F, getDescriptor(F));
      Others.insert(&F);
    }
  for (StringRef Name : {"llvm.global_ctors", "llvm.global_dtors"})
    if (GlobalVariable *List = M.getNamedGlobal(Name))
      for (Value *Entry : List->getInitializer()->operands())
        if (auto *F = dyn_cast<Function>(cast<User>(Entry)->getOperand(1));
            F && !F->isDeclaration())
          Others.insert(F);
  for (const KernelTy &Kernel : KernelTy::findAll(M)) {
    Others.remove(&Kernel.getFunction());
    lowerKernel(Kernel);
  }
  for (Function *F : Others) {
    IRBuilder<> B(&F->front(), F->front().getFirstNonPHIOrDbgOrAlloca());
    beginKernel(B, KernelModeTy::Bare, Constant::getNullValue(B.getPtrTy()));
  }
  return true;
}

} // namespace backhaul::plugin
