//===- Modes.cpp - Which threads run a kernel's sequential code -----------===//
//
// Flang marks a kernel as SPMD by the way its constructs nest. Every thread
// would then also run the statements between them, such as `x = x + 1`. So a
// kernel stays SPMD only if no program could tell. Any other becomes generic,
// and the kernel passes may yet run it in lockstep.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/fortran/Translation.h"
#include "compiler/passes/kernels/Guards.h"
#include "compiler/passes/runtime/AddressUses.h"

#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"

using namespace llvm;

namespace backhaul::plugin::fortran {

/// Whether the kernel puts the address of \p Variable into a descriptor.
static bool isDescribed(Value &Variable) {
  return any_of(Variable.users(), [](User *Use) {
    return isa<InsertValueInst>(Use) ||
           (isa<GetElementPtrInst>(Use) && isDescribed(*Use));
  });
}

/// Whether the kernel's own code may read \p Variable after \p Region.
static bool mayReadAfter(AllocaInst &Variable, const ParallelTy &Region) {
  DominatorTree Dominators(*Variable.getFunction());
  return any_of(Variable.users(), [&](User *Use) {
    if (auto *Store = dyn_cast<StoreInst>(Use))
      return Store->getPointerOperand() != &Variable &&
             !findCapturingParameter(*Store);
    return !isa<LoadInst>(Use) || !Dominators.dominates(Use, Region.Call);
  });
}

/// Whether each thread may have its own copy of \p Variable, unless
/// shareTeamVariables() sees that the region writes it.
static bool mayReplicate(AllocaInst &Variable, const ParallelTy &Region) {
  if (!Variable.isStaticAlloca() || isDescribed(Variable))
    return false;
  // Fortran passes scalars by their address, so many seem to escape. In a
  // distribute loop, no barrier could hand on what a procedure writes to them.
  return !AddressUsesTy(Variable).Escapes ||
         (Region.distributes() && !mayReadAfter(Variable, Region));
}

static bool mayRunInAllThreads(Function &Kernel) {
  SmallVector<ParallelTy, 4> Regions = ParallelTy::findAll(Kernel);
  GuardsTy Writes;
  return Regions.size() == 1 && LoopsTy(Kernel).Loops.empty() &&
         Writes.plan(Kernel, [](BasicBlock &) { return true; }).empty() &&
         Writes.getGuarded().empty() &&
         all_of(findAll<AllocaInst>(Kernel), [&](AllocaInst *Variable) {
           return mayReplicate(*Variable, Regions.front());
         });
}

/// Whether \p I may order what one thread writes before what another reads.
static bool maySynchronize(Instruction &I) {
  static constexpr StringLiteral Harmless[] = {"__kmpc_distribute_static_",
                                               "__kmpc_for_static_",
                                               "__kmpc_nvptx_",
                                               "_FortranA",
                                               "__backhaul_fortran_malloc",
                                               "__backhaul_fortran_free",
                                               "omp_get_",
                                               "llvm."};
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return I.isAtomic() || I.isVolatile();
  Function *Callee = Call->getCalledFunction();
  return !Callee || (Callee->isDeclaration() &&
                     !startsWithAny(Callee->getName(), Harmless));
}

/// In a region without synchronisation, no thread can rely on what another one
/// writes. So the threads need not share any variable that the region is the
/// last to use. Many programs have such variables without calling them private.
static void keepVariablesPrivate(const ParallelTy &Region) {
  for (Function *F : findReachable(Region.getOutlined()))
    if (any_of(instructions(*F), maySynchronize))
      return;
  for (AllocaInst *Variable : findAll<AllocaInst>(*Region.Call->getFunction()))
    if (AddressUsesTy Uses(*Variable); Uses.IsWritten &&
                                       Uses.Reducers.empty() &&
                                       !mayReadAfter(*Variable, Region))
      addTag(*Variable, PrivateTag);
}

/// Flang's variable for a scalar that is passed by value gets that value before
/// the kernel starts. If it moves to shared memory, a late worker would undo
/// what the main thread has stored since.
static void initializeVariablesAfterStart(const KernelTy &Kernel) {
  BasicBlock &Entry = *Kernel.Init->getParent();
  BasicBlock::iterator Start = Entry.getTerminator()->getSuccessor(0)->begin();
  for (Instruction &I : make_early_inc_range(Entry))
    if (isa<StoreInst>(I))
      I.moveBefore(Start);
}

void chooseMode(const KernelTy &Kernel) {
  initializeVariablesAfterStart(Kernel);
  bool IsSPMD =
      !(Kernel.get(KernelTy::Mode) & omp::OMP_TGT_EXEC_MODE_GENERIC) &&
      mayRunInAllThreads(Kernel.getFunction());
  Kernel.set(KernelTy::Mode, IsSPMD ? omp::OMP_TGT_EXEC_MODE_SPMD
                                    : omp::OMP_TGT_EXEC_MODE_GENERIC);
  if (IsSPMD)
    keepVariablesPrivate(ParallelTy::findAll(Kernel.getFunction()).front());
}

} // namespace backhaul::plugin::fortran
