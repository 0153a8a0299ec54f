//===- Optimization.cpp - The step that optimises kernels -----------------===//

#include "compiler/passes/kernels/Optimization.h"

#include "compiler/passes/kernels/KernelPasses.h"
#include "compiler/passes/kernels/Options.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DiagnosticInfo.h"

using namespace llvm;

namespace backhaul::plugin {

/// Returns whether there is no obstacle, and otherwise reports it.
static bool succeeds(const KernelTy &Kernel, StringRef Goal,
                     const ObstacleTy &Obstacle) {
  if (Obstacle.empty())
    return true;
  addKernelFlags(Kernel.getFunction(), KernelDescriptorTy::WasLeftAlone);
  OptimizationRemarkMissed Remark("backhaul-kernels", "LeftAlone", Kernel.Init);
  Remark << "cannot " << Goal << " in kernel " << Kernel.getFunction().getName()
         << ", because " << Obstacle;
  Kernel.Init->getContext().diagnose(Remark);
  return false;
}

namespace {

/// What the first steps, on clang's own code, have made of a kernel.
struct PlanTy {
  KernelTy Kernel;
  /// The function with the kernel's one loop, if each thread runs whole
  /// iterations of that.
  Function *Fused = nullptr;
  bool IsForLockstep = false;
  bool MaySplit = false;
};

} // namespace

static PlanTy rewriteOuterLoop(const KernelTy &Kernel) {
  Function &F = Kernel.getFunction();
  PlanTy Plan = {Kernel};
  bool Distributes = !StaticLoopTy::findAll(F).empty();
  bool HasRegion = any_of(findReachable(F), [](Function *Callee) {
    return !ParallelTy::findAll(*Callee).empty();
  });
  if (!HasRegion) {
    if (Distributes &&
        succeeds(Kernel, "run teams as threads", runTeamsAsThreads(Kernel)))
      Plan.Fused = &F;
  } else if (Kernel.isGeneric()) {
    Plan.IsForLockstep = true;
    Plan.MaySplit =
        Distributes && succeeds(Kernel, "fit teams to the inner loop",
                                dealOutTeamIterations(Kernel));
  } else if (Distributes) {
    succeeds(Kernel, "fuse the loops", fuseLoops(Kernel, Plan.Fused));
  } else if (SmallVector<ParallelTy, 4> Regions = ParallelTy::findAll(F);
             Regions.size() == 1 && Regions.front().distributes()) {
    succeeds(Kernel, "fuse the loops",
             fuseInRegion(Kernel, Regions.front(), Plan.Fused));
  }
  return Plan;
}

/// Clang's default schedule on a GPU is `static, 1`, for which it emits a loop
/// over chunks around a loop of one iteration.
static void rewriteTeamLoops(Function &F) {
  // Rewriting one loop changes the loops around the others.
  while (!StaticLoopTy::findAll(F).empty()) {
    LoopsTy Loops(F);
    SmallVector<ClangLoopTy, 2> Found = findClangLoops(F, Loops);
    auto *Loop = find_if(Found, std::mem_fn(&ClangLoopTy::isCyclic));
    if (Loop == Found.end())
      return;
    prepareCollapsedLoop(*Loop, /*MayReorder=*/false);
    Loop->makeCyclic(LoopScopeTy::Team, /*IsCounted=*/true);
  }
}

static void finishPlan(const PlanTy &Plan, ModuleAnalysisManager &Analyses) {
  const KernelTy &Kernel = Plan.Kernel;
  if (Plan.IsForLockstep)
    succeeds(Kernel, "leave generic mode",
             runInLockstep(Kernel, Plan.MaySplit, Analyses));
  if (!Plan.Fused)
    return;
  if (Plan.Fused != &Kernel.getFunction() &&
      !ReductionTy::findAll(*Plan.Fused).empty()) {
    simplify(Kernel.getFunction(), Analyses);
    simplify(*Plan.Fused, Analyses);
    succeeds(Kernel, "reduce arrays in shared memory",
             shareArrayReductions(Kernel, *Plan.Fused));
  }
  succeeds(Kernel, "spread an inner loop over lanes",
           spreadInnerLoops(Kernel, *Plan.Fused, Analyses));
}

bool optimizeKernels(Module &M, ModuleAnalysisManager &Analyses) {
  if (!usesRuntime(M))
    return false;
  SmallVector<PlanTy, 4> Plans;
  for (const KernelTy &Kernel : KernelTy::findAll(M)) {
    if (OptimizeKernels && !Kernel.getFunction().hasOptNone()) {
      Kernel.getFunction().addFnAttr(OptimizedAttribute);
      Plans.push_back(rewriteOuterLoop(Kernel));
      continue;
    }
    // This keeps the host from tuning the grid.
    IRBuilder<> B(Kernel.Init);
    callObserver(B);
  }
  for (Function &F : M)
    if (OptimizeKernels && !F.hasOptNone())
      rewriteTeamLoops(F);
  for (const PlanTy &Plan : Plans)
    finishPlan(Plan, Analyses);
  if (OptimizeKernels)
    simplifyCombiners(M, Analyses);
  // Equal divisions must be merged while they are still calls.
  SmallSetVector<Function *, 4> Dividers;
  for (CallBase *Call : callsOf(M, "__backhaul_divide"))
    Dividers.insert(Call->getFunction());
  for (Function *F : Dividers)
    simplify(*F, Analyses);
  return true;
}

} // namespace backhaul::plugin
