//===- BackEndPass.cpp - Avoid faults of the NVPTX back end ---------------===//

#include "compiler/passes/mends/MendPasses.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/LowerMemIntrinsics.h"

using namespace llvm;

static bool isForNVPTX(const Module &M) {
  return Triple(M.getTargetTriple()).isNVPTX();
}

bool backhaul::plugin::copyLongDoublesWhole(Module &M) {
  if (!isForNVPTX(M))
    return false;
  Type *Bits = Type::getInt128Ty(M.getContext());
  SmallVector<StoreInst *> Copies;
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      // Change the variable's type too, or optimisations would turn the integer
      // copies back into x86_fp80 ones.
      if (auto *Variable = dyn_cast<AllocaInst>(&I);
          Variable && Variable->getAllocatedType()->isX86_FP80Ty())
        Variable->setAllocatedType(Bits);
      if (auto *Store = dyn_cast<StoreInst>(&I);
          Store && isa<LoadInst>(Store->getValueOperand()) &&
          Store->getValueOperand()->getType()->isX86_FP80Ty())
        Copies.push_back(Store);
    }
  for (StoreInst *Store : Copies) {
    auto *Load = cast<LoadInst>(Store->getValueOperand());
    Store->setOperand(
        0, IRBuilder<>(Load).CreateAlignedLoad(Bits, Load->getPointerOperand(),
                                               Load->getAlign()));
    if (Load->use_empty())
      Load->eraseFromParent();
  }
  return !Copies.empty();
}

bool backhaul::plugin::expandMemoryMoves(Module &M) {
  if (!isForNVPTX(M))
    return false;
  // The back end handles shorter moves in another way.
  constexpr uint64_t MinLoopSize = 128;
  SmallVector<MemMoveInst *> Moves;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Move = dyn_cast<MemMoveInst>(&I))
        if (auto *Size = dyn_cast<ConstantInt>(Move->getLength());
            !Size || Size->getZExtValue() >= MinLoopSize)
          Moves.push_back(Move);
  TargetTransformInfo AnyTarget(M.getDataLayout());
  for (MemMoveInst *Move : Moves) {
    IRBuilder<> B(Move);
    auto *Generic = cast<MemMoveInst>(B.CreateMemMove(
        B.CreateAddrSpaceCast(Move->getRawDest(), B.getPtrTy()),
        Move->getDestAlign(),
        B.CreateAddrSpaceCast(Move->getRawSource(), B.getPtrTy()),
        Move->getSourceAlign(), Move->getLength(), Move->isVolatile()));
    Move->eraseFromParent();
    expandMemMoveAsLoop(Generic, AnyTarget);
    Generic->eraseFromParent();
  }
  return !Moves.empty();
}

/// Defines and loads the global \p Name, which the runtime sets to one end of
/// the array of constructors or destructors.
static Value *loadBound(IRBuilder<> &B, const Twine &Name) {
  constexpr unsigned GlobalMemory = 1;
  auto *Bound = new GlobalVariable(
      *B.GetInsertBlock()->getModule(), B.getPtrTy(), /*isConstant=*/false,
      GlobalValue::WeakAnyLinkage, Constant::getNullValue(B.getPtrTy()), Name,
      nullptr, GlobalValue::NotThreadLocal, GlobalMemory);
  Bound->setVisibility(GlobalValue::ProtectedVisibility);
  return B.CreateLoad(B.getPtrTy(), Bound);
}

/// Defines the kernel that calls each function in that array. \p Kind is
/// "init", whose array runs forwards, or "fini", whose array runs backwards.
static void createListKernel(Module &M, StringRef Kind) {
  LLVMContext &Context = M.getContext();
  auto *Type = FunctionType::get(Type::getVoidTy(Context), /*isVarArg=*/false);
  Function *Kernel = Function::createWithDefaultAttr(
      Type, GlobalValue::WeakODRLinkage, 0, "nvptx$device$" + Kind, &M);
  Kernel->setCallingConv(CallingConv::PTX_Kernel);
  Kernel->setVisibility(GlobalValue::ProtectedVisibility);
  auto AddBlock = [&] { return BasicBlock::Create(Context, "", Kernel); };
  BasicBlock *Entry = AddBlock();
  BasicBlock *Loop = AddBlock();
  BasicBlock *Exit = AddBlock();

  IRBuilder<> B(Entry);
  Value *Begin = loadBound(B, "__" + Kind + "_array_start");
  Value *End = loadBound(B, "__" + Kind + "_array_end");
  Value *Count = B.CreateLShr(B.CreatePtrDiff(B.getInt8Ty(), End, Begin), 3);
  B.CreateCondBr(B.CreateIsNull(Count), Exit, Loop);

  B.SetInsertPoint(Loop);
  PHINode *NumDone = B.CreatePHI(B.getInt64Ty(), 2);
  Value *Next = Kind == "init"
                    ? B.CreateGEP(B.getPtrTy(), Begin, NumDone)
                    : B.CreateGEP(B.getPtrTy(), End, B.CreateNot(NumDone));
  B.CreateCall(Type, B.CreateLoad(B.getPtrTy(), Next));
  Value *OneMore = B.CreateAdd(NumDone, B.getInt64(1));
  NumDone->addIncoming(B.getInt64(0), Entry);
  NumDone->addIncoming(OneMore, Loop);
  B.CreateCondBr(B.CreateICmpULT(OneMore, Count), Loop, Exit);

  B.SetInsertPoint(Exit);
  B.CreateRetVoid();
}

bool backhaul::plugin::createConstructorKernels(Module &M) {
  if (!LosesConstructorKernels || !isForNVPTX(M) ||
      !M.getModuleFlag("openmp-device"))
    return false;
  bool HasChanged = false;
  for (auto [List, Kind] :
       {std::pair("llvm.global_ctors", "init"), {"llvm.global_dtors", "fini"}})
    if (GlobalVariable *Functions = M.getNamedGlobal(List);
        Functions && Functions->getValueType()->getArrayNumElements() > 0 &&
        !M.getFunction(std::string("nvptx$device$") + Kind)) {
      createListKernel(M, Kind);
      HasChanged = true;
    }
  return HasChanged;
}
