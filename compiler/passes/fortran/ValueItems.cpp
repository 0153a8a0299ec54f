//===- ValueItems.cpp - Scalars that flang passes by value ----------------===//
//
// Flang passes a small scalar by value unless a clause maps it. That is wrong
// for a character variable, which OpenMP maps `tofrom`, and for an optional
// argument. The kernel, which is compiled apart, expects the value. So this
// file can only warn, where the host's version of the region shows that it
// matters.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/fortran/MapItems.h"

#include "llvm/IR/DiagnosticInfo.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace backhaul::plugin::fortran {

/// Whether \p IsWanted holds for a use of \p Address, here or in the body of a
/// construct.
static bool hasUse(Value &Address, bool (*IsWanted)(Use &)) {
  return any_of(Address.uses(), [&](Use &U) {
    auto *Store = dyn_cast<StoreInst>(U.getUser());
    if (Store && U.getOperandNo() != StoreInst::getPointerOperandIndex()) {
      LoadInst *Field = findFieldLoad(*Store);
      return Field && hasUse(*Field, IsWanted);
    }
    return isa<GetElementPtrInst>(U.getUser()) ? hasUse(*U.getUser(), IsWanted)
                                               : IsWanted(U);
  });
}

static bool isAssignment(Use &U) {
  auto *Copy = dyn_cast<MemIntrinsic>(U.getUser());
  return Copy ? &U == &Copy->getRawDestUse() : isa<StoreInst>(U.getUser());
}

static bool isPresenceTest(Use &U) {
  return any_of(U.getUser()->users(), [&](User *Test) {
    return match(Test, m_ICmp(m_PtrToInt(m_Specific(U)), m_Zero()));
  });
}

/// Returns the load of the variable whose value \p Item is, if it is one.
static LoadInst *findPassedValue(const MapItemTy &Item) {
  auto *Word = dyn_cast<LoadInst>(Item.getBase());
  if (!Word || !Word->getPointerOperand()->getName().starts_with(".casted"))
    return nullptr;
  auto *Fill = dyn_cast_or_null<StoreInst>(Word->getPrevNode());
  return Fill ? dyn_cast<LoadInst>(Fill->getValueOperand()) : nullptr;
}

void checkValueItem(const MapItemTy &Item) {
  LoadInst *Passed = findPassedValue(Item);
  // A region's id is named ".FUNCTION.region_id".
  Value *Id = Passed ? Item.findVariable(".__omp_offloading_") : nullptr;
  if (!Id)
    return;
  StringRef Region = Id->getName().drop_front().rsplit('.').first;
  SmallVector<CallBase *> OnHost = callsOf(*Passed->getModule(), Region);
  if (OnHost.empty())
    return;
  auto Warn = [&](const Twine &Variable) {
    Passed->getContext().diagnose(DiagnosticInfoGeneric(
        "flang passes " + Variable + " by value to " + Region +
            ", which gives wrong results; list it in a map clause",
        DS_Warning));
  };
  for (auto [Actual, Parameter] :
       zip(OnHost.front()->args(),
           OnHost.front()->getCalledFunction()->args())) {
    if (Actual != Passed->getPointerOperand())
      continue;
    if (Passed->getType()->isArrayTy() && hasUse(Parameter, isAssignment))
      Warn("an assigned character variable");
    if (hasUse(Parameter, isPresenceTest))
      Warn("an optional argument");
  }
}

} // namespace backhaul::plugin::fortran
