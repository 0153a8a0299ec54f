//===- AbsentArguments.cpp - Mapping an optional argument -----------------===//
//
// If an optional argument is absent, flang maps the null address, or a copy of
// the descriptor that it has not filled. Here the item becomes empty instead,
// and the region gets a null address, which is what `present` tests.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/fortran/MapItems.h"
#include "compiler/passes/mends/MendPasses.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace backhaul::plugin::fortran {

/// Returns the optional argument whose descriptor is copied to \p Copy if it is
/// present, or null if \p Copy is something else.
static Argument *findOptionalArgument(AllocaInst &Copy) {
  for (User *Use : Copy.users())
    if (auto *Fill = dyn_cast<MemCpyInst>(Use);
        Fill && Fill->getDest() == &Copy) {
      BasicBlock *Test = Fill->getParent()->getSinglePredecessor();
      Value *Source = nullptr;
      if (Test &&
          match(Test->getTerminator(),
                m_Br(m_SpecificICmp(ICmpInst::ICMP_NE,
                                    m_PtrToInt(m_Value(Source)), m_Zero()),
                     m_SpecificBB(Fill->getParent()), m_BasicBlock())))
        return dyn_cast<Argument>(Source);
    }
  return nullptr;
}

/// Returns the array of sizes of \p Item's construct, if it can be changed.
static Value *findWritableSizes(const MapItemTy &Item) {
  Function &F = *Item.Begin->getFunction();
  Value *Sizes = Item.findVariable(".offload_sizes");
  auto IsHere = [&](Use &U) {
    auto *I = dyn_cast<Instruction>(U.getUser());
    return I && I->getFunction() == &F;
  };
  if (!Sizes || !all_of(Sizes->uses(), IsHere))
    return nullptr;
  auto *Constants = dyn_cast<GlobalVariable>(Sizes);
  if (!Constants)
    return Sizes;
  AllocaInst *Copy = allocateInFrame(F, Constants->getValueType());
  Copy->takeName(Constants);
  Constants->replaceUsesWithIf(Copy, IsHere);
  IRBuilder<>(Item.Base).CreateStore(Constants->getInitializer(), Copy);
  return Copy;
}

static void nullOperandIf(IRBuilder<> &B, Value *Condition, Use &Operand) {
  Operand = B.CreateSelect(Condition,
                           Constant::getNullValue(Operand->getType()), Operand);
}

/// Flang reads the bounds of a pointer array from a copy of its descriptor,
/// which it makes even if the argument is absent. That copy then does nothing.
static void guardCopiesOf(Argument &Optional) {
  for (User *Use : make_early_inc_range(Optional.users()))
    if (auto *Copy = dyn_cast<MemCpyInst>(Use);
        Copy && Copy->getRawSource() == &Optional) {
      IRBuilder<> B(Copy);
      Copy->setSource(B.CreateSelect(B.CreateIsNull(&Optional),
                                     Copy->getRawDest(), &Optional));
    }
}

void mendAbsentArgument(const MapItemTy &Item) {
  Value *Object = getUnderlyingObject(Item.getBase());
  auto *Descriptor = dyn_cast<AllocaInst>(Object);
  Argument *Optional = Descriptor ? findOptionalArgument(*Descriptor)
                                  : dyn_cast<Argument>(Item.getBase());
  Value *Sizes = Optional ? findWritableSizes(Item) : nullptr;
  if (!Sizes)
    return;
  if (Descriptor)
    guardCopiesOf(*Optional);
  IRBuilder<> B(Item.Base);
  Value *IsAbsent = B.CreateIsNull(Optional);
  // The runtime reads the descriptor through the base of its elements' item.
  if (Descriptor && getUnderlyingObject(Item.getBegin()) != Descriptor)
    IRBuilder<>(Descriptor->getNextNode())
        .CreateStore(Constant::getNullValue(B.getPtrTy()), Descriptor);
  else if (Descriptor)
    nullOperandIf(B, IsAbsent, Item.Base->getOperandUse(0));
  nullOperandIf(B, IsAbsent, Item.Begin->getOperandUse(0));

  Instruction *Filled = Item.Begin;
  while (isa<StoreInst, GetElementPtrInst>(Filled))
    Filled = Filled->getNextNode();
  B.SetInsertPoint(Filled);
  Value *Size = elementOf(B, Sizes, Item.Index);
  B.CreateStore(B.CreateSelect(IsAbsent, B.getInt64(0),
                               B.CreateLoad(B.getInt64Ty(), Size)),
                Size);

  // The region's version for the host gets the descriptor too.
  if (Descriptor)
    for (Use &U : make_early_inc_range(Descriptor->uses()))
      if (getCalleeName(U.getUser()).starts_with("__omp_offloading_")) {
        B.SetInsertPoint(cast<Instruction>(U.getUser()));
        nullOperandIf(B, B.CreateIsNull(Optional), U);
      }
}

} // namespace backhaul::plugin::fortran
