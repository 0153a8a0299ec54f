//===- Atomics.cpp - Atomics of every memory order on NVPTX ---------------===//
//
// The back end has three gaps, which this step fills:
//
// 1. It ignores the memory order of an atomicrmw, and in LLVM 19 also that of a
//    cmpxchg. These become relaxed operations between fences.
// 2. LLVM 19 crashes on fences, and on loads and stores that are stronger than
//    relaxed. These become inline PTX.
// 3. The `atom` instruction faults on a thread's stack. No other thread can
//    reach that memory, so ordinary loads and stores do the same job there.
//
// A relaxed atomic that cannot be on the stack stays a single instruction.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/runtime/Atomics.h"
#include "compiler/passes/runtime/Building.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace backhaul::plugin;

namespace {

/// Whether the back end obeys the memory order of everything but atomicrmw.
constexpr bool BackEndOrdersAtomics = LLVM_VERSION_MAJOR >= 22;

/// Metadata on an atomic whose address has been tested already. It keeps the
/// link from adding a second test.
constexpr char NotOnStackTag[] = "backhaul.not_on_stack";

bool isReadModifyWrite(const Instruction &I) {
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(I);
}

Value *addressOfAtomic(Instruction &I) {
  return isReadModifyWrite(I) ? I.getOperand(0)
                              : getLoadStorePointerOperand(&I);
}

AtomicOrdering orderOfAtomic(const Instruction &I) {
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return Load->getOrdering();
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return Store->getOrdering();
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return Update->getOrdering();
  if (const auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I))
    return Swap->getMergedOrdering();
  return cast<FenceInst>(I).getOrdering();
}

//===----------------------------------------------------------------------===//
// Atomics on the stack
//===----------------------------------------------------------------------===//

bool isStackObject(const Value *Object) { return isa<AllocaInst>(Object); }

/// Whether \p Pointer may come from an alloca, through calls or through memory
/// that is itself on the stack. A stack address that a program keeps in global
/// or shared memory is not found, for otherwise every atomic on a pointer in a
/// mapped structure would have to pay for a test.
bool mayBeOnStack(const Value *Pointer) {
  SmallVector<const Value *> Work;
  SmallPtrSet<const Value *, 16> Seen;
  auto Follow = [&](const Value *V) {
    if (V->getType()->isPointerTy() &&
        V->getType()->getPointerAddressSpace() == 0)
      for (const Value *Object : objectsBehind(V))
        if (Seen.insert(Object).second)
          Work.push_back(Object);
  };
  Follow(Pointer);
  while (!Work.empty()) {
    const Value *Object = Work.pop_back_val();
    if (isStackObject(Object) || isa<CallBase>(Object))
      return true;
    if (const auto *Load = dyn_cast<LoadInst>(Object)) {
      Follow(Load->getPointerOperand());
    } else if (const auto *Cast = dyn_cast<IntToPtrInst>(Object)) {
      // Only a kernel's own integer parameter is surely from the host.
      if (!isa<Argument, Constant>(Cast->getOperand(0)))
        return true;
    } else if (const auto *Parameter = dyn_cast<Argument>(Object)) {
      const Function &F = *Parameter->getParent();
      if (F.hasFnAttribute("kernel"))
        continue;
      if (!F.hasLocalLinkage() || F.hasAddressTaken() ||
          Parameter->hasByValAttr())
        return true;
      for (const User *U : F.users())
        if (const auto *Call = dyn_cast<CallBase>(U))
          Follow(Call->getArgOperand(Parameter->getArgNo()));
    } else if (isa<ExtractValueInst>(Object)) {
      return true;
    }
  }
  return false;
}

void makeOrdinary(Instruction &I) {
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
    lowerAtomicRMWInst(Update);
  else if (auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I))
    lowerAtomicCmpXchgInst(Swap);
  else if (auto *Load = dyn_cast<LoadInst>(&I))
    Load->setAtomic(AtomicOrdering::NotAtomic);
  else
    cast<StoreInst>(I).setAtomic(AtomicOrdering::NotAtomic);
}

/// Runs an ordinary copy of \p I instead if its address is on the stack.
void testForStack(Instruction &I) {
  IRBuilder<> B(&I);
  Value *OnStack = B.CreateIntrinsic(
      B.getInt1Ty(), Intrinsic::nvvm_isspacep_local, {addressOfAtomic(I)});
  Instruction *Then, *Else;
  SplitBlockAndInsertIfThenElse(
      OnStack, I.getIterator(), &Then, &Else,
      MDBuilder(I.getContext()).createUnlikelyBranchWeights());
  B.SetInsertPoint(&I);
  PHINode *Result = B.CreatePHI(I.getType(), 2);
  I.replaceAllUsesWith(Result);
  I.moveBefore(*Else->getParent(), Else->getIterator());
  Instruction *Copy = I.clone();
  Copy->insertInto(Then->getParent(), Then->getIterator());
  Result->addIncoming(Copy, Then->getParent());
  Result->addIncoming(&I, Else->getParent());
  makeOrdinary(*Copy);
  addTag(I, NotOnStackTag);
}

//===----------------------------------------------------------------------===//
// Memory orders
//===----------------------------------------------------------------------===//

/// Returns PTX's name for the threads that \p I synchronizes with, or nothing
/// for a single thread. The back end's `atom` is atomic only within one GPU, so
/// its fences need not reach further.
StringRef scopeOfAtomic(const Instruction &I) {
  SmallVector<StringRef> Names;
  I.getContext().getSyncScopeNames(Names);
  StringRef Name = Names[*getAtomicSyncScopeID(&I)];
  if (Name == "singlethread")
    return "";
  if (Name == "block")
    return "cta";
  return Name == "device" || isReadModifyWrite(I) ? "gpu" : "sys";
}

/// Emits PTX that the compiler moves no memory access across.
Value *createOrderedPTX(IRBuilder<> &B, const Twine &Text,
                        StringRef Constraints = "", Type *ResultTy = nullptr,
                        ArrayRef<Value *> Operands = {}) {
  SmallVector<Type *> Types;
  for (Value *Operand : Operands)
    Types.push_back(Operand->getType());
  CallInst *Call = B.CreateCall(
      InlineAsm::get(
          FunctionType::get(ResultTy ? ResultTy : B.getVoidTy(), Types, false),
          Text.str(), (Constraints + "~{memory}").str(),
          /*hasSideEffects=*/true),
      Operands);
  Call->setDoesNotThrow();
  return Call;
}

void createFencePTX(IRBuilder<> &B, AtomicOrdering Order, StringRef Scope) {
  StringRef Kind =
      Order == AtomicOrdering::SequentiallyConsistent ? "sc" : "acq_rel";
  createOrderedPTX(
      B, Scope.empty() ? "" : ("fence." + Kind + "." + Scope + ";").str());
}

/// Makes a read-modify-write relaxed, and puts it between fences.
void surroundWithFences(Instruction &I, AtomicOrdering Order, StringRef Scope) {
  IRBuilder<> B(&I);
  if (isReleaseOrStronger(Order))
    createFencePTX(B, Order, Scope);
  B.SetInsertPoint(I.getNextNode());
  if (isAcquireOrStronger(Order))
    createFencePTX(B, AtomicOrdering::Acquire, Scope);
  if (auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I)) {
    Swap->setSuccessOrdering(AtomicOrdering::Monotonic);
    Swap->setFailureOrdering(AtomicOrdering::Monotonic);
  } else {
    cast<AtomicRMWInst>(I).setOrdering(AtomicOrdering::Monotonic);
  }
}

/// Replaces a load or store with ld.acquire or st.release, which are much
/// cheaper than fences.
void replaceWithOrderedAccess(Instruction &I, AtomicOrdering Order,
                              StringRef Scope) {
  IRBuilder<> B(&I);
  if (Order == AtomicOrdering::SequentiallyConsistent)
    createFencePTX(B, Order, Scope);
  Type *ValueTy = I.getAccessType();
  unsigned Bits = I.getModule()->getDataLayout().getTypeSizeInBits(ValueTy);
  // PTX has no 8-bit registers.
  Type *RegisterTy = B.getIntNTy(std::max(Bits, 16U));
  StringRef Register = Bits == 64 ? "l" : Bits == 32 ? "r" : "h";
  std::string Suffix =
      ((Scope.empty() ? "cta" : Scope) + ".b" + Twine(Bits)).str();
  Value *Address = B.CreateAddrSpaceCast(addressOfAtomic(I), B.getPtrTy());
  if (auto *Store = dyn_cast<StoreInst>(&I)) {
    Value *New = B.CreateZExt(
        B.CreateBitOrPointerCast(Store->getValueOperand(), B.getIntNTy(Bits)),
        RegisterTy);
    createOrderedPTX(B, "st.release." + Suffix + " [$0], $1;",
                     ("l," + Register + ",").str(), nullptr, {Address, New});
  } else {
    Value *Old =
        createOrderedPTX(B, "ld.acquire." + Suffix + " $0, [$1];",
                         ("=" + Register + ",l,").str(), RegisterTy, {Address});
    I.replaceAllUsesWith(B.CreateBitOrPointerCast(
        B.CreateTrunc(Old, B.getIntNTy(Bits)), ValueTy));
  }
  I.eraseFromParent();
}

/// Returns whether \p I had an order that the back end would not have obeyed.
bool lowerMemoryOrder(Instruction &I) {
  AtomicOrdering Order = orderOfAtomic(I);
  if (!isStrongerThanMonotonic(Order) ||
      (BackEndOrdersAtomics && !isa<AtomicRMWInst>(I)))
    return false;
  StringRef Scope = scopeOfAtomic(I);
  if (isReadModifyWrite(I)) {
    surroundWithFences(I, Order, Scope);
  } else if (isa<FenceInst>(I)) {
    IRBuilder<> B(&I);
    createFencePTX(B, Order, Scope);
    I.eraseFromParent();
  } else if (I.getModule()->getDataLayout().getTypeSizeInBits(
                 I.getAccessType()) <= 64) {
    replaceWithOrderedAccess(I, Order, Scope);
  } else {
    return false;
  }
  return true;
}

/// The GPU can add floating-point numbers atomically, but the back end makes a
/// compare-and-swap loop of a subtraction. Adding the negation gives the same
/// result, except that the 32-bit instruction flushes subnormal numbers to
/// zero, as it does for every atomic addition.
bool subtractByAdding(Instruction &I) {
  auto *Update = dyn_cast<AtomicRMWInst>(&I);
  if (!Update || Update->getOperation() != AtomicRMWInst::FSub)
    return false;
  Update->setOperation(AtomicRMWInst::FAdd);
  Update->setOperand(1, IRBuilder<>(&I).CreateFNeg(Update->getValOperand()));
  return true;
}

bool lowerOneAtomic(Instruction &I) {
  if (!isa<FenceInst>(I) &&
      all_of(objectsBehind(addressOfAtomic(I)), isStackObject)) {
    makeOrdinary(I);
    return true;
  }
  bool Changed = subtractByAdding(I);
  if (isReadModifyWrite(I) && !I.hasMetadata(NotOnStackTag) &&
      mayBeOnStack(addressOfAtomic(I))) {
    testForStack(I);
    Changed = true;
  }
  return lowerMemoryOrder(I) || Changed;
}

} // namespace

bool backhaul::plugin::lowerAtomics(Module &M) {
  return isForOpenMPOnNVPTX(M) && rewriteAtomics(M, lowerOneAtomic);
}
