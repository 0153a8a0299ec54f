//===- CallbackLoops.cpp - Flang's worksharing and distribute loops -------===//
//
// Flang makes a function of a loop's body, and asks the runtime to call it for
// the iterations from zero up to a count. It passes on neither the schedule nor
// `nowait` nor `ordered`. Here each such call becomes the loop that clang would
// emit, with clang's default schedules.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/fortran/Translation.h"
#include "compiler/passes/kernels/Survey.h"

#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace backhaul::plugin::fortran {

/// The count is followed by the number of threads, if the loop is over threads,
/// by the chunk sizes, and by a hint.
static constexpr unsigned AfterCount = 4;

namespace {

class CallbackLoopTy {
public:
  CallbackLoopTy(CallBase &Call, bool IsOverTeams, bool IsOverThreads)
      : Call(Call), Body(*cast<Function>(Call.getArgOperand(1))),
        Count(Call.getArgOperand(3)), IndexType(Count->getType()),
        IsOverTeams(IsOverTeams), IsOverThreads(IsOverThreads),
        IsOrdered(!findCalls(Body, "__kmpc_ordered").empty()), B(&Call) {}

  void expand() {
    checkArguments();
    for (AllocaInst **Variable : {&Index, &Lower, &Upper, &Stride})
      *Variable = createVariable(B, IndexType);
    IsLast = createVariable(B, B.getInt32Ty());

    // An empty loop has no last index.
    Instruction *After = Call.getNextNode();
    Instruction *Start = SplitBlockAndInsertIfThen(
        B.CreateIsNotNull(Count), Call.getIterator(), /*Unreachable=*/false);
    BasicBlock *Exit = Call.getParent();
    BasicBlock *Header = addBlock(), *Top = addBlock();
    Start->setSuccessor(0, Header);
    B.SetInsertPoint(Start);
    B.SetCurrentDebugLocation(Call.getDebugLoc());
    Value *Continues =
        IsOrdered ? createOrderedTest(*Header) : createStaticTest(*Header);
    B.CreateCondBr(Continues, Top, Exit);

    B.SetInsertPoint(Top);
    LoadInst *Iteration = B.CreateLoad(IndexType, IsOrdered ? Lower : Index);
    createStep();
    B.CreateBr(Header);
    moveCallAfter(*Iteration);
    inlineOutlined(Body, {Iteration, Call.getArgOperand(2)}, Call);
    markLoopVariables(*Iteration);
    if (!IsOrdered)
      separateDivisions(*Iteration);

    // A barrier is right with `nowait` too.
    B.SetInsertPoint(After);
    if (!IsOverTeams)
      callAsClang(B, B.getVoidTy(), "__kmpc_barrier");
  }

private:
  void checkArguments() {
    for (Value *Chunk :
         drop_end(drop_begin(Call.args(), AfterCount + IsOverThreads)))
      if (!PatternMatch::match(Chunk, PatternMatch::m_Zero()))
        refuse(Call, "a loop whose chunk size is passed in an unknown way");
    // This question would make the kernel count as observing its geometry.
    if (Value *Threads = Call.getArgOperand(AfterCount); IsOverThreads) {
      if (auto *Cast = dyn_cast<CastInst>(Threads))
        Threads = Cast->getOperand(0);
      if (getCalleeName(Threads) == "omp_get_num_threads")
        replaceCall(*cast<CallBase>(Threads), B.getInt32(0));
    }
  }

  BasicBlock *addBlock() {
    return BasicBlock::Create(B.getContext(), "", Call.getFunction(),
                              Call.getParent());
  }

  Value *getIndex(uint64_t Number) const {
    return ConstantInt::get(IndexType, Number);
  }

  CallInst *callForIndex(Type *Result, const Twine &Name,
                         ArrayRef<Value *> Arguments = {}) {
    return callAsClang(B, Result,
                       Name + (IndexType->isIntegerTy(32) ? "_4u" : "_8u"),
                       Arguments);
  }

  /// Narrows the bounds to the part that \p Schedule gives to the caller.
  void divide(const Twine &Name, ClangScheduleTy Schedule) {
    callForIndex(B.getVoidTy(), Name,
                 {B.getInt32(Schedule), IsLast, Lower, Upper, Stride,
                  getIndex(1), getIndex(1)});
  }

  /// These two emit the loop's set-up, and return its test in \p Header.
  Value *createStaticTest(BasicBlock &Header) {
    B.CreateStore(getIndex(0), Lower);
    B.CreateStore(B.CreateSub(Count, getIndex(1)), Upper);
    if (IsOverTeams)
      divide("__kmpc_distribute_static_init", ClangDistribute);
    Value *Last = B.CreateLoad(IndexType, Upper);
    if (IsOverThreads)
      divide("__kmpc_for_static_init", ClangStaticChunked);
    B.CreateStore(B.CreateLoad(IndexType, Lower), Index);
    B.SetInsertPoint(&Header);
    return B.CreateICmpULE(B.CreateLoad(IndexType, Index), Last);
  }

  Value *createOrderedTest(BasicBlock &Header) {
    callForIndex(B.getVoidTy(), "__kmpc_dispatch_init",
                 {B.getInt32(ClangOrdered + ClangStaticChunked), getIndex(0),
                  B.CreateSub(Count, getIndex(1)), getIndex(1), getIndex(1)});
    B.SetInsertPoint(&Header);
    return B.CreateIsNotNull(callForIndex(B.getInt32Ty(),
                                          "__kmpc_dispatch_next",
                                          {IsLast, Lower, Upper, Stride}));
  }

  void createStep() {
    if (IsOrdered) {
      callForIndex(B.getVoidTy(), "__kmpc_dispatch_fini");
      return;
    }
    Value *Old = B.CreateLoad(IndexType, Index);
    Value *Step = IsOverThreads ? B.CreateLoad(IndexType, Stride) : getIndex(1);
    B.CreateStore(B.CreateAdd(Old, Step), Index);
  }

  /// The stores that fill the body's record must stay in the call's block.
  void moveCallAfter(Instruction &Place) {
    Value *Record = Call.getArgOperand(2);
    Call.moveAfter(&Place);
    for (StoreInst *Store : findAll<StoreInst>(*Call.getFunction()))
      if (getUnderlyingObject(Store->getPointerOperand(), 1) == Record)
        Store->moveAfter(&Place);
  }

  /// Returns the operation \p Opcode whose first operand is \p Dividend.
  static Instruction *findDivision(Value &Dividend, unsigned Opcode) {
    for (User *Use : Dividend.users())
      if (auto *I = cast<Instruction>(Use);
          I->getOpcode() == Opcode && I->getOperand(0) == &Dividend)
        return I;
    return nullptr;
  }

  /// Flang computes each loop variable as a number times the step, plus the
  /// start. That lies within the loop's bounds, so it cannot overflow. Once
  /// LLVM knows this, neighbouring elements share the arithmetic of one
  /// address.
  static void markLoopVariables(Value &Number) {
    using namespace PatternMatch;
    for (User *Use : Number.users())
      if (match(Use, m_CombineOr(m_UDiv(m_Specific(&Number), m_Value()),
                                 m_URem(m_Specific(&Number), m_Value())))) {
        markLoopVariables(*Use);
      } else if (Use->hasOneUse() &&
                 match(
                     Use->user_back(),
                     m_Add(m_Mul(m_Specific(&Number), m_Value()), m_Value()))) {
        cast<Instruction>(Use)->setHasNoSignedWrap();
        cast<Instruction>(Use->user_back())->setHasNoSignedWrap();
      }
  }

  /// For `collapse`, flang divides the iteration's number by the length of the
  /// innermost loop, that quotient by the next length, and so on. Clang divides
  /// the number itself by products of lengths, the innermost length last.
  void separateDivisions(LoadInst &Iteration) {
    SmallVector<Instruction *> Quotients, Remainders;
    SmallVector<Value *> Divisors;
    IRBuilder<> Before(cast<Instruction>(findStoreInto(*Upper)));
    for (Value *Rest = &Iteration;; Rest = Quotients.back()) {
      Instruction *Quotient = findDivision(*Rest, Instruction::UDiv);
      Instruction *Remainder = findDivision(*Rest, Instruction::URem);
      if (!Quotient || !Remainder)
        break;
      Value *Length = Quotient->getOperand(1);
      Divisors.push_back(Divisors.empty()
                             ? Length
                             : Before.CreateMul(Divisors.back(), Length));
      Quotients.push_back(Quotient);
      Remainders.push_back(Remainder);
    }
    for (Instruction *Remainder : Remainders) {
      B.SetInsertPoint(Remainder);
      Value *Dividend = Remainder->getOperand(0);
      Instruction *Quotient = findDivision(*Dividend, Instruction::UDiv);
      Remainder->replaceAllUsesWith(B.CreateSub(
          Dividend, B.CreateMul(Quotient, Remainder->getOperand(1))));
      Remainder->eraseFromParent();
    }
    B.SetInsertPoint(Iteration.getNextNode());
    for (auto [Quotient, Divisor] : reverse(zip_equal(Quotients, Divisors))) {
      Value *Loaded = Divisor;
      if (!isa<Constant>(Divisor)) {
        AllocaInst *Copy = createVariable(B, IndexType);
        Before.CreateStore(Divisor, Copy);
        Loaded = B.CreateLoad(IndexType, Copy);
      }
      Quotient->replaceAllUsesWith(B.CreateUDiv(&Iteration, Loaded));
    }
    for (Instruction *Quotient : Quotients)
      Quotient->eraseFromParent();
  }

  static User *findStoreInto(AllocaInst &Variable) {
    return *find_if(Variable.users(), IsaPred<StoreInst>);
  }

  CallBase &Call;
  Function &Body;
  Value *Count;
  Type *IndexType;
  bool IsOverTeams;
  bool IsOverThreads;
  bool IsOrdered;
  IRBuilder<> B;
  AllocaInst *Index = nullptr, *Lower = nullptr, *Upper = nullptr,
             *Stride = nullptr, *IsLast = nullptr;
};

} // namespace

/// Only the loop that is around an ordered region can make it wait its turn.
static CallBase &findOrderedLoop(CallBase &Ordered) {
  for (User *Use : Ordered.getFunction()->users())
    if (getCalleeName(Use).starts_with("__kmpc_for_static_loop_"))
      return *cast<CallBase>(Use);
  refuse(Ordered, "an ordered region outside the text of a do loop");
}

void serializeOrderedLoops(Module &M) {
  for (CallBase *Ordered : callsOf(M, "__kmpc_ordered")) {
    Use &NumThreads = findOrderedLoop(*Ordered).getArgOperandUse(AfterCount);
    NumThreads = ConstantInt::get(NumThreads->getType(), 1);
    Ordered->eraseFromParent();
  }
  for (CallBase *End : callsOf(M, "__kmpc_end_ordered"))
    End->eraseFromParent();
}

void expandLoops(Module &M) {
  for (CallBase *Ordered : callsOf(M, "__kmpc_ordered"))
    findOrderedLoop(*Ordered);
  for (StringRef Kind : {"for", "distribute_for", "distribute"})
    for (StringRef Width : {"4u", "8u"})
      // Inlining a body replaces the calls in it.
      for (std::string Name =
               ("__kmpc_" + Kind + "_static_loop_" + Width).str();
           !callsOf(M, Name).empty();)
        CallbackLoopTy(*callsOf(M, Name).front(),
                       Kind.starts_with("distribute"), Kind.ends_with("for"))
            .expand();
}

} // namespace backhaul::plugin::fortran
