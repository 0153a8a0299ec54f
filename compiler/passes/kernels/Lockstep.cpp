//===- Lockstep.cpp - Generic kernels without workers ---------------------===//
//
// In a generic kernel, the main thread wakes the workers for each parallel
// region, and what they share goes through memory. In lockstep, all threads run
// the sequential code instead, so each has the values in its own registers.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/kernels/Guards.h"
#include "compiler/passes/kernels/KernelPasses.h"
#include "compiler/passes/runtime/AddressUses.h"

#include "llvm/ADT/SetOperations.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace backhaul::plugin {

/// One copy for the team is cheaper than one for each thread above this size.
static constexpr uint64_t MaxReplicatedBytes = 64;

namespace {

class LockstepTy {
public:
  explicit LockstepTy(const KernelTy &Kernel)
      : Kernel(Kernel), F(Kernel.getFunction()),
        Regions(ParallelTy::findAll(F)) {}

  ObstacleTy run(bool MaySplit) {
    for (const ParallelTy &Region : Regions)
      if (!PatternMatch::match(Region.getCondition(), PatternMatch::m_One()))
        return "a parallel region has an if clause";
    if (ObstacleTy Obstacle = placeVariables(); !Obstacle.empty())
      return Obstacle;
    SmallPtrSet<BasicBlock *, 4> Final =
        getFinalBlocks(ReductionTy::findAll(F));
    GuardsTy Guards;
    if (ObstacleTy Obstacle = Guards.plan(
            F, [&](BasicBlock &Block) { return !Final.contains(&Block); });
        !Obstacle.empty())
      return Obstacle;

    if (MaySplit && !HasTeamVariables)
      split(Guards);
    for (const ParallelTy &Region : Regions)
      if (mayWriteMemory(Region.getOutlined()))
        addCallFlags(*Region.Call, RegionNeedsBarriers);
    for (const ReductionTy &Reduction : Replicated)
      addCallFlags(*Reduction.Call, ReductionIsForAll);
    for (AllocaInst *Variable : findAll<AllocaInst>(F))
      addTag(*Variable, PrivateTag);
    Guards.apply();
    Kernel.set(KernelTy::Mode, omp::OMP_TGT_EXEC_MODE_GENERIC_SPMD);
    return {};
  }

private:
  /// Moves to shared memory the variables of which the threads cannot each have
  /// a copy. That is right for the generic kernel too.
  ObstacleTy placeVariables() {
    SmallVector<AllocaInst *> Shared, Reduced;
    SmallPtrSet<Function *, 4> Reducers;
    for (AllocaInst *Variable : findAll<AllocaInst>(F)) {
      if (!Variable->isStaticAlloca())
        return "it has a variable-length array";
      AddressUsesTy Uses(*Variable);
      if (Uses.IsWritten || Uses.Escapes ||
          (Uses.IsCaptured && getSize(*Variable) > MaxReplicatedBytes)) {
        Shared.push_back(Variable);
      } else if (getSize(*Variable) > MaxThreadVariable) {
        return "it has a large array";
      } else if (!Uses.Reducers.empty()) {
        Reduced.push_back(Variable);
        set_union(Reducers, Uses.Reducers);
      }
    }
    if (!all_of(Reducers, [&](Function *Reducer) {
          return replicateReductions(*Reducer, Reduced);
        })) {
      Replicated.clear();
      append_range(Shared, Reduced);
    }
    uint64_t Size = 0;
    for (AllocaInst *Variable : Shared)
      Size += getSize(*Variable);
    if (Size > MaxSharedBytes)
      return "its variables do not fit into shared memory";
    for (AllocaInst *Variable : Shared)
      moveToSharedMemory(*Variable);
    HasTeamVariables = !Shared.empty();
    return {};
  }

  /// Checks that all threads may run the last step of the reductions in
  /// \p Reducer, because that writes only to their copies of \p Variables.
  bool replicateReductions(Function &Reducer,
                           ArrayRef<AllocaInst *> Variables) {
    if (none_of(Regions, [&](const ParallelTy &Region) {
          return &Region.getOutlined() == &Reducer;
        }))
      return false;
    for (User *Use : Reducer.users())
      if (std::optional<ParallelTy> Region = ParallelTy::match(Use);
          !Region || Region->Call->getFunction() != &F ||
          !Region->takesAllThreads())
        return false;
    SmallPtrSet<const Value *, 4> Copies;
    for (StoreInst *Store : findAll<StoreInst>(F))
      if (Argument *Parameter = findCapturingParameter(*Store);
          Parameter && is_contained(Variables, getUnderlyingObject(
                                                   Store->getValueOperand())))
        Copies.insert(Parameter);
    // A region that inlining has copied must get a copy in each place.
    for (StoreInst *Store : findAll<StoreInst>(F))
      if (!is_contained(Variables,
                        getUnderlyingObject(Store->getValueOperand())) &&
          Copies.contains(findCapturingParameter(*Store)))
        return false;
    for (const ReductionTy &Reduction : ReductionTy::findAll(Reducer)) {
      for (BasicBlock *Block : Reduction.getFinalBlocks())
        for (Instruction &I : *Block)
          if (!writesOnlyTo(I, Copies))
            return false;
      Replicated.push_back(Reduction);
    }
    return true;
  }

  /// Whether \p I writes only to \p Allowed and to allocas. A call counts as
  /// writing to its arguments, which holds for a combiner.
  static bool writesOnlyTo(Instruction &I,
                           const SmallPtrSetImpl<const Value *> &Allowed) {
    if (!I.mayWriteToMemory())
      return true;
    SmallVector<const Value *> Objects;
    if (auto *Store = dyn_cast<StoreInst>(&I))
      getUnderlyingObjects(Store->getPointerOperand(), Objects);
    else if (auto *Call = dyn_cast<CallBase>(&I))
      for (Value *Argument : Call->args()) {
        if (Argument->getType()->isPointerTy())
          getUnderlyingObjects(Argument, Objects);
      }
    else
      return false;
    return all_of(Objects, [&](const Value *Object) {
      return isa<AllocaInst>(Object) || Allowed.contains(Object);
    });
  }

  /// Whether a region may write to memory that other threads read.
  bool mayWriteMemory(Function &Outlined) const {
    SmallPtrSet<BasicBlock *, 4> Final = getFinalBlocks(Replicated);
    GuardsTy Writes;
    return !Writes
                .plan(
                    Outlined,
                    [&](BasicBlock &Block) { return !Final.contains(&Block); })
                .empty() ||
           !Writes.getGuarded().empty() ||
           !ParallelTy::findAll(Outlined).empty();
  }

  /// Outside the distribute loop a block stays one team, so all regions and
  /// writes must be inside.
  void split(const GuardsTy &Guards) {
    SmallVector<CallBase *> Ranks = findCalls(F, LoopRankName);
    if (Ranks.size() != 1 || Regions.empty())
      return;
    LoopsTy Loops(F);
    Loop *Distribute = findLoopOf(*Ranks.front(), Loops);
    auto IsInside = [&](Instruction *I) {
      return Distribute && Loops.isInside(*Distribute, *I->getParent());
    };
    if (!all_of(Guards.getGuarded(), IsInside) ||
        !all_of(Regions, [&](const ParallelTy &Region) {
          return IsInside(Region.Call) && Region.takesAllThreads();
        }))
      return;
    SmallVector<CallBase *> Inner =
        findCalls(Regions.front().getOutlined(), LoopRankName);
    splitBlock(Kernel, *Ranks.front(),
               Inner.empty() ? nullptr : Inner.front()->getArgOperand(1));
    for (const ReductionTy &Reduction : ReductionTy::findAll(F))
      addCallFlags(*Reduction.Call, ReductionIsSpaced);
  }

  const KernelTy &Kernel;
  Function &F;
  SmallVector<ParallelTy, 4> Regions;
  /// The reductions whose result every thread adds to its own copies.
  SmallVector<ReductionTy, 4> Replicated;
  bool HasTeamVariables = false;
};

} // namespace

ObstacleTy runInLockstep(const KernelTy &Kernel, bool MaySplit,
                         ModuleAnalysisManager &Analyses) {
  Function &F = Kernel.getFunction();
  if (ObstacleTy Obstacle = inlineCalls(F); !Obstacle.empty())
    return Obstacle;
  simplify(F, Analyses);
  for (const ParallelTy &Region : ParallelTy::findAll(F))
    simplify(Region.getOutlined(), Analyses);
  return LockstepTy(Kernel).run(MaySplit);
}

} // namespace backhaul::plugin
