//===- JIT.cpp - From an image's bitcode to PTX ---------------------------===//
//
// The program backhaul-jit reads bitcode from standard input and writes PTX to
// standard output. If it fails, it writes only the reason, to standard error.
// It is the only part of Backhaul that links libLLVM, which ends the process
// when it cannot select an instruction, and may crash on damaged bitcode.
//
// The JIT only optimizes the module and runs the NVPTX back end. Clang has
// already linked in the device runtime and the math library, and the back end
// creates the kernels that run global constructors. A module that Backhaul's
// plugin compiled is optimized as a link would do it, with the plugin's passes.
//
//===----------------------------------------------------------------------===//

#include "common/support/Support.h"
#include "compiler/passes/runtime/Building.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <sys/resource.h>

using namespace llvm;
using backhaul::makeError;

namespace {

constexpr const char *TargetTriple = "nvptx64-nvidia-cuda";

/// The command line.
struct RequestTy {
  /// The GPU to compile for, such as "sm_90".
  StringRef Architecture;
  unsigned OptLevel;
  bool SkipOpt;
  /// Paths of LLVM IR files, each empty if unused. The first is compiled in
  /// place of the bitcode. The module is written to the other two, before and
  /// after optimization.
  StringRef ReplacementModule, PreOptModule, PostOptModule;
};

using ModuleOrErrorTy = Expected<std::unique_ptr<Module>>;

const Target &getTarget() {
  static const Target *const NVPTX = [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    std::string Unused;
    return TargetRegistry::lookupTarget(TargetTriple, Unused);
  }();
  return *NVPTX;
}

/// Appends an error diagnostic to a string. LLVM's default handler would exit.
void collectError(const DiagnosticInfo *Diagnostic, void *Errors) {
  if (Diagnostic->getSeverity() != DS_Error)
    return;
  raw_string_ostream Stream(*static_cast<std::string *>(Errors));
  DiagnosticPrinterRawOStream Printer(Stream);
  Diagnostic->print(Printer);
  Stream << '\n';
}

ModuleOrErrorTy readBitcode(LLVMContext &Context) {
  auto Input = MemoryBuffer::getSTDIN();
  ModuleOrErrorTy Parsed = Input ? parseBitcodeFile(**Input, Context)
                                 : errorCodeToError(Input.getError());
  if (!Parsed)
    return makeError("its bitcode is damaged: {0}",
                     toString(Parsed.takeError()));
  return Parsed;
}

ModuleOrErrorTy readReplacement(StringRef Path, LLVMContext &Context) {
  SMDiagnostic Problem;
  if (std::unique_ptr<Module> Parsed = parseIRFile(Path, Problem, Context))
    return Parsed;
  return makeError("cannot read the replacement module '{0}': {1}{2}", Path,
                   Problem.getLineNo() > 0
                       ? backhaul::formatText("line {0}: ", Problem.getLineNo())
                       : "",
                   Problem.getMessage());
}

Error checkModule(const Module &M) {
  if (Triple(M.getTargetTriple()).getArch() != Triple::nvptx64)
    return makeError("the module is for '{0}', not {1}", M.getTargetTriple(),
                     TargetTriple);
  std::string Problems;
  raw_string_ostream Stream(Problems);
  if (verifyModule(M, &Stream))
    return makeError("the module is invalid: {0}", StringRef(Problems).trim());
  return Error::success();
}

Error writeModule(const Module &M, StringRef Path) {
  if (Path.empty())
    return Error::success();
  return writeToOutput(Path, [&](raw_ostream &Stream) {
    M.print(Stream, nullptr);
    return Error::success();
  });
}

/// Chooses the newest processor that LLVM knows, up to \p Architecture. PTX
/// also runs on later GPUs, so this serves a GPU that is newer than LLVM.
Expected<std::string> chooseProcessor(const Module &M, StringRef Architecture) {
  std::unique_ptr<MCSubtargetInfo> Known(
      getTarget().createMCSubtargetInfo(TargetTriple, "", ""));
  StringRef Digits = Architecture;
  uint16_t Number = 0;
  if (Digits.consume_front("sm_") && !Digits.getAsInteger(10, Number)) {
    // Keep an architecture-specific target such as sm_90a, because the code
    // may use instructions that plain sm_90 lacks.
    std::string Specific = (Architecture + "a").str();
    for (const Function &F : M)
      if (F.getFnAttribute("target-cpu").getValueAsString() == Specific)
        return Specific;
    for (; Number > 0; --Number)
      if (std::string Name = "sm_" + std::to_string(Number);
          Known->isCPUStringValid(Name))
        return Name;
  }
  return makeError("'{0}' is not an NVIDIA architecture", Architecture);
}

/// Removes the architecture that clang compiled for from every function.
/// Returns the functions' +ptx features, which their intrinsics may require.
std::string retarget(Module &M) {
  SmallSetVector<StringRef, 4> Versions;
  for (Function &F : M) {
    for (StringRef Feature :
         split(F.getFnAttribute("target-features").getValueAsString(), ','))
      if (Feature.starts_with("+ptx"))
        Versions.insert(Feature);
    F.removeFnAttr("target-cpu");
    F.removeFnAttr("target-features");
  }
  return join(Versions, ",");
}

/// Whether \p M needs the plugin's link-time passes, which finish its kernels.
bool needsOwnPasses(const Module &M) {
  return M.getModuleFlag(backhaul::plugin::RuntimeFlag);
}

void optimize(Module &M, TargetMachine &Machine, unsigned OptLevel) {
  bool IsOwn = needsOwnPasses(M);
  // The managers refer to each other, and must be declared in this order.
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraph;
  ModuleAnalysisManager Modules;
  PipelineTuningOptions Tuning;
  Tuning.LoopVectorization = Tuning.SLPVectorization = OptLevel > 1;
  PassBuilder Builder(&Machine, Tuning);
  if (IsOwn)
    llvmGetPassPluginInfo().RegisterPassBuilderCallbacks(Builder);
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(CallGraph);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, CallGraph, Modules);
  const OptimizationLevel Levels[] = {
      OptimizationLevel::O0, OptimizationLevel::O1, OptimizationLevel::O2,
      OptimizationLevel::O3};
  ModulePassManager Passes =
      IsOwn ? Builder.buildLTODefaultPipeline(Levels[OptLevel], nullptr)
            : Builder.buildPerModuleDefaultPipeline(Levels[OptLevel]);
  Passes.run(M, Modules);
}

std::string emitPTX(Module &M, TargetMachine &Machine) {
  SmallString<0> Text;
  raw_svector_ostream Stream(Text);
  legacy::PassManager Passes;
  Passes.add(new TargetLibraryInfoWrapperPass(Machine.getTargetTriple()));
  Machine.addPassesToEmitFile(Passes, Stream, nullptr,
                              CodeGenFileType::AssemblyFile);
  Passes.run(M);
  return std::string(Text);
}

Expected<std::string> compileModule(Module &M, const RequestTy &Request) {
  std::optional<CodeGenOptLevel> Level = CodeGenOpt::getLevel(Request.OptLevel);
  if (!Level)
    return makeError("{0} is not an optimization level; use 0 to 3",
                     Request.OptLevel);
  if (Error Err = checkModule(M))
    return Err;
  if (Error Err = writeModule(M, Request.PreOptModule))
    return Err;
  Expected<std::string> Processor = chooseProcessor(M, Request.Architecture);
  if (!Processor)
    return Processor.takeError();
  std::unique_ptr<TargetMachine> Machine(getTarget().createTargetMachine(
      TargetTriple, *Processor, retarget(M), {}, {}, {}, *Level));
  M.setDataLayout(Machine->createDataLayout());
  if (!Request.SkipOpt)
    optimize(M, *Machine, Request.OptLevel);
  else if (needsOwnPasses(M))
    optimize(M, *Machine, 0);
  if (Error Err = writeModule(M, Request.PostOptModule))
    return Err;
  return emitPTX(M, *Machine);
}

Expected<std::string> compile(const RequestTy &Request) {
  std::string Errors;
  LLVMContext Context;
  Context.setDiagnosticHandlerCallBack(collectError, &Errors);
  ModuleOrErrorTy M = Request.ReplacementModule.empty()
                          ? readBitcode(Context)
                          : readReplacement(Request.ReplacementModule, Context);
  if (!M)
    return M.takeError();
  Expected<std::string> PTX = compileModule(**M, Request);
  if (PTX && !Errors.empty())
    return makeError("{0}", StringRef(Errors).trim());
  return PTX;
}

} // namespace

[[gnu::visibility("default")]] int main(int Argc, char **Argv) {
  if (Argc != 7) {
    errs() << "usage: backhaul-jit ARCHITECTURE LEVEL opt|skip-opt "
              "REPLACEMENT PRE-OPT POST-OPT <BITCODE >PTX\n"
              "The last three are files of LLVM IR, or empty.\n";
    return 2;
  }
  // LLVM aborts on code that it cannot compile. That needs no core dump.
  const rlimit NoCore = {0, 0};
  setrlimit(RLIMIT_CORE, &NoCore);
  outs() << ExitOnError()(
      compile({Argv[1], static_cast<unsigned>(std::atoi(Argv[2])),
               StringRef(Argv[3]) == "skip-opt", Argv[4], Argv[5], Argv[6]}));
}
