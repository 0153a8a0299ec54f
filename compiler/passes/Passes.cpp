//===- Passes.cpp - The plugin's entry point for -fpass-plugin= -----------===//
//
// One table registers each step, both in the default pipelines and by name:
//
//   opt-N -load-pass-plugin=lib/backhaul[/llvm-N]/pass-plugin.so
//         -passes=backhaul-link-client
//
//===----------------------------------------------------------------------===//

#include "compiler/passes/Passes.h"

#include "compiler/Versions.h"
#include "compiler/passes/fortran/FortranPasses.h"
#include "compiler/passes/kernels/Chains.h"
#include "compiler/passes/kernels/Optimization.h"
#include "compiler/passes/mends/MendPasses.h"
#include "compiler/passes/runtime/Atomics.h"
#include "compiler/passes/runtime/LoopHints.h"
#include "compiler/passes/runtime/RuntimePasses.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;
using namespace backhaul::plugin;

namespace {

/// Extension points of LLVM's pipelines. The first four are those of a
/// compilation, the others those of LTO. All of them exist at -O0 too.
enum PointTy : uint8_t {
  Start = 1,
  EarlySimplification = 2,
  OptimizerEarly = 4,
  OptimizerLast = 8,
  LinkEarly = 16,
  LinkLast = 32,
};

using RunTy = bool (*)(Module &, ModuleAnalysisManager &);

/// Adapts a step that needs no analysis.
template <bool (*Run)(Module &)>
bool plain(Module &M, ModuleAnalysisManager &) {
  return Run(M);
}

struct StepTy {
  /// The step's name in a textual pipeline, after "backhaul-".
  StringLiteral Name;
  RunTy Run;
  /// A combination of PointTy.
  unsigned Points;
};

/// Steps at the same extension point run in this order.
constexpr StepTy Steps[] = {
    {"report-refusals", plain<reportRefusals>, Start},
    {"copy-long-doubles", plain<copyLongDoublesWhole>, Start},
    {"call-wide-atomics", plain<callWideAtomics>, Start},
    {"expand-strided-items", plain<expandStridedItems>, Start},
    {"pass-task-copies", plain<passTaskCopies>, Start},
#ifdef BACKHAUL_SERVES_FLANG
    {"mend-fortran-host", plain<mendFortranHost>, Start},
#endif
    {"mend-device-numbers", plain<mendDeviceNumbers>, Start},
    {"register-static-variables", plain<registerStaticVariables>, Start},
    {"create-host-entries", plain<createHostEntries>, Start},
    {"describe-device-calls", plain<describeDeviceCalls>, Start},
#ifdef BACKHAUL_SERVES_FLANG
    {"translate-fortran", plain<translateFortran>, Start},
#endif
    {"adopt-module", plain<adoptModule>, Start},
#ifdef BACKHAUL_SERVES_FLANG
    {"link-fortran-library", plain<linkFortranLibrary>, Start},
    {"lower-fortran-math", lowerFortranMath, OptimizerEarly},
#endif
    {"resume-module", plain<resumeModule>, LinkEarly},
    {"widen-kernels", plain<widenKernels>, Start},
    {"lower-cancellation", plain<lowerCancellation>, Start},
    {"lower-critical-regions", plain<lowerCriticalRegions>, Start},
    {"optimize-kernels", optimizeKernels, Start},
    {"share-team-variables", plain<shareTeamVariables>, Start},
    {"simplify-captures", plain<simplifyCaptures>, Start},
    {"lower-reductions", plain<lowerReductions>, Start},
    {"lower-tasks", plain<lowerTasks>, Start},
    {"lower-loops", plain<lowerLoops>, Start},
    {"lower-parallel-regions", plain<lowerParallelRegions>, Start},
    {"lower-kernels", plain<lowerKernels>, Start},
    {"link-runtime", linkRuntime, Start},
    {"keep-unshared-variables", plain<keepUnsharedVariables>, Start},
    {"bind-kernels", bindKernels, Start | OptimizerEarly | LinkEarly},
    {"expose-device-pointers", plain<exposeDevicePointers>,
     EarlySimplification},
    {"give-stand-ins", plain<giveCallsStandIns>, EarlySimplification},
    {"give-stand-ins-late", plain<giveCallsStandIns>, OptimizerEarly},
    {"widen-indices", plain<widenIndices>, OptimizerEarly},
    {"mark-borrowers", plain<markBorrowers>, OptimizerEarly},
    {"outline-device-calls", plain<outlineDeviceCalls>, OptimizerEarly},
    {"lower-device-calls", plain<lowerDeviceCalls>, OptimizerEarly},
    {"link-client", plain<linkClient>, OptimizerEarly},
    {"drop-loop-hints", plain<dropVectorizationHints>, OptimizerEarly},
    {"finish-module", finishModule, OptimizerLast | LinkLast},
    {"mark-global-pointers", plain<markGlobalPointers>,
     OptimizerLast | LinkLast},
    {"mark-inner-loads", plain<markInnerLoads>, OptimizerLast | LinkLast},
    {"expand-memory-moves", plain<expandMemoryMoves>, OptimizerLast | LinkLast},
    {"create-constructor-kernels", plain<createConstructorKernels>,
     OptimizerLast},
    {"describe-kernel-reach", plain<describeKernelReach>,
     OptimizerLast | LinkLast},
    {"chain-regions", plain<chainRegions>, OptimizerLast},
    {"lower-atomics", plain<lowerAtomics>, OptimizerLast | LinkLast},
};

/// Runs one step as a module pass, even at -O0.
struct StepPass : PassInfoMixin<StepPass> {
  explicit StepPass(RunTy Step) : Step(Step) {}

  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    return Step(M, Analyses) ? PreservedAnalyses::none()
                             : PreservedAnalyses::all();
  }

  RunTy Step;
};

auto addStepsAt(PointTy Point) {
  return [Point](ModulePassManager &Passes, auto...) {
    for (const StepTy &Step : Steps)
      if (Step.Points & Point)
        Passes.addPass(StepPass(Step.Run));
  };
}

bool addNamedStep(StringRef Name, ModulePassManager &Passes,
                  ArrayRef<PassBuilder::PipelineElement> Inner) {
  if (!Name.consume_front("backhaul-") || !Inner.empty())
    return false;
  for (const StepTy &Step : Steps)
    if (Step.Name == Name) {
      Passes.addPass(StepPass(Step.Run));
      return true;
    }
  return false;
}

void registerPasses(PassBuilder &Builder) {
  Builder.registerPipelineStartEPCallback(addStepsAt(Start));
  Builder.registerPipelineEarlySimplificationEPCallback(
      addStepsAt(EarlySimplification));
  Builder.registerOptimizerEarlyEPCallback(addStepsAt(OptimizerEarly));
  Builder.registerOptimizerLastEPCallback(addStepsAt(OptimizerLast));
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      addStepsAt(LinkEarly));
  Builder.registerFullLinkTimeOptimizationLastEPCallback(addStepsAt(LinkLast));
  Builder.registerPipelineParsingCallback(addNamedStep);
}

} // namespace

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "backhaul", LLVM_VERSION_STRING,
          registerPasses};
}
