//===- Spreading.cpp - Inner loops over the lanes of a warp ---------------===//
//
// A `simd` or `loop` inside a combined loop runs on one thread, so neighbouring
// threads walk different rows, and no access coalesces. Spread, a group of
// lanes runs each outer iteration in lockstep, and shares out the inner loop.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/kernels/Dependences.h"
#include "compiler/passes/kernels/Guards.h"
#include "compiler/passes/kernels/KernelPasses.h"
#include "compiler/passes/runtime/AddressUses.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace backhaul::plugin {

using namespace PatternMatch;

namespace {

/// A value that the iterations of a loop combine, as in `Sum += Term`.
struct AccumulatorTy {
  static std::optional<AccumulatorTy> match(PHINode &Phi, Loop &Loop);

  PHINode *Phi;
  Instruction::BinaryOps Operation;
};

/// A `simd` loop whose index runs from zero up to a bound.
struct SimdLoopTy {
  static std::optional<SimdLoopTy> match(Loop &Loop);

  /// Spreading an earlier loop changes the bound, if it is that loop's result.
  Value *createCount(IRBuilder<> &B) const {
    Value *Bound = Compare->getOperand(1);
    return ICmpInst::isLT(Compare->getPredicate())
               ? Bound
               : B.CreateAdd(Bound, ConstantInt::get(Bound->getType(), 1));
  }
  void spread() const;

  Loop *Body;
  PHINode *Index;
  ICmpInst *Compare;
  DependencesTy Dependences;
  bool Writes;
  SmallVector<AccumulatorTy, 2> Accumulators;
};

} // namespace

/// Returns the operation that combines partial results, if \p U is the operand
/// through which its user accumulates.
static std::optional<Instruction::BinaryOps> getAccumulation(const Use &U) {
  auto *I = cast<Instruction>(U.getUser());
  if (match(I, m_Intrinsic<Intrinsic::fmuladd>()) && U.getOperandNo() == 2)
    return Instruction::FAdd;
  if (U.getOperandNo() == 0 && I->getOpcode() == Instruction::FSub)
    return Instruction::FAdd;
  if (U.getOperandNo() == 0 && I->getOpcode() == Instruction::Sub)
    return Instruction::Add;
  if (isa<BinaryOperator>(I) && I->isCommutative())
    return cast<BinaryOperator>(I)->getOpcode();
  return std::nullopt;
}

std::optional<AccumulatorTy> AccumulatorTy::match(PHINode &Phi, Loop &Loop) {
  std::optional<Instruction::BinaryOps> Operation;
  SetVector<Value *> Partials;
  Partials.insert(&Phi);
  for (size_t Next = 0; Next < Partials.size(); ++Next)
    for (Use &U : Partials[Next]->uses()) {
      auto *I = cast<Instruction>(U.getUser());
      if (!Loop.contains(I) || I == &Phi)
        continue;
      std::optional<Instruction::BinaryOps> Own = getAccumulation(U);
      if (!isa<PHINode>(I) && (!Own || Own != Operation.value_or(*Own)))
        return std::nullopt;
      Operation = Own ? Own : Operation;
      Partials.insert(I);
    }
  // A step takes one partial result, and a phi nothing else.
  for (Value *Partial : drop_begin(Partials)) {
    auto *I = cast<Instruction>(Partial);
    size_t NumTaken =
        count_if(I->operands(), [&](Value *V) { return Partials.contains(V); });
    if (NumTaken != (isa<PHINode>(I) ? I->getNumOperands() : 1))
      return std::nullopt;
  }
  // Clang starts a reduction's private copy with the identity, so each lane
  // can.
  Value *Start = Phi.getIncomingValueForBlock(Loop.getLoopPreheader());
  if (!Operation ||
      !Partials.contains(Phi.getIncomingValueForBlock(Loop.getLoopLatch())) ||
      Phi.getType()->isVectorTy() ||
      Phi.getType()->getPrimitiveSizeInBits() % 32 ||
      Start != ConstantExpr::getBinOpIdentity(*Operation, Phi.getType(),
                                              /*AllowRHSConstant=*/false,
                                              /*NSZ=*/true))
    return std::nullopt;
  return AccumulatorTy{&Phi, *Operation};
}

static bool isSimdLoop(const Loop *Loop) {
  return getBooleanLoopAttribute(Loop, "llvm.loop.vectorize.enable") &&
         findOptionMDForLoop(Loop, "llvm.loop.parallel_accesses");
}

std::optional<SimdLoopTy> SimdLoopTy::match(Loop &Loop) {
  auto *Test = dyn_cast<BranchInst>(Loop.getHeader()->getTerminator());
  if (!isSimdLoop(&Loop) || !Loop.isLoopSimplifyForm() ||
      Loop.getExitingBlock() != Loop.getHeader() || !Test ||
      !Loop.contains(Test->getSuccessor(0)))
    return std::nullopt;
  auto *Compare = dyn_cast<ICmpInst>(Test->getCondition());
  PHINode *Index = Loop.getCanonicalInductionVariable();
  if (!Compare || !Index || Compare->getOperand(0) != Index ||
      !Loop.isLoopInvariant(Compare->getOperand(1)) ||
      !is_contained({ICmpInst::ICMP_ULT, ICmpInst::ICMP_ULE},
                    Compare->getUnsignedPredicate()) ||
      any_of(Index->users(),
             [&](User *Use) { return !Loop.contains(cast<Instruction>(Use)); }))
    return std::nullopt;

  std::optional<DependencesTy> Dependences = DependencesTy::find(Loop);
  if (!Dependences)
    return std::nullopt;
  SimdLoopTy Simd = {&Loop, Index, Compare, *Dependences, false, {}};
  for (Instruction &I : *Loop.getHeader()) {
    auto *Phi = dyn_cast<PHINode>(&I);
    if (!Phi && (I.mayHaveSideEffects() || any_of(I.users(), [&](User *Use) {
                   return !Loop.contains(cast<Instruction>(Use));
                 })))
      return std::nullopt;
    if (!Phi || Phi == Index)
      continue;
    std::optional<AccumulatorTy> Accumulator = AccumulatorTy::match(*Phi, Loop);
    if (!Accumulator)
      return std::nullopt;
    Simd.Accumulators.push_back(*Accumulator);
  }
  // Each lane has its own copy of an alloca, so the loop must write to none.
  for (BasicBlock *Block : Loop.blocks())
    for (Instruction &I : *Block) {
      auto *Call = dyn_cast<CallBase>(&I);
      if (!I.mayWriteToMemory() || I.isLifetimeStartOrEnd() ||
          (Call &&
           (isPureCall(*Call) || isa<NoAliasScopeDeclInst, AssumeInst>(Call))))
        continue;
      SmallVector<const Value *> Objects;
      if (isa<StoreInst, AtomicRMWInst>(I))
        Objects = objectsBehind(I.getOperand(isa<StoreInst>(I)));
      if (Objects.empty() || any_of(Objects, [](const Value *Object) {
            return isa<AllocaInst>(Object);
          }))
        return std::nullopt;
      Simd.Writes = true;
    }
  return Simd;
}

/// Emits code that combines the lanes' values of \p Accumulator, and gives all
/// of them the result.
static Value *combineLanes(IRBuilder<> &B, const AccumulatorTy &Accumulator,
                           Value *Own) {
  Type *ValueType = Own->getType();
  Function &Combiner =
      createFunction(*B.GetInsertBlock()->getParent(), "_lanes", 2);
  Combiner.addFnAttr(Attribute::AlwaysInline);
  IRBuilder<> Inside(&Combiner.front().back());
  Value *Left = Inside.CreateLoad(ValueType, Combiner.getArg(0));
  Inside.CreateStore(
      Inside.CreateBinOp(Accumulator.Operation, Left,
                         Inside.CreateLoad(ValueType, Combiner.getArg(1))),
      Combiner.getArg(0));

  AllocaInst *Record = createVariable(B, ValueType);
  B.CreateStore(Own, Record);
  callRuntime(B, B.getInt1Ty(), "__backhaul_reduce_in_team",
              {Record, createVariable(B, ValueType),
               B.getInt32(getSize(*Record) / sizeof(uint32_t)), &Combiner,
               B.getInt32(ReductionIsForAll | ReductionIsInGroup)});
  return B.CreateLoad(ValueType, Record);
}

void SimdLoopTy::spread() const {
  BasicBlock *Before = Body->getLoopPreheader();
  BasicBlock *Latch = Body->getLoopLatch();
  Type *IndexType = Index->getType();
  Value *Zero = ConstantInt::get(IndexType, 0),
        *One = ConstantInt::get(IndexType, 1);
  bool IsSigned = Compare->isSigned();
  IRBuilder<> B(Before->getTerminator());
  Value *Count = createCount(B);
  if (Writes)
    GuardsTy::createBarrier(B);
  Value *Total =
      IsSigned ? B.CreateBinaryIntrinsic(Intrinsic::smax, Count, Zero) : Count;
  Value *Scope = B.getInt32(to_underlying(LoopScopeTy::Group));
  Value *Rank =
      B.CreateTrunc(callRuntime(B, B.getInt64Ty(), LoopRankName,
                                {Scope, B.CreateZExt(Total, B.getInt64Ty())}),
                    IndexType);
  Value *Size = B.CreateTrunc(
      callRuntime(B, B.getInt64Ty(), LoopSizeName, Scope), IndexType);
  Value *TakesPart = nullptr;
  if (Value *MayMeet = Dependences.createTest(B, Total)) {
    // The first lane then runs all iterations, in their order.
    Size = B.CreateSelect(MayMeet, One, Size);
    TakesPart = B.CreateICmpULT(Rank, Size);
  }
  Value *Own = B.CreateAdd(
      B.CreateUDiv(B.CreateSub(B.CreateSub(Total, One), Rank), Size), One);
  Own = B.CreateSelect(B.CreateICmpULT(Rank, Total), Own, Zero);
  if (TakesPart)
    Own = B.CreateSelect(TakesPart, Own, Zero);

  B.SetInsertPoint(Index);
  PHINode *Left = B.CreatePHI(IndexType, 2);
  auto *Test = cast<BranchInst>(Body->getHeader()->getTerminator());
  B.SetInsertPoint(Test);
  Test->setCondition(B.CreateIsNotNull(Left));
  B.SetInsertPoint(Latch->getTerminator());
  Left->addIncoming(Own, Before);
  Left->addIncoming(B.CreateSub(Left, One), Latch);
  Index->setIncomingValueForBlock(Before, Rank);
  Index->setIncomingValueForBlock(
      Latch,
      B.CreateAdd(Index, Size, "", /*HasNUW=*/!IsSigned, /*HasNSW=*/IsSigned));
  // The loop is no longer one to vectorise.
  Body->setLoopID(nullptr);

  BasicBlock *After = Test->getSuccessor(1);
  FoldSingleEntryPHINodes(After);
  B.SetInsertPoint(After, After->begin());
  if (Writes)
    GuardsTy::createBarrier(B);
  for (const AccumulatorTy &Accumulator : Accumulators) {
    SmallVector<Use *> Outside;
    for (Use &U : Accumulator.Phi->uses())
      if (!Body->contains(cast<Instruction>(U.getUser())))
        Outside.push_back(&U);
    Value *Result = combineLanes(B, Accumulator, Accumulator.Phi);
    for (Use *U : Outside)
      U->set(Result);
  }
}

/// Whether more of the accesses in \p Simd would coalesce with neighbouring
/// lanes on its iterations than on those of \p Outer.
static bool gainsFromSpreading(const SimdLoopTy &Simd, const Loop &Outer) {
  constexpr int64_t SectorSize = 32;
  int Gain = 0;
  for (BasicBlock *Block : Simd.Body->blocks())
    for (Instruction &I : *Block) {
      Value *Address = getLoadStorePointerOperand(&I);
      bool VariesWithOuter = false;
      auto Note = [&](Value *V) {
        VariesWithOuter |= !Outer.isLoopInvariant(V);
      };
      std::optional<int64_t> Stride =
          Address ? getStride(Address, *Simd.Body, Note) : 0;
      if (VariesWithOuter && Stride != 0)
        Gain +=
            Stride && -SectorSize <= *Stride && *Stride <= SectorSize ? 1 : -1;
    }
  return Gain > 0;
}

static bool hasInnerSimdLoop(Function &F) {
  return any_of(findReachable(F), [&](Function *Callee) {
    LoopsTy Loops(*Callee);
    return any_of(Loops.Loops.getLoopsInPreorder(), [&](Loop *Loop) {
      return isSimdLoop(Loop) && (Callee != &F || Loop->getParentLoop());
    });
  });
}

/// Clang moves an `ordered simd` region into a function of this name.
static bool isOrderedRegion(const Function *F) {
  return F->getName().starts_with("__captured_stmt");
}

/// Outside \p Outer, each lane goes on as a thread of its own. The lanes of a
/// group must enter the loop with the same values, and what they all have after
/// it must count once. Only a reduction sees to that.
static ObstacleTy checkCodeAround(const Loop &Outer, const LoopsTy &Loops,
                                  Function &F) {
  SmallPtrSet<BasicBlock *, 4> Final = getFinalBlocks(ReductionTy::findAll(F));
  GuardsTy Guards;
  ObstacleTy Obstacle = Guards.plan(F, [&](BasicBlock &Block) {
    return !Loops.isInside(Outer, Block) && !Final.contains(&Block);
  });
  if (Obstacle.empty() && !Guards.getGuarded().empty())
    return "it writes to memory outside its loop";
  return Obstacle;
}

ObstacleTy spreadInnerLoops(const KernelTy &Kernel, Function &F,
                            ModuleAnalysisManager &Analyses) {
  if (!hasInnerSimdLoop(F))
    return {};
  if (ObstacleTy Obstacle = checkIndifferent(Kernel.getFunction());
      !Obstacle.empty())
    return Obstacle;
  if (any_of(findReachable(F),
             [](Function *Callee) {
               return !ParallelTy::findAll(*Callee).empty();
             }) ||
      !all_of(ParallelTy::findAll(Kernel.getFunction()),
              std::mem_fn(&ParallelTy::takesAllThreads)))
    return "it has a nested region, or a clause that limits its threads";
  if (any_of(findReachable(F), isOrderedRegion))
    return "it has an ordered region";
  if (ObstacleTy Obstacle = inlineCalls(F); !Obstacle.empty())
    return Obstacle;
  simplify(F, Analyses);
  // This removes the last step of a reduction that is now in shared memory.
  removeUnreachableBlocks(F);
  if (!findCalls(Kernel.getFunction(), HasLastName).empty())
    return "it has a lastprivate variable";
  for (AllocaInst *Variable : findAll<AllocaInst>(F))
    if (AddressUsesTy(*Variable).Escapes)
      return "the address of a local variable is stored";

  SmallVector<CallBase *> Ranks = findCalls(F, LoopRankName);
  LoopsTy Loops(F);
  Loop *Outer = Ranks.size() == 1 ? findLoopOf(*Ranks.front(), Loops) : nullptr;
  if (!Outer)
    return "it has a nested worksharing loop";
  SmallVector<SimdLoopTy, 2> Spread;
  auto IsSpread = [&](BasicBlock *Block) {
    return any_of(Spread, [&](const SimdLoopTy &Simd) {
      return Simd.Body->contains(Block);
    });
  };
  SmallVector<Loop *, 4> Nest = Outer->getLoopsInPreorder();
  for (Loop *Inner : drop_begin(Nest))
    if (std::optional<SimdLoopTy> Simd = SimdLoopTy::match(*Inner);
        Simd && !IsSpread(Inner->getHeader()) &&
        gainsFromSpreading(*Simd, *Outer))
      Spread.push_back(*Simd);
  if (Spread.empty())
    return "no inner loop is both independent and over neighbouring elements";

  if (ObstacleTy Obstacle = checkCodeAround(*Outer, Loops, F);
      !Obstacle.empty())
    return Obstacle;
  GuardsTy Guards;
  if (ObstacleTy Obstacle = Guards.plan(
          F,
          [&](BasicBlock &Block) {
            return Loops.isInside(*Outer, Block) && !IsSpread(&Block);
          });
      !Obstacle.empty())
    return Obstacle;
  // All lanes of a group have the same private variables, so only one of them
  // counts in a reduction.
  for (const ReductionTy &Reduction : ReductionTy::findAll(F))
    addCallFlags(*Reduction.Call, ReductionIsSpaced);
  IRBuilder<> B(Spread.front().Body->getLoopPreheader()->getTerminator());
  Value *Count = Spread.front().createCount(B);
  splitBlock(Kernel, *Ranks.front(),
             B.CreateSub(Count, ConstantInt::get(Count->getType(), 1)));
  for (CallBase *Call : {Ranks.front(), findCalls(F, LoopSizeName).front()})
    Call->setArgOperand(0, B.getInt32(to_underlying(LoopScopeTy::Teams)));
  for (const SimdLoopTy &Simd : Spread)
    Simd.spread();
  Guards.apply();
  return {};
}

} // namespace backhaul::plugin
