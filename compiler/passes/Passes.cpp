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
#include "compiler/passes/mends/MendPasses.h"
#include "compiler/passes/runtime/Atomics.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;
using namespace backhaul::plugin;

namespace {

/// Extension points of LLVM's pipelines. All four exist at -O0 and before LTO.
/// OpenMPOpt runs on the module after Start, and with the inliner after
/// EarlySimplification.
enum PointTy : uint8_t {
  Start,
  EarlySimplification,
  OptimizerEarly,
  OptimizerLast
};

struct StepTy {
  /// The step's name in a textual pipeline, after "backhaul-".
  StringLiteral Name;
  bool (*Run)(Module &);
  PointTy Point;
};

/// Steps at the same extension point run in this order.
constexpr StepTy Steps[] = {
    {"report-refusals", reportRefusals, Start},
    {"copy-long-doubles", copyLongDoublesWhole, Start},
    {"call-wide-atomics", callWideAtomics, Start},
    {"expand-strided-items", expandStridedItems, Start},
    {"pass-task-copies", passTaskCopies, Start},
    {"mend-device-numbers", mendDeviceNumbers, Start},
    {"register-static-variables", registerStaticVariables, Start},
    {"create-host-entries", createHostEntries, Start},
    {"describe-device-calls", describeDeviceCalls, Start},
    {"expose-device-pointers", exposeDevicePointers, EarlySimplification},
    {"give-stand-ins", giveCallsStandIns, EarlySimplification},
    {"give-stand-ins-late", giveCallsStandIns, OptimizerEarly},
    {"mark-borrowers", markBorrowers, OptimizerEarly},
    {"outline-device-calls", outlineDeviceCalls, OptimizerEarly},
    {"lower-device-calls", lowerDeviceCalls, OptimizerEarly},
    {"link-client", linkClient, OptimizerEarly},
    {"create-constructor-kernels", createConstructorKernels, OptimizerLast},
    {"lower-atomics", lowerAtomics, OptimizerLast},
};

/// Runs one step as a module pass, even at -O0.
struct StepPass : PassInfoMixin<StepPass> {
  explicit StepPass(bool (*Step)(Module &)) : Step(Step) {}

  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    return Step(M) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  bool (*Step)(Module &);
};

auto addStepsAt(PointTy Point) {
  return [Point](ModulePassManager &Passes, auto...) {
    for (const StepTy &Step : Steps)
      if (Step.Point == Point)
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
  Builder.registerPipelineParsingCallback(addNamedStep);
}

} // namespace

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "backhaul", LLVM_VERSION_STRING,
          registerPasses};
}
