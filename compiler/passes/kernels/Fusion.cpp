//===- Fusion.cpp - One loop over the whole grid --------------------------===//
//
// For a combined loop, clang emits a loop over chunks of one iteration for each
// thread, and starts a parallel region for each chunk. Fused, private variables
// are made and reduced once. Every thread has the same iterations as before,
// unless num_threads leaves a part of each team idle.
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/kernels/KernelPasses.h"

#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"

using namespace llvm;

namespace backhaul::plugin {

/// Whether \p Loop has clang's default chunk size, the number of threads.
static bool hasDefaultChunks(const StaticLoopTy &Loop) {
  Value *Chunk = Loop.getChunk();
  if (auto *Cast = dyn_cast<CastInst>(Chunk))
    Chunk = Cast->getOperand(0);
  return Loop.getSchedule() == ClangDistributeChunked &&
         getCalleeName(Chunk) == "__kmpc_get_hardware_num_threads_in_block";
}

/// Whether \p F calls an observer, or other code that may ask for its team.
static bool mayTellTeamsApart(Function *F) {
  return any_of(findAll<CallBase>(*F), [](CallBase *Call) {
    Function *Callee = Call->getCalledFunction();
    return !Callee || Callee->isInterposable() ||
           (Callee->isDeclaration() && !Callee->isIntrinsic() &&
            !Callee->getName().starts_with("__kmpc_"));
  });
}

static bool mayDifferInSize(const ParallelTy &Region) {
  return (!isa<Constant>(Region.getCondition()) ||
          !isa<Constant>(Region.getNumThreads())) &&
         any_of(findReachable(*Region.Call->getFunction(),
                              /*EntersRegions=*/false),
                mayTellTeamsApart);
}

/// Makes the loop \p Chunks, which \p Distribute divides, start \p Region once
/// for all iterations.
static void runOnce(const StaticLoopTy &Distribute, Loop &Chunks,
                    const ParallelTy &Region) {
  if (any_of(Distribute.getIsLast()->users(),
             [](User *Use) { return isa<LoadInst>(Use); })) {
    IRBuilder<> B(Region.Call);
    Value *Span = B.CreateZExt(
        B.CreateLoad(Distribute.getIndexType(), Distribute.getUpper()),
        B.getInt64Ty());
    B.CreateStore(callRuntime(B, B.getInt32Ty(), HasLastName,
                              {Span, Region.createRequest(B)}),
                  Distribute.getIsLast());
  }
  BasicBlock *Header = Chunks.getHeader();
  Chunks.getLoopLatch()->getTerminator()->replaceSuccessorWith(
      Header, Header->getTerminator()->getSuccessor(1));
  Distribute.Call->eraseFromParent();
}

/// Rewrites \p Loop so that each thread of the launch takes part.
static void dealOutOverGrid(const KernelTy &Kernel, ClangLoopTy &Loop,
                            LoopScopeTy Scope) {
  Function &F = Kernel.getFunction();
  bool Reduces = !ReductionTy::findAll(F).empty() ||
                 any_of(ReductionTy::findAll(*Loop.Init->getFunction()),
                        std::mem_fn(&ReductionTy::IsAcrossTeams));
  bool HasInnerLoop =
      any_of(findReachable(*Loop.Init->getFunction()), [&](Function *Callee) {
        return Callee == Loop.Init->getFunction()
                   ? !Loop.Body->isInnermost()
                   : !LoopsTy(*Callee).Loops.empty();
      });
  // A long iteration is likely to read what its neighbours read. But a clause
  // may leave one thread, and the program may then rely on the order.
  bool MayReorder = HasInnerLoop && !Loop.needsLast() &&
                    all_of(ParallelTy::findAll(F),
                           std::mem_fn(&ParallelTy::takesAllThreads)) &&
                    checkIndifferent(F).empty();
  bool HasSetUp = prepareCollapsedLoop(Loop, MayReorder) && !HasInnerLoop;
  if (HasSetUp)
    addKernelFlags(F, KernelDescriptorTy::HasCostlySetUp);
  // Without a reduction or a set-up, a thread usually has one iteration.
  Loop.makeCyclic(Scope, /*IsCounted=*/Reduces && !HasInnerLoop);
}

ObstacleTy fuseLoops(const KernelTy &Kernel, Function *&Fused) {
  Function &F = Kernel.getFunction();
  SmallVector<ParallelTy, 4> Regions = ParallelTy::findAll(F);
  LoopsTy OuterLoops(F);
  SmallVector<StaticLoopTy, 4> Outer = StaticLoopTy::findAll(F);
  Loop *Chunks =
      Regions.size() == 1
          ? OuterLoops.Loops.getLoopFor(Regions.front().Call->getParent())
          : nullptr;
  if (Outer.size() != 1 || !Chunks ||
      !isTestOf(dyn_cast<BranchInst>(Chunks->getHeader()->getTerminator()),
                *Chunks))
    return "it is not one combined loop";
  if (!hasDefaultChunks(Outer.front()))
    return "it has a dist_schedule clause";
  if (mayDifferInSize(Regions.front()))
    return "its teams may differ in size";

  Function &Outlined = Regions.front().getOutlined();
  LoopsTy InnerLoops(Outlined);
  SmallVector<ClangLoopTy, 2> Inner = findClangLoops(Outlined, InnerLoops);
  if (Inner.size() != 1)
    return "its loop is cancelled, or has several versions";
  if (!Inner.front().isCyclicWhenShort())
    return "its schedule has a chunk size, or is chosen at run time";

  dealOutOverGrid(Kernel, Inner.front(), LoopScopeTy::Grid);
  runOnce(Outer.front(), *Chunks, Regions.front());
  Fused = &Outlined;
  return {};
}

ObstacleTy fuseInRegion(const KernelTy &Kernel, const ParallelTy &Region,
                        Function *&Fused) {
  if (mayDifferInSize(Region))
    return "its teams may differ in size";
  Function &Outlined = Region.getOutlined();
  // Both calls narrow the bounds of one loop, so each is found as a loop.
  LoopsTy Loops(Outlined);
  SmallVector<ClangLoopTy, 2> Steps = findClangLoops(Outlined, Loops);
  if (Steps.size() != 2 || Steps[0].Body != Steps[1].Body)
    return "it is not one combined loop";
  Steps[0].Init->eraseFromParent();
  dealOutOverGrid(Kernel, Steps[1], LoopScopeTy::Grid);
  Fused = &Outlined;
  return {};
}

/// Returns the kernel's distribute loop, if any team may run any iteration.
static ObstacleTy findFreeLoop(const KernelTy &Kernel, const LoopsTy &Loops,
                               std::optional<ClangLoopTy> &Found) {
  Function &F = Kernel.getFunction();
  SmallVector<ClangLoopTy, 2> All = findClangLoops(F, Loops);
  if (All.size() != 1 || StaticLoopTy::findAll(F).size() != 1 ||
      !All.front().hasUnitStep() ||
      Loops.Loops.getLoopFor(All.front().Init->getParent()))
    return "it is not one distribute loop";
  if (All.front().Schedule != ClangDistribute &&
      !hasDefaultChunks({All.front().Init}))
    return "its dist_schedule clause has a chunk size";
  Found = All.front();
  return checkIndifferent(F);
}

ObstacleTy dealOutTeamIterations(const KernelTy &Kernel) {
  LoopsTy Loops(Kernel.getFunction());
  std::optional<ClangLoopTy> Loop;
  ObstacleTy Obstacle = findFreeLoop(Kernel, Loops, Loop);
  if (Obstacle.empty()) {
    prepareCollapsedLoop(*Loop, /*MayReorder=*/false);
    Loop->makeCyclic(LoopScopeTy::Teams, /*IsCounted=*/false);
  }
  return Obstacle;
}

ObstacleTy runTeamsAsThreads(const KernelTy &Kernel) {
  Function &F = Kernel.getFunction();
  LoopsTy Loops(F);
  std::optional<ClangLoopTy> Loop;
  if (ObstacleTy Obstacle = findFreeLoop(Kernel, Loops, Loop);
      !Obstacle.empty())
    return Obstacle;
  SmallVector<AllocaInst *> Variables = findAll<AllocaInst>(F);
  if (any_of(Variables, [](AllocaInst *Variable) {
        return !Variable->isStaticAlloca() ||
               getSize(*Variable) > MaxThreadVariable;
      }))
    return "it has a large array";

  for (AllocaInst *Variable : Variables)
    addTag(*Variable, PrivateTag);
  IRBuilder<> B(Kernel.Init->getNextNode());
  callRuntime(B, B.getVoidTy(), "__backhaul_split_into_threads");
  dealOutOverGrid(Kernel, *Loop, LoopScopeTy::Teams);
  for (const ReductionTy &Reduction : ReductionTy::findAll(F))
    addCallFlags(*Reduction.Call, ReductionIsSpaced);
  // Clang limits a `distribute simd` to one thread.
  Kernel.removeThreadLimit();
  Kernel.set(KernelTy::Mode, omp::OMP_TGT_EXEC_MODE_SPMD);
  addKernelFlags(F, KernelDescriptorTy::RunsTeamsAsThreads);
  return {};
}

} // namespace backhaul::plugin
