//===- Collapse.cpp - Collapsed loops without division --------------------===//
//
// Clang numbers the iterations of collapsed loops in one sequence, and divides
// that number by the loops' lengths, in 64 bits, in every iteration. All those
// values are positive. Here a division becomes a multiplication by a reciprocal
// that is computed once for each thread.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/kernels/KernelPasses.h"

using namespace llvm;

namespace backhaul::plugin {

/// Whether clang computes \p V from the loop's index. The program's own code
/// reads only the variables that clang then sets.
static bool dependsOnIndex(Value *V, const AllocaInst &Index) {
  if (auto *Load = dyn_cast<LoadInst>(V))
    return Load->getPointerOperand() == &Index;
  return isa<BinaryOperator, CastInst>(V) &&
         any_of(cast<User>(V)->operands(),
                [&](Value *Operand) { return dependsOnIndex(Operand, Index); });
}

/// Whether \p V is arithmetic on clang's copies of the loops' bounds.
static bool isMadeOfBounds(Value *V) {
  if (auto *Load = dyn_cast<LoadInst>(V))
    return isa<AllocaInst>(Load->getPointerOperand());
  return isa<ConstantInt>(V) ||
         (isa<BinaryOperator, CastInst>(V) &&
          all_of(cast<User>(V)->operands(), isMadeOfBounds));
}

static Value *cloneExpression(IRBuilder<> &B, Value *V) {
  if (isa<Constant, AllocaInst>(V))
    return V;
  Instruction *Copy = cast<Instruction>(V)->clone();
  for (Use &Operand : Copy->operands())
    Operand = cloneExpression(B, Operand);
  return B.Insert(Copy);
}

/// Calls a function of the runtime that LLVM may merge and hoist before it is
/// linked in. It takes and returns 64-bit integers.
static Value *callArithmetic(IRBuilder<> &B, StringRef Name,
                             ArrayRef<Value *> Arguments) {
  auto Widened = to_vector(map_range(
      Arguments, [&](Value *V) { return B.CreateZExt(V, B.getInt64Ty()); }));
  CallInst *Call = callRuntime(B, B.getInt64Ty(), Name, Widened);
  Function &Callee = *Call->getCalledFunction();
  Callee.setDoesNotAccessMemory();
  for (auto Kind :
       {Attribute::NoUnwind, Attribute::WillReturn, Attribute::Speculatable})
    Callee.addFnAttr(Kind);
  return B.CreateTrunc(Call, Arguments.front()->getType());
}

bool prepareCollapsedLoop(const ClangLoopTy &Loop, bool MayReorder) {
  // Clang sets the loops' own variables at the top of the body.
  BasicBlock &Top = *Loop.Body->getHeader()->getTerminator()->getSuccessor(0);
  SmallVector<Instruction *> Divisions;
  for (Instruction &I : Top)
    if (is_contained({Instruction::SDiv, Instruction::UDiv}, I.getOpcode()) &&
        dependsOnIndex(I.getOperand(0), *Loop.Index) &&
        isMadeOfBounds(I.getOperand(1)) &&
        !dependsOnIndex(I.getOperand(1), *Loop.Index))
      Divisions.push_back(&I);
  if (Divisions.empty())
    return false;

  IRBuilder<> B(Loop.Init);
  Value *Last = B.CreateLoad(Loop.Index->getAllocatedType(), Loop.Upper);
  if (MayReorder) {
    SmallVector<Instruction *> Loads;
    for (User *Use : Loop.Index->users())
      if (auto *Load = dyn_cast<LoadInst>(Use);
          Load && Loop.Body->contains(Load) &&
          Load->getParent() != Loop.Body->getHeader() &&
          !is_contained(Load->users(), Loop.Step->getValueOperand()))
        Loads.push_back(Load);
    // The last division is by the length of the innermost loop.
    B.SetInsertPoint(&Top, Top.begin());
    Value *Row = cloneExpression(B, Divisions.back()->getOperand(1));
    Value *Tiled =
        callArithmetic(B, "__backhaul_tile",
                       {B.CreateLoad(Last->getType(), Loop.Index), Row, Last});
    for (Instruction *Load : Loads) {
      Load->replaceAllUsesWith(Tiled);
      Load->eraseFromParent();
    }
  }

  bool HasSetUp = false;
  for (Instruction *Division : Divisions) {
    Value *Divisor = Division->getOperand(1);
    B.SetInsertPoint(Division);
    if (isa<Constant>(Divisor)) {
      Division->replaceAllUsesWith(
          B.CreateUDiv(Division->getOperand(0), Divisor));
    } else {
      Value *Reciprocal = callArithmetic(B, "__backhaul_reciprocal", Divisor);
      Division->replaceAllUsesWith(
          callArithmetic(B, "__backhaul_divide",
                         {Division->getOperand(0), Divisor, Reciprocal, Last}));
      HasSetUp = true;
    }
    Division->eraseFromParent();
  }
  return HasSetUp;
}

} // namespace backhaul::plugin
