//===- Temporaries.cpp - Variables that flang fails to make private -------===//
//
// Flang lets the threads of `teams loop` share the indices of the `do` loops in
// its body, which gives wrong results. It also has a `simd` loop write its last
// index to a shared variable, which would cost barriers. No program can tell if
// such a variable becomes private, as long as each iteration assigns to it
// before it reads it, and no other code reads it.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/fortran/Translation.h"

#include "llvm/IR/Dominators.h"

using namespace llvm;

namespace backhaul::plugin::fortran {

static bool isAssignmentTo(const User *Use, const Value &Address) {
  auto *Store = dyn_cast<StoreInst>(Use);
  return Store && Store->isSimple() && Store->getValueOperand() != &Address;
}

static bool isAssignedFirst(Instruction &Address) {
  DominatorTree Dominators(*Address.getFunction());
  return all_of(Address.users(), [&](User *Use) {
    return any_of(Address.users(), [&](User *First) {
      return isAssignmentTo(First, Address) &&
             (First == Use ||
              Dominators.dominates(First, cast<Instruction>(Use)));
    });
  });
}

static bool isBodyOfParallelLoop(Function &F) {
  return F.hasOneUse() &&
         getCalleeName(F.user_back()).contains("_for_static_loop_");
}

/// Follows \p Address into the bodies of loops, and adds the values that it has
/// there to \p InLoops. Returns whether the variable is only a temporary.
static bool findTemporaryUses(Instruction &Address,
                              SmallVectorImpl<Instruction *> &InLoops) {
  if (isBodyOfParallelLoop(*Address.getFunction())) {
    InLoops.push_back(&Address);
    return isAssignedFirst(Address);
  }
  return all_of(Address.users(), [&](User *Use) {
    if (isAssignmentTo(Use, Address))
      return true;
    auto *Store = dyn_cast<StoreInst>(Use);
    LoadInst *Field = Store ? findFieldLoad(*Store) : nullptr;
    return Field && findTemporaryUses(*Field, InLoops);
  });
}

void privatizeTemporaries(Function &Kernel) {
  for (AllocaInst *Variable : findAll<AllocaInst>(Kernel)) {
    SmallVector<Instruction *> InLoops;
    if (!Variable->isStaticAlloca() || !findTemporaryUses(*Variable, InLoops))
      continue;
    for (Instruction *Address : InLoops) {
      Instruction *Copy = Variable->clone();
      Copy->setDebugLoc({});
      Copy->insertBefore(Address->getFunction()->front().begin());
      Address->replaceAllUsesWith(Copy);
    }
  }
}

} // namespace backhaul::plugin::fortran
