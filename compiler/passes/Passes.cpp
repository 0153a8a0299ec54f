//===- Passes.cpp - The plugin's entry point for -fpass-plugin= -----------===//

#include "compiler/passes/Passes.h"

#include "compiler/Versions.h"
#include "compiler/passes/mends/MendPasses.h"

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;
using namespace backhaul::plugin;

namespace {

struct StepPass : PassInfoMixin<StepPass> {
  explicit StepPass(bool (*Step)(Module &)) : Step(Step) {}

  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    return Step(M) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }

  bool (*Step)(Module &);
};

template <auto... Steps> auto addSteps() {
  return [](ModulePassManager &Passes, auto...) {
    (Passes.addPass(StepPass(Steps)), ...);
  };
}

/// Every pipeline has these four points, at -O0 and before LTO too. OpenMPOpt
/// runs on the module after the first, and with the inliner after the second.
void registerPasses(PassBuilder &Builder) {
  Builder.registerPipelineStartEPCallback(
      addSteps<reportRefusals, copyLongDoublesWhole, expandStridedItems,
               passTaskCopies, mendDeviceNumbers, registerStaticVariables,
               createHostEntries, describeDeviceCalls>());
  Builder.registerPipelineEarlySimplificationEPCallback(
      addSteps<exposeDevicePointers>());
  Builder.registerOptimizerEarlyEPCallback(
      addSteps<lowerDeviceCalls, linkClient>());
  Builder.registerOptimizerLastEPCallback(addSteps<createConstructorKernels>());
}

} // namespace

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "backhaul", LLVM_VERSION_STRING,
          registerPasses};
}
