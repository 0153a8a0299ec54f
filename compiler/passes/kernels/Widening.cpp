//===- Widening.cpp - Indices in 64 bits ----------------------------------===//
//
// For NVPTX, LLVM keeps a loop's index in 32 bits, and computes each address
// anew from it. With 64 bits it can step pointers instead, as nvcc does. That
// leaves ptxas the registers to have more loads in flight.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/kernels/Optimization.h"
#include "compiler/passes/kernels/Options.h"
#include "compiler/passes/kernels/Survey.h"
#include "compiler/passes/runtime/RuntimePasses.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace backhaul::plugin {

using namespace PatternMatch;

/// Each access may come to need a pointer of its own, which takes two
/// registers.
static constexpr unsigned MaxAccesses = 8;

namespace {

/// Redoes the arithmetic of one loop's indices in 64 bits. It follows only
/// operations that cannot overflow, so every value stays the same.
class WidenerTy {
public:
  explicit WidenerTy(Loop &Body)
      : Body(Body), Before(Body.getLoopPredecessor()) {}

  bool canWiden(Value *V, unsigned Depth = 0) const {
    constexpr unsigned MaxDepth = 8;
    if (Body.isLoopInvariant(V) || findStep(V))
      return true;
    auto *Operation = dyn_cast<BinaryOperator>(V);
    return Operation && Depth < MaxDepth &&
           (match(V, m_NSWAddLike(m_Value(), m_Value())) ||
            match(V, m_NSWSub(m_Value(), m_Value())) ||
            match(V, m_NSWMul(m_Value(), m_Value())) ||
            match(V, m_NSWShl(m_Value(), m_ConstantInt()))) &&
           canWiden(Operation->getOperand(0), Depth + 1) &&
           canWiden(Operation->getOperand(1), Depth + 1);
  }

  Value *widen(Value *V) {
    if (Value *Known = Widened.lookup(V))
      return Known;
    IRBuilder<> B(Before->getTerminator());
    Value *Wide = nullptr;
    if (Body.isLoopInvariant(V)) {
      Wide = B.CreateSExt(V, B.getInt64Ty());
    } else if (Value *Step = findStep(V)) {
      Wide = widenInduction(*cast<PHINode>(V), Step);
    } else {
      auto *Operation = cast<BinaryOperator>(V);
      Value *Left = widen(Operation->getOperand(0)),
            *Right = widen(Operation->getOperand(1));
      B.SetInsertPoint(Operation);
      // An `or` of disjoint bits is a sum.
      Wide = B.CreateBinOp(Operation->getOpcode() == Instruction::Or
                               ? Instruction::Add
                               : Operation->getOpcode(),
                           Left, Right);
    }
    return Widened[V] = Wide;
  }

private:
  /// Returns the step, if \p V is a variable that moves by a fixed amount.
  Value *findStep(Value *V) const {
    auto *Phi = dyn_cast<PHINode>(V);
    Value *Step = nullptr;
    return Phi && Phi->getParent() == Body.getHeader() &&
                   match(
                       Phi->getIncomingValueForBlock(Body.getLoopLatch()),
                       m_CombineOr(m_NSWAdd(m_Specific(Phi), m_Value(Step)),
                                   m_NSWAdd(m_Value(Step), m_Specific(Phi)))) &&
                   Body.isLoopInvariant(Step)
               ? Step
               : nullptr;
  }

  Value *widenInduction(PHINode &Phi, Value *Step) {
    IRBuilder<> B(&Phi);
    PHINode *Wide = B.CreatePHI(B.getInt64Ty(), 2);
    Value *First = widen(Phi.getIncomingValueForBlock(Before));
    B.SetInsertPoint(Body.getLoopLatch()->getTerminator());
    Value *Next = B.CreateAdd(Wide, widen(Step));
    for (BasicBlock *From : Phi.blocks())
      Wide->addIncoming(From == Before ? First : Next, From);
    return Wide;
  }

  Loop &Body;
  BasicBlock *Before;
  DenseMap<Value *, Value *> Widened;
};

} // namespace

static void widenLoop(Loop &Body) {
  SmallVector<Instruction *> Extensions;
  unsigned NumAccesses = 0;
  for (BasicBlock *Block : Body.blocks())
    for (Instruction &I : *Block) {
      NumAccesses += I.mayReadOrWriteMemory();
      if (match(&I, m_SExtLike(m_Value())) && I.getType()->isIntegerTy(64) &&
          all_of(I.users(),
                 [](User *Use) { return isa<GetElementPtrInst>(Use); }))
        Extensions.push_back(&I);
    }
  if (NumAccesses > MaxAccesses)
    return;
  WidenerTy Widener(Body);
  for (Instruction *Extension : Extensions)
    if (Widener.canWiden(Extension->getOperand(0)))
      Extension->replaceAllUsesWith(Widener.widen(Extension->getOperand(0)));
}

bool markInnerLoads(Module &M) {
  if (!usesRuntime(M) || awaitsLTO(M))
    return false;
  for (Function &Kernel : M) {
    // A kernel that splits its blocks has only those that run at once.
    if (!Kernel.hasFnAttribute(OptimizedAttribute) || Kernel.isDeclaration() ||
        getDescriptor(Kernel).has(KernelDescriptorTy::SplitsBlocks))
      continue;
    LoopsTy Loops(Kernel);
    if (any_of(findAll<LoadInst>(Kernel), [&](LoadInst *Load) {
          return Loops.Loops.getLoopDepth(Load->getParent()) > 1;
        }))
      IRBuilder<>(Kernel.front().getTerminator())
          .CreateCall(InlineAsm::get(
              FunctionType::get(Type::getVoidTy(M.getContext()), false),
              InnerLoadsMark, "", /*hasSideEffects=*/true));
  }
  return true;
}

bool widenIndices(Module &M) {
  if (!usesRuntime(M) || !OptimizeKernels)
    return false;
  for (Function &F : M) {
    if (F.isDeclaration() || F.hasOptNone())
      continue;
    LoopsTy Loops(F);
    for (Loop *Body : Loops.Loops.getLoopsInPreorder())
      if (Body->isInnermost() && Body->getLoopPredecessor() &&
          Body->getLoopLatch())
        widenLoop(*Body);
  }
  return true;
}

} // namespace backhaul::plugin
