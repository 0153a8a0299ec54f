//===- StatelessKernels.cpp - Kernels that call other objects -------------===//
//
// Without LTO, a kernel that calls a function of another object has to store
// its threads' state, in case that function uses OpenMP. Few do, and the stores
// can take longer than a short kernel's own work.
//
// So such a kernel gets a second version without the state, and a constant
// chooses between the two. That switch is weak and zero. An object defines the
// symbol StateReaderName if one of its functions reads the state and can be
// called from outside. If no object of an image does, the link overrides the
// switch. A link that knows nothing of this still gives a correct program.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/runtime/Effects.h"
#include "compiler/passes/runtime/RuntimePasses.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace backhaul::plugin {

/// A larger kernel gains too little to be worth compiling twice.
static constexpr unsigned MaxVersionedInstructions = 2000;

static Value *createIsStateless(IRBuilder<> &B, Module &M) {
  constexpr unsigned ConstantAddressSpace = 4;
  GlobalVariable *Switch = M.getNamedGlobal(StatelessSwitchName);
  if (!Switch)
    Switch = new GlobalVariable(
        M, B.getInt32Ty(), /*isConstant=*/false, GlobalValue::WeakAnyLinkage,
        B.getInt32(0), StatelessSwitchName, nullptr,
        GlobalValue::NotThreadLocal, ConstantAddressSpace);
  return B.CreateIsNotNull(B.CreateLoad(B.getInt32Ty(), Switch));
}

/// Makes \p Kernel run the code of \p Version instead if the switch is set.
static void addVersion(Function &Kernel, Function &Version) {
  BasicBlock &Entry = Kernel.getEntryBlock();
  IRBuilder<> B(&Entry, gatherVariables(Kernel));
  Value *IsStateless = createIsStateless(B, *Kernel.getParent());
  Instruction *End = SplitBlockAndInsertIfThen(
      IsStateless, &*B.GetInsertPoint(), /*Unreachable=*/true);
  B.SetInsertPoint(End);
  CallInst *Call =
      callRuntime(B, B.getVoidTy(), Version.getName(),
                  SmallVector<Value *>(make_pointer_range(Kernel.args())));
  ReplaceInstWithInst(End, ReturnInst::Create(Kernel.getContext()));
  InlineFunctionInfo Info;
  if (!InlineFunction(*Call, Info).isSuccess())
    report_fatal_error("cannot inline a kernel's stateless version");
}

static bool isWorthVersioning(Function &F, const EffectsTy &Effects) {
  return isKernel(F) && !F.hasFnAttribute(GenericAttribute) &&
         !F.hasOptNone() && Effects.has(F, CallsUnknown) &&
         F.getInstructionCount() <= MaxVersionedInstructions;
}

void addStatelessKernels(Module &M, ModuleAnalysisManager &Analyses) {
  SmallVector<std::pair<Function *, Function *>> Versions;
  // After LTO the link does not look at the switch.
  if (!isLinked(M)) {
    EffectsTy Effects(M);
    for (Function *F : to_vector(make_pointer_range(M)))
      if (ValueToValueMapTy Unused; isWorthVersioning(*F, Effects))
        Versions.emplace_back(F, CloneFunction(F, Unused));
  }

  EffectsTy IfStateless(M, Synchronizes | ObservesGeometry | UsesHeap);
  for (auto [Kernel, Version] : Versions) {
    if (bindFunction(*Version, IfStateless, Analyses))
      addVersion(*Kernel, *Version);
    Version->eraseFromParent();
  }
  if (any_of(M, [&](Function &F) {
        return !isKernel(F) && hasUnknownCallers(F) &&
               IfStateless.has(F, ReadsThreadState);
      }))
    createHostConstant(M, StateReaderName,
                       ConstantInt::get(Type::getInt8Ty(M.getContext()), 1));
}

} // namespace backhaul::plugin
