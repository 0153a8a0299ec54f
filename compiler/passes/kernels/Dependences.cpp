//===- Dependences.cpp - Whether a simd loop's iterations meet ------------===//

#include "compiler/passes/kernels/Dependences.h"

#include "compiler/passes/kernels/Survey.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace backhaul::plugin {

using namespace PatternMatch;

std::optional<int64_t> getStride(Value *V, const Loop &Loop,
                                 function_ref<void(Value *)> VisitInvariant) {
  if (V == Loop.getCanonicalInductionVariable())
    return 1;
  if (Loop.isLoopInvariant(V)) {
    if (VisitInvariant)
      VisitInvariant(V);
    return 0;
  }
  auto Of = [&](Value *Operand) {
    return getStride(Operand, Loop, VisitInvariant);
  };
  auto Combine = [](std::optional<int64_t> Sum, std::optional<int64_t> Term,
                    int64_t Factor) {
    int64_t Product = 0, Result = 0;
    bool IsKnown = Sum && Term && !MulOverflow(*Term, Factor, Product) &&
                   !AddOverflow(*Sum, Product, Result);
    return IsKnown ? std::optional(Result) : std::nullopt;
  };
  Value *Left = nullptr, *Right = nullptr;
  const APInt *Factor = nullptr;
  if (isa<CastInst>(V))
    return Of(cast<CastInst>(V)->getOperand(0));
  if (match(V, m_Add(m_Value(Left), m_Value(Right))))
    return Combine(Of(Left), Of(Right), 1);
  if (match(V, m_Sub(m_Value(Left), m_Value(Right))))
    return Combine(Of(Left), Of(Right), -1);
  if (match(V, m_c_Mul(m_Value(Left), m_APInt(Factor))) &&
      Factor->getBitWidth() <= 64)
    return Combine(0, Of(Left), Factor->getSExtValue());
  auto *Element = dyn_cast<GetElementPtrInst>(V);
  if (!Element)
    return std::nullopt;
  std::optional<int64_t> Stride = Of(Element->getPointerOperand());
  for (auto Step = gep_type_begin(Element); Step != gep_type_end(Element);
       ++Step)
    if (!Step.isStruct())
      Stride =
          Combine(Stride, Of(Step.getOperand()),
                  Step.getSequentialElementStride(Element->getDataLayout()));
  return Stride;
}

/// Returns the address of the array element that \p Address is a part of.
static const Value *getElement(const Value *Address) {
  auto *Part = dyn_cast<GEPOperator>(Address);
  return Part && Part->getNumIndices() > 1 &&
                 Part->getSourceElementType()->isStructTy() &&
                 match(Part->getOperand(1), m_Zero())
             ? getElement(Part->getPointerOperand())
             : Address;
}

/// Whether the two are one value, or are computed in the same way.
static bool areAlike(const Value *Left, const Value *Right,
                     unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 8;
  auto *A = dyn_cast<Instruction>(Left), *B = dyn_cast<Instruction>(Right);
  if (Left == Right || !A || !B || Depth == MaxDepth)
    return Left == Right;
  return isa<GetElementPtrInst, BinaryOperator, CastInst, LoadInst>(A) &&
         A->isSameOperationAs(B) && all_of(A->operands(), [&](const Use &U) {
           return areAlike(U, B->getOperand(U.getOperandNo()), Depth + 1);
         });
}

static Value *getAccessedAddress(Instruction &Access) {
  return Access.getOperand(isa<StoreInst>(Access) ? 1 : 0);
}

/// Whether \p V, which has a stride, is computed with no narrow integers and no
/// floating-point numbers. It then wraps around too seldom for that to escape a
/// test of its first and last values.
static bool isComputedWidely(Value *V, const Loop &Loop) {
  if (Loop.isLoopInvariant(V))
    return true;
  return (V->getType()->isPointerTy() ||
          (V->getType()->isIntegerTy() &&
           V->getType()->getIntegerBitWidth() >= 32)) &&
         (isa<PHINode>(V) ||
          all_of(cast<Instruction>(V)->operands(), [&](Value *Operand) {
            return isComputedWidely(Operand, Loop);
          }));
}

std::optional<DependencesTy> DependencesTy::find(const Loop &Loop) {
  SmallVector<Instruction *> Accesses;
  bool HasOtherReads = false;
  for (BasicBlock *Block : Loop.blocks())
    for (Instruction &I : *Block)
      if (isa<LoadInst, StoreInst, AtomicRMWInst>(I))
        Accesses.push_back(&I);
      else if (auto *Call = dyn_cast<CallBase>(&I))
        HasOtherReads |= !isPureCall(*Call) && !isAssumeLikeIntrinsic(Call);

  // LLVM's other alias analyses compare addresses within one iteration.
  Function &F = *Loop.getHeader()->getParent();
  FunctionAnalysisManager NoAnalyses;
  TargetLibraryInfo Libraries = TargetLibraryAnalysis().run(F, NoAnalyses);
  TypeBasedAAResult TypeRules = TypeBasedAA().run(F, NoAnalyses);
  AAResults Types(Libraries);
  Types.addAAResult(TypeRules);

  auto HasRange = [&](Value *Address) {
    return getStride(Address, Loop) && isComputedWidely(Address, Loop);
  };
  DependencesTy Found(Loop);
  for (auto [Position, First] : enumerate(Accesses)) {
    if (HasOtherReads && !isa<LoadInst>(First))
      return std::nullopt;
    for (Instruction *Second : drop_begin(Accesses, Position + 1)) {
      Value *Left = getAccessedAddress(*First);
      Value *Right = getAccessedAddress(*Second);
      if ((isa<LoadInst>(First) && isa<LoadInst>(Second)) ||
          areAlike(getElement(Left), getElement(Right)))
        continue;
      const Value *Objects[] = {getUnderlyingObject(Left),
                                getUnderlyingObject(Right)};
      if (areAlike(Objects[0], Objects[1]))
        return std::nullopt;
      // No loop that writes to an alloca or lets one escape is spread.
      if (all_of(Objects, isIdentifiedObject) ||
          any_of(Objects, IsaPred<AllocaInst>) ||
          Types.isNoAlias(MemoryLocation::get(First),
                          MemoryLocation::get(Second)))
        continue;
      if (!HasRange(Left) || !HasRange(Right))
        return std::nullopt;
      Found.Pairs.emplace_back(First, Second);
    }
  }
  return Found;
}

/// Emits the value that \p V, which has a stride, takes in one iteration.
static Value *createValueIn(IRBuilder<> &B, Value *V, const Loop &Loop,
                            Value *Iteration) {
  if (Loop.isLoopInvariant(V))
    return V;
  if (isa<PHINode>(V))
    return Iteration;
  Instruction *Copy = cast<Instruction>(V)->clone();
  // The loop may skip the access in that iteration, so it promises nothing.
  Copy->dropPoisonGeneratingAnnotations();
  for (Use &Operand : Copy->operands())
    Operand = createValueIn(B, Operand, Loop, Iteration);
  return B.Insert(Copy);
}

namespace {
/// The memory that one access covers in all iterations.
struct AccessRangeTy {
  AccessRangeTy(IRBuilder<> &B, Instruction &Access, const Loop &Loop,
                Value *LastIteration) {
    Value *Address = getAccessedAddress(Access);
    auto In = [&](Value *Iteration) {
      Value *Pointer = createValueIn(B, Address, Loop, Iteration);
      return B.CreateFreeze(B.CreatePtrToInt(
          B.CreateAddrSpaceCast(Pointer, B.getPtrTy()), B.getInt64Ty()));
    };
    Stride = getStride(Address, Loop).value_or(0);
    Size = MemoryLocation::get(&Access).Size.getValue().getFixedValue();
    Value *First = In(Constant::getNullValue(LastIteration->getType()));
    Value *Last = In(LastIteration);
    Wraps =
        B.CreateICmpNE(B.CreateSub(Last, First),
                       B.CreateMul(B.CreateZExt(LastIteration, B.getInt64Ty()),
                                   B.getInt64(Stride)));
    Begin = Stride < 0 ? Last : First;
    End = B.CreateAdd(Stride < 0 ? First : Last, B.getInt64(Size));
  }

  int64_t Stride;
  uint64_t Size;
  Value *Begin, *End;
  /// Whether the address does not in fact move by Stride throughout.
  Value *Wraps;
};
} // namespace

Value *DependencesTy::createTest(IRBuilder<> &B, Value *Count) const {
  if (Pairs.empty())
    return nullptr;
  Value *Last = B.CreateSub(Count, ConstantInt::get(Count->getType(), 1));
  Value *MayMeet = B.getFalse();
  for (auto [First, Second] : Pairs) {
    AccessRangeTy Left(B, *First, *Body, Last), Right(B, *Second, *Body, Last);
    Value *Overlap = B.CreateAnd(B.CreateICmpULT(Left.Begin, Right.End),
                                 B.CreateICmpULT(Right.Begin, Left.End));
    // An update in place keeps each element within one iteration.
    if (Left.Stride == Right.Stride &&
        std::max(Left.Size, Right.Size) <=
            static_cast<uint64_t>(std::abs(Left.Stride)))
      Overlap = B.CreateAnd(Overlap, B.CreateICmpNE(Left.Begin, Right.Begin));
    MayMeet = B.CreateOr({MayMeet, Overlap, Left.Wraps, Right.Wraps});
  }
  return MayMeet;
}

} // namespace backhaul::plugin
