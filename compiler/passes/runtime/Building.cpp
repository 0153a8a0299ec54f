//===- Building.cpp - Helpers for calling the device runtime --------------===//

#include "compiler/passes/runtime/Building.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace backhaul::plugin {

static constexpr char TeamVariableName[] = "__backhaul_team_variable";

CallInst *callRuntime(IRBuilder<> &B, Type *Result, const Twine &Name,
                      ArrayRef<Value *> Arguments) {
  Function &Caller = *B.GetInsertBlock()->getParent();
  // A copy that was linked in earlier has been optimised for the calls that it
  // had then, so this call needs a new one.
  if (Function *Old = Caller.getParent()->getFunction(Name.str());
      Old && Old->hasLocalLinkage() &&
      Old->getName().starts_with("__backhaul_"))
    Old->setName(Name + ".early");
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

BasicBlock::iterator gatherVariables(Function &F) {
  BasicBlock &Entry = F.getEntryBlock();
  for (Instruction &I : make_early_inc_range(drop_begin(Entry)))
    if (auto *Variable = dyn_cast<AllocaInst>(&I);
        Variable && Variable->isStaticAlloca())
      Variable->moveBefore(Entry, Entry.begin());
  return Entry.getFirstNonPHIOrDbgOrAlloca();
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
  auto *Shared = new GlobalVariable(
      *Variable.getModule(), Bytes, /*isConstant=*/false,
      GlobalValue::InternalLinkage, UndefValue::get(Bytes), TeamVariableName,
      nullptr, GlobalValue::NotThreadLocal, SharedAddressSpace);
  Shared->setAlignment(Variable.getAlign());
  Value *Address = ConstantExpr::getAddrSpaceCast(Shared, Variable.getType());
  moveVariable(Variable, Address);
  return Address;
}

uint64_t countSharedBytes(Function &F) {
  SmallPtrSet<GlobalVariable *, 8> Seen;
  uint64_t Bytes = 0;
  for (Instruction &I : instructions(F))
    for (Value *Operand : I.operands())
      if (auto *Shared = dyn_cast<GlobalVariable>(getUnderlyingObject(Operand));
          Shared && Shared->getName().starts_with(TeamVariableName) &&
          Seen.insert(Shared).second)
        Bytes += F.getDataLayout().getTypeAllocSize(Shared->getValueType());
  return Bytes;
}

void moveToHeap(AllocaInst &Variable, StringRef Allocate, StringRef Release,
                bool MayStay) {
  Function &F = *Variable.getFunction();
  IRBuilder<> B(&F.getEntryBlock(), gatherVariables(F));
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
