//===- ArrayReductions.cpp - Sums of integer arrays in shared memory ------===//
//
// Clang gives each thread a copy of a reduction's array, as for a histogram.
// Adding integers gives the same result in any order, so a team can share one
// copy and add atomically. The teams then add to the original array in the same
// way.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/kernels/KernelPasses.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace backhaul::plugin {

/// Smaller arrays are better off in each thread's registers.
static constexpr uint64_t MinSharedArrayBytes = 64;

namespace {

/// The private copy of one array of a reduction, in a kernel or in its region.
struct PrivateArrayTy {
  /// Succeeds if the array is only cleared, added to and reduced.
  bool match(const ReductionTy &Reduction, unsigned Item);
  bool matchUse(Use &U, const SmallPtrSetImpl<BasicBlock *> &Final);

  AllocaInst *Array = nullptr;
  SmallVector<StoreInst *> Clears;
  /// Each is the store of `Array[I] = Array[I] + Term`.
  SmallVector<StoreInst *> Updates;
  /// The store in the reduction's last step, which adds to the original array.
  StoreInst *Total = nullptr;
  /// The parameters through which parallel regions get the array.
  SmallVector<Argument *, 1> Parameters;
};

} // namespace

/// Returns the operand of \p Store's sum that is the old value at its address.
static LoadInst *findOldValue(StoreInst &Store) {
  auto *Sum = dyn_cast<BinaryOperator>(Store.getValueOperand());
  if (!Sum || !Sum->hasOneUse() || !Store.isSimple() ||
      !is_contained({Instruction::Add, Instruction::Sub}, Sum->getOpcode()))
    return nullptr;
  for (Value *Operand : drop_end(Sum->operand_values(), !Sum->isCommutative()))
    if (auto *Load = dyn_cast<LoadInst>(Operand);
        Load && Load->hasOneUse() &&
        Load->getPointerOperand() == Store.getPointerOperand() &&
        Load->getParent() == Store.getParent() &&
        none_of(make_range(Load->getIterator(), Store.getIterator()),
                std::mem_fn(&Instruction::mayWriteToMemory)))
      return Load;
  return nullptr;
}

/// Returns the store that puts the result of \p Load's only user somewhere.
static StoreInst *findStoreOfSum(LoadInst &Load) {
  return Load.hasOneUse() && Load.user_back()->hasOneUse()
             ? dyn_cast<StoreInst>(Load.user_back()->user_back())
             : nullptr;
}

static bool writesOnlyTo(const StoreInst &Store, const Value *Object) {
  SmallVector<const Value *> Objects = objectsBehind(Store.getPointerOperand());
  return Objects.size() == 1 && Objects.front() == Object;
}

bool PrivateArrayTy::matchUse(Use &U,
                              const SmallPtrSetImpl<BasicBlock *> &Final) {
  auto *I = cast<Instruction>(U.getUser());
  Type *Element = Array->getAllocatedType()->getArrayElementType();
  if (auto *Load = dyn_cast<LoadInst>(I)) {
    StoreInst *Store = findStoreOfSum(*Load);
    if (!Store || Load->getType() != Element || !findOldValue(*Store))
      return false;
    if (Final.contains(Load->getParent()))
      return !std::exchange(Total, Store);
    return findOldValue(*Store) == Load;
  }
  auto *Store = dyn_cast<StoreInst>(I);
  if (!Store)
    return I->isLifetimeStartOrEnd() || isa<ICmpInst>(I) ||
           (I->use_empty() && isa<PtrToIntInst>(I));
  if (U.getOperandNo() != StoreInst::getPointerOperandIndex()) {
    Argument *Parameter = findCapturingParameter(*Store);
    if (Parameter)
      Parameters.push_back(Parameter);
    return Parameter || isStoreIntoReductionList(*Store);
  }
  if (!writesOnlyTo(*Store, Array))
    return false;
  // Clang clears the array in a loop whose pointer is a phi.
  if (isa<PHINode>(U) &&
      PatternMatch::match(Store->getValueOperand(), PatternMatch::m_Zero()) &&
      Clears.empty()) {
    Clears.push_back(Store);
    return true;
  }
  Updates.push_back(Store);
  return findOldValue(*Store);
}

bool PrivateArrayTy::match(const ReductionTy &Reduction, unsigned Item) {
  for (StoreInst *Store : findAll<StoreInst>(*Reduction.Call->getFunction()))
    if (int64_t Offset = 0;
        GetPointerBaseWithConstantOffset(Store->getPointerOperand(), Offset,
                                         Store->getDataLayout()) ==
            Reduction.getList() &&
        Offset == int64_t{Item} * int64_t{sizeof(void *)})
      Array = dyn_cast<AllocaInst>(Store->getValueOperand());
  Type *ArrayType = Array ? Array->getAllocatedType() : nullptr;
  if (!ArrayType || !ArrayType->isArrayTy() ||
      !(ArrayType->getArrayElementType()->isIntegerTy(32) ||
        ArrayType->getArrayElementType()->isIntegerTy(64)))
    return false;
  SmallPtrSet<BasicBlock *, 4> Final = Reduction.getFinalBlocks();
  SetVector<Value *> Addresses;
  Addresses.insert(Array);
  for (size_t Next = 0; Next < Addresses.size(); ++Next)
    for (Use &U : Addresses[Next]->uses())
      if (isa<GetElementPtrInst, PHINode>(U.getUser()))
        Addresses.insert(U.getUser());
      else if (!matchUse(U, Final))
        return false;
  return Total && isa<PHINode>(Total->getPointerOperand()) && !Clears.empty();
}

static void makeAtomic(StoreInst &Update) {
  auto *Sum = cast<BinaryOperator>(Update.getValueOperand());
  Value *Term = Sum->getOperand(Sum->getOperand(0) == findOldValue(Update));
  IRBuilder<> B(&Update);
  B.CreateAtomicRMW(AtomicRMWInst::Add, Update.getPointerOperand(),
                    Sum->getOpcode() == Instruction::Sub ? B.CreateNeg(Term)
                                                         : Term,
                    Update.getAlign(), AtomicOrdering::Monotonic);
  Update.eraseFromParent();
}

static void shareArray(const KernelTy &Kernel, PrivateArrayTy &OfTeam,
                       PrivateArrayTy &OfThread) {
  Type *Array = OfThread.Array->getAllocatedType();
  IRBuilder<> B(Kernel.Init->getNextNode());
  Value *NumWords = B.getInt32(getSize(*OfThread.Array) / sizeof(uint32_t));
  for (StoreInst *Update : OfThread.Updates)
    makeAtomic(*Update);
  Value *Shared = moveToSharedMemory(*OfThread.Array);
  callRuntime(B, B.getVoidTy(), "__backhaul_clear_array", {Shared, NumWords});

  // The loop that adds to the original array starts at its first element.
  auto *Original = cast<PHINode>(OfTeam.Total->getPointerOperand());
  unsigned First = Original->getIncomingBlock(0) == OfTeam.Total->getParent();
  B.SetInsertPoint(Original->getIncomingBlock(First)->getTerminator());
  callRuntime(B, B.getVoidTy(),
              "__backhaul_add_array_" +
                  Twine(Array->getArrayElementType()->getIntegerBitWidth()),
              {Original->getIncomingValue(First), Shared,
               B.getInt32(Array->getArrayNumElements())});
  for (StoreInst *Store :
       {OfTeam.Clears.front(), OfThread.Clears.front(), OfTeam.Total})
    Store->eraseFromParent();
}

ObstacleTy shareArrayReductions(const KernelTy &Kernel, Function &Fused) {
  SmallVector<ReductionTy, 4> AcrossTeams =
      ReductionTy::findAll(Kernel.getFunction());
  SmallVector<ReductionTy, 4> InTeam = ReductionTy::findAll(Fused);
  if (AcrossTeams.size() != 1 || InTeam.size() != 1)
    return {};
  SmallVector<Type *> Types = AcrossTeams.front().getItemTypes();
  uint64_t Size = Fused.getDataLayout().getTypeAllocSize(
      StructType::get(Fused.getContext(), Types));
  if (Size <= MinSharedArrayBytes ||
      none_of(Types, std::mem_fn(&Type::isArrayTy)))
    return {};
  if (Size > MaxSharedBytes)
    return "its arrays do not fit into shared memory";

  SmallVector<PrivateArrayTy, 2> OfTeam(Types.size()), OfThread(Types.size());
  for (unsigned Item = 0; Item < Types.size(); ++Item) {
    if (Types != InTeam.front().getItemTypes() ||
        !OfTeam[Item].match(AcrossTeams.front(), Item) ||
        !OfTeam[Item].Updates.empty() ||
        !OfThread[Item].match(InTeam.front(), Item))
      return "it reduces something other than integer arrays that it only adds "
             "to";
    if (!OfThread[Item].Parameters.empty())
      return "a nested region uses its arrays";
    if (OfTeam[Item].Parameters.size() != 1 ||
        !writesOnlyTo(*OfThread[Item].Total, OfTeam[Item].Parameters.front()))
      return "its teams and its threads have different lists of arrays";
  }
  // No thread has anything left to pass on, and all of them add the team's
  // copy.
  Type *Result = InTeam.front().Call->getType();
  eraseReduction(InTeam.front(), ConstantInt::get(Result, 0));
  eraseReduction(AcrossTeams.front(), ConstantInt::get(Result, 1));
  for (auto [Team, Thread] : zip(OfTeam, OfThread))
    shareArray(Kernel, Team, Thread);
  addKernelFlags(Kernel.getFunction(), KernelDescriptorTy::ReducesArrays);
  return {};
}

} // namespace backhaul::plugin
