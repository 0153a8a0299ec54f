//===- CyclicLoops.cpp - Loops that deal out single iterations ------------===//

#include "compiler/passes/kernels/CyclicLoops.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace backhaul::plugin {

using namespace PatternMatch;

static bool isDispatchInit(const CallBase &Call) {
  return getCalleeName(&Call).starts_with("__kmpc_dispatch_init_");
}

/// The loop over chunks follows a dispatch `init`, and starts with `next`.
static CallBase *findNext(CallBase &Init) {
  for (CallBase *Call : findAll<CallBase>(*Init.getFunction()))
    if (getCalleeName(Call).starts_with("__kmpc_dispatch_next_") &&
        Init.getParent()->getSingleSuccessor() == Call->getParent())
      return Call;
  return nullptr;
}

std::optional<ClangLoopTy> ClangLoopTy::match(CallBase &Init,
                                              const LoopsTy &Loops) {
  ClangLoopTy Loop = {};
  Loop.Init = &Init;
  if (std::optional<StaticLoopTy> Static = StaticLoopTy::match(&Init)) {
    Loop.IsLast = Static->getIsLast();
    Loop.Lower = Static->getLower();
    Loop.Upper = Static->getUpper();
  } else {
    Loop.Next = isDispatchInit(Init) ? findNext(Init) : nullptr;
    if (!Loop.Next)
      return std::nullopt;
    Loop.IsLast = Loop.Next->getArgOperand(2);
    Loop.Lower = Loop.Next->getArgOperand(3);
    Loop.Upper = Loop.Next->getArgOperand(4);
  }
  Loop.Chunk = Init.getArgOperand(Init.arg_size() - 1);
  Loop.Schedule = withoutModifiers(
      cast<ConstantInt>(Init.getArgOperand(2))->getZExtValue());
  if (!Loop.matchLoops(Loops))
    return std::nullopt;
  return Loop;
}

bool isTestOf(const BranchInst *Branch, const Loop &Loop) {
  return Branch && Branch->isConditional() && Loop.getLoopLatch() &&
         Loop.contains(Branch->getSuccessor(0)) &&
         !Loop.contains(Branch->getSuccessor(1)) &&
         Branch->getSuccessor(1)->phis().empty();
}

bool ClangLoopTy::matchLoops(const LoopsTy &Loops) {
  for (User *Load : Lower->users())
    for (User *Use : Load->users())
      if (auto *Store = dyn_cast<StoreInst>(Use);
          Store && isa<LoadInst>(Load)) {
        if (Seed)
          return false;
        Seed = Store;
      }
  Index = Seed ? dyn_cast<AllocaInst>(Seed->getPointerOperand()) : nullptr;
  if (!Index || !Loops.Dominators.dominates(Init, Seed))
    return false;
  for (User *Use : Index->users())
    if (auto *Store = dyn_cast<StoreInst>(Use); Store && Store != Seed) {
      if (Step)
        return false;
      Step = Store;
    }
  Body = Step ? Loops.Loops.getLoopFor(Step->getParent()) : nullptr;
  if (!Body || Body->contains(Seed) || Body->getLoopLatch() == nullptr ||
      !Loops.Dominators.dominates(Step,
                                  Body->getLoopLatch()->getTerminator()) ||
      !isTestOf(dyn_cast<BranchInst>(Body->getHeader()->getTerminator()),
                *Body))
    return false;
  Loop *Around = Body->getParentLoop();
  if (!Around || Around->contains(Init))
    return !Next;
  Chunks = Around;
  ChunkTest = dyn_cast<BranchInst>(
      (Next ? Next->getParent() : Seed->getParent())->getTerminator());
  return isTestOf(ChunkTest, *Chunks);
}

bool ClangLoopTy::isCyclic() const {
  return Schedule == ClangStaticChunked && PatternMatch::match(Chunk, m_One());
}

bool ClangLoopTy::isCyclicWhenShort() const {
  return is_contained({ClangStaticChunked, ClangStatic, ClangDynamic,
                       ClangGuided, ClangAuto},
                      Schedule) &&
         PatternMatch::match(Chunk, m_One());
}

bool ClangLoopTy::hasUnitStep() const {
  return PatternMatch::match(Step->getValueOperand(),
                             m_Add(m_Load(m_Specific(Index)), m_One()));
}

bool ClangLoopTy::needsLast() const {
  return any_of(IsLast->users(), [](User *Use) { return isa<LoadInst>(Use); });
}

void ClangLoopTy::removeChunkLoop() {
  Chunks->getLoopLatch()->getTerminator()->replaceSuccessorWith(
      Chunks->getHeader(), ChunkTest->getSuccessor(1));
  ReplaceInstWithInst(ChunkTest,
                      BranchInst::Create(ChunkTest->getSuccessor(0)));
  if (Next)
    replaceCall(*Next, ConstantInt::get(Next->getType(), 1));
}

static bool isSmall(const Loop &Body) {
  constexpr size_t MaxSize = 100;
  size_t Size = 0;
  for (const BasicBlock *Block : Body.blocks())
    for (const Instruction &I : *Block)
      Size += isa<CallBase>(I) && !isa<IntrinsicInst>(I) ? MaxSize : 1;
  return Body.isInnermost() && Size < MaxSize;
}

void ClangLoopTy::makeCyclic(LoopScopeTy Scope, bool IsCounted) {
  IRBuilder<> B(Init);
  Type *IndexType = Index->getAllocatedType();
  Value *First = Next ? Init->getArgOperand(3) : B.CreateLoad(IndexType, Lower);
  Value *Last = Next ? Init->getArgOperand(4) : B.CreateLoad(IndexType, Upper);
  // If the loop has iterations, Last is below the type's maximum. So the rank,
  // which is at most Span + 1, fits into the type.
  Value *Span = B.CreateSub(Last, First);
  Value *ScopeValue = B.getInt32(to_underlying(Scope));
  Value *Rank = B.CreateTrunc(
      callRuntime(B, B.getInt64Ty(), LoopRankName,
                  {ScopeValue, B.CreateZExt(Span, B.getInt64Ty())}),
      IndexType);
  Value *Size = callRuntime(B, B.getInt64Ty(), LoopSizeName, ScopeValue);
  Size = B.CreateTrunc(
      B.CreateBinaryIntrinsic(
          Intrinsic::umin, Size,
          B.CreateZExt(Constant::getAllOnesValue(IndexType), B.getInt64Ty())),
      IndexType);
  B.CreateStore(B.CreateZExt(B.CreateICmpEQ(B.CreateURem(Span, Size), Rank),
                             B.getInt32Ty()),
                IsLast);

  // The loop's test never looks at an index past the end, which may overflow.
  Value *Zero = ConstantInt::get(IndexType, 0),
        *One = ConstantInt::get(IndexType, 1);
  AllocaInst *Left = createVariable(B, IndexType);
  Value *Count =
      IsCounted ? B.CreateAdd(B.CreateUDiv(B.CreateSub(Span, Rank), Size), One)
                : One;
  bool IsSigned = !getCalleeName(Init).ends_with("u");
  // A nest that is not rectangular starts even if it is empty.
  Value *HasIterations = IsSigned ? B.CreateIsNotNeg(Span)
                                  : B.CreateIsNotNull(B.CreateAdd(Span, One));
  Value *Runs = B.CreateAnd(HasIterations, B.CreateICmpULE(Rank, Span));
  B.CreateStore(B.CreateSelect(Runs, Count, Zero), Left);
  Seed->setOperand(0, B.CreateAdd(First, Rank));

  auto *Test = cast<BranchInst>(Body->getHeader()->getTerminator());
  B.SetInsertPoint(Test);
  Test->setCondition(B.CreateIsNotNull(B.CreateLoad(IndexType, Left)));

  B.SetInsertPoint(Step);
  Value *Old = B.CreateLoad(IndexType, Index);
  B.CreateStore(
      IsCounted ? B.CreateSub(B.CreateLoad(IndexType, Left), One)
                : B.CreateZExt(B.CreateICmpUGE(B.CreateSub(Last, Old), Size),
                               IndexType),
      Left);
  Step->setOperand(
      0, B.CreateAdd(Old, Size, "", /*HasNUW=*/!IsSigned, /*HasNSW=*/IsSigned));

  // A thread has few iterations of a team's loop, so it would spend most of
  // them in the remainder of a loop that is unrolled further.
  if (Scope == LoopScopeTy::Team && isSmall(*Body))
    addStringMetadataToLoop(Body, "llvm.loop.unroll.count", 2);
  if (Chunks)
    removeChunkLoop();
  Init->eraseFromParent();
}

Loop *findLoopOf(CallBase &Rank, const LoopsTy &Loops) {
  BasicBlock *Block = Rank.getParent();
  // Only the clamping of clang's bounds lies between the call and the loop.
  while (Block &&
         !(Block != Rank.getParent() && Loops.Loops.isLoopHeader(Block)))
    Block = succ_empty(Block) ? nullptr : *succ_begin(Block);
  return Block ? Loops.Loops.getLoopFor(Block) : nullptr;
}

SmallVector<ClangLoopTy, 2> findClangLoops(Function &F, const LoopsTy &Loops) {
  SmallVector<ClangLoopTy, 2> Found;
  // A cancelled loop has more exits, and its threads must stay in step.
  if (findCalls(F, "__kmpc_cancel").empty())
    for (CallBase *Call : findAll<CallBase>(F))
      if (std::optional<ClangLoopTy> Loop = ClangLoopTy::match(*Call, Loops))
        Found.push_back(*Loop);
  return Found;
}

} // namespace backhaul::plugin
