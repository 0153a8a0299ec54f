//===- Building.cpp - Helpers for calling the device runtime --------------===//

#include "compiler/passes/runtime/Building.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace backhaul::plugin {

CallInst *callRuntime(IRBuilder<> &B, Type *Result, const Twine &Name,
                      ArrayRef<Value *> Arguments) {
  Function &Caller = *B.GetInsertBlock()->getParent();
  auto Types = to_vector(map_range(Arguments, std::mem_fn(&Value::getType)));
  CallInst *Call = B.CreateCall(
      Caller.getParent()->getOrInsertFunction(
          Name.str(), FunctionType::get(Result, Types, /*isVarArg=*/false)),
      Arguments);
  // In a function with debug information, a call that is inlined needs a place.
  if (DISubprogram *Scope = Caller.getSubprogram();
      Scope && !Call->getDebugLoc())
    Call->setDebugLoc(DILocation::get(B.getContext(), 0, 0, Scope));
  return Call;
}

void callObserver(IRBuilder<> &B) {
  Function &Observer =
      *callRuntime(B, B.getVoidTy(), ObserverName)->getCalledFunction();
  Observer.setOnlyAccessesInaccessibleMemory();
  for (auto Kind :
       {Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoSync,
        Attribute::NoFree, Attribute::NoCallback})
    Observer.addFnAttr(Kind);
}

void runPasses(FunctionPassManager &Passes, Function &F,
               ModuleAnalysisManager &Analyses) {
  auto &ForFunctions =
      Analyses.getResult<FunctionAnalysisManagerModuleProxy>(*F.getParent())
          .getManager();
  ForFunctions.invalidate(F, PreservedAnalyses::none());
  Passes.run(F, ForFunctions);
  // The step may go on to change or erase the function.
  ForFunctions.clear(F, F.getName());
}

AllocaInst *createVariable(IRBuilder<> &B, Type *Type) {
  BasicBlock &Entry = B.GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Type);
}

AllocaInst *createStorage(IRBuilder<> &B, uint64_t Size) {
  AllocaInst *Storage = createVariable(B, ArrayType::get(B.getInt8Ty(), Size));
  Storage->setAlignment(Align(StorageAlignment));
  return Storage;
}

Function &createFunction(Function &Model, const Twine &Name,
                         unsigned NumPointers) {
  LLVMContext &Context = Model.getContext();
  SmallVector<Type *> Parameters(NumPointers, PointerType::getUnqual(Context));
  Function *F = Function::Create(
      FunctionType::get(Type::getVoidTy(Context), Parameters, false),
      GlobalValue::InternalLinkage, Model.getName() + Name, Model.getParent());
  F->setConvergent();
  F->setDoesNotThrow();
  for (StringRef Kind : {"target-cpu", "target-features"})
    if (Model.hasFnAttribute(Kind))
      F->addFnAttr(Model.getFnAttribute(Kind));
  ReturnInst::Create(Context, BasicBlock::Create(Context, "", F));
  return *F;
}

void createIf(IRBuilder<> &B, Value *Condition,
              function_ref<void()> CreateThen) {
  Instruction *Next = &*B.GetInsertPoint();
  DebugLoc Place = B.getCurrentDebugLocation();
  B.SetInsertPoint(
      SplitBlockAndInsertIfThen(Condition, Next, /*Unreachable=*/false));
  CreateThen();
  B.SetInsertPoint(Next);
  B.SetCurrentDebugLocation(Place);
}

void replaceCall(CallBase &Call, Value *Result) {
  if (!Call.use_empty())
    Call.replaceAllUsesWith(Result);
  Call.eraseFromParent();
}

void moveVariable(AllocaInst &Variable, Value *Address, User *Except) {
  // Lifetime markers apply only to the stack.
  for (User *Use : make_early_inc_range(Variable.users()))
    if (auto *I = cast<Instruction>(Use); I->isLifetimeStartOrEnd())
      I->eraseFromParent();
  if (Except) {
    Variable.replaceUsesWithIf(Address,
                               [&](Use &U) { return U.getUser() != Except; });
    return;
  }
  Variable.replaceAllUsesWith(Address);
  Variable.eraseFromParent();
}

Value *moveToSharedMemory(AllocaInst &Variable) {
  Type *Bytes =
      ArrayType::get(Type::getInt8Ty(Variable.getContext()), getSize(Variable));
  auto *Shared =
      new GlobalVariable(*Variable.getModule(), Bytes, /*isConstant=*/false,
                         GlobalValue::InternalLinkage, UndefValue::get(Bytes),
                         "__backhaul_team_variable", nullptr,
                         GlobalValue::NotThreadLocal, SharedAddressSpace);
  Shared->setAlignment(Variable.getAlign());
  Value *Address = ConstantExpr::getAddrSpaceCast(Shared, Variable.getType());
  moveVariable(Variable, Address);
  return Address;
}

void moveToHeap(AllocaInst &Variable, StringRef Allocate, StringRef Release,
                bool MayStay) {
  Function &F = *Variable.getFunction();
  BasicBlock &Entry = F.getEntryBlock();
  // Inlining the call may split the block, and an alloca behind that would no
  // longer be static.
  for (Instruction &I : make_early_inc_range(drop_begin(Entry)))
    if (auto *Other = dyn_cast<AllocaInst>(&I);
        Other && Other->isStaticAlloca())
      Other->moveBefore(Entry, Entry.begin());
  IRBuilder<> B(&Entry, Entry.getFirstNonPHIOrDbgOrAlloca());
  Value *Size = B.getInt64(getSize(Variable));
  SmallVector<Value *> Arguments = {Size,
                                    B.getInt64(Variable.getAlign().value())};
  if (MayStay)
    Arguments.insert(Arguments.begin(), &Variable);
  CallInst *Memory = callRuntime(B, B.getPtrTy(), Allocate, Arguments);
  moveVariable(Variable, Memory, MayStay ? Memory : nullptr);
  for (ReturnInst *Return : findAll<ReturnInst>(F)) {
    B.SetInsertPoint(Return);
    callRuntime(B, B.getVoidTy(), Release, {Memory, Size});
  }
}

} // namespace backhaul::plugin
