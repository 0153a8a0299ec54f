//===- ProgramLink.cpp - In front of clang-linker-wrapper -----------------===//
//
// This stage checks the inputs, and then runs clang-linker-wrapper with the
// options that depend on them or on the release of LLVM.
//
//===----------------------------------------------------------------------===//

#include "compiler/link/Assembler.h"
#include "compiler/link/Runtimes.h"
#include "compiler/link/Stages.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <map>
#include <set>

using namespace llvm;

namespace backhaul::link {
namespace {

/// LLVM 19's clang-linker-wrapper runs LTO itself. Later ones leave that to the
/// device's linker, and have other options.
constexpr bool WrapperRunsLTO = LLVM_VERSION_MAJOR == 19;

constexpr StringLiteral GPUTriple = "nvptx64-nvidia-cuda";

/// Adds an argument for the clang that links one device's image.
void addForDeviceClang(ArgumentsTy &Arguments, StringRef Triple,
                       const Twine &Argument) {
  StringRef Option = WrapperRunsLTO ? "--device-linker=" : "--device-compiler=";
  Arguments.push_back((Option + Triple + "=" + Argument).str());
}

void addForGPULinker(ArgumentsTy &Arguments, const Twine &Argument) {
  addForDeviceClang(Arguments, GPUTriple, "-Xlinker");
  addForDeviceClang(Arguments, GPUTriple, Argument);
}

/// clang-linker-wrapper takes device code from archives only for the devices
/// that a plain object has code for. If there is no such object, this adds an
/// empty one for each device that the archives have code for.
int addEmptyObjects(ArgumentsTy &Arguments, ArrayRef<DeviceObjectTy> Objects) {
  if (!all_of(Objects, [](const DeviceObjectTy &O) { return O.IsOptional; }))
    return 0;
  // With this option, clang has already said which GPUs it wants code for.
  bool NamesGPUs = !valuesOf(Arguments, "--should-extract=").empty();
  std::set<std::pair<StringRef, StringRef>> Devices;
  for (const DeviceObjectTy &Object : Objects)
    if (!NamesGPUs || !Object.isForNVPTX())
      Devices.insert({Object.triple(), Object.architecture()});
  for (auto [Triple, Architecture] : Devices) {
    std::string Empty = createTemporary("o");
    ArgumentsTy Compile = {"--no-default-config",
                           "-w",
                           "-c",
                           "-x",
                           "c",
                           "/dev/null",
                           "-o",
                           Empty,
                           "-fopenmp",
                           "-nogpulib",
                           "-nogpuinc",
                           ("-fopenmp-targets=" + Triple).str()};
    // Bitcode needs no ptxas, and keeps the whole program in one LTO module.
    if (Triple.starts_with("nvptx"))
      append_range(Compile, ArgumentsTy{"-foffload-lto", "-Xopenmp-target",
                                        ("-march=" + Architecture).str()});
    if (int Status = runTool(pathOfLLVMTool("clang"), Compile))
      return Status;
    Arguments.push_back(Empty);
  }
  return 0;
}

void loadPassesIntoLTO(ArgumentsTy &Arguments) {
  std::string Load = "-load-pass-plugin=" + pathOfOwnFile("pass-plugin.so");
  if (WrapperRunsLTO)
    Arguments.push_back("--offload-opt=" + Load);
  else
    addForGPULinker(Arguments, "--plugin-opt=" + Load);
}

/// Clang passes each -mllvm option on to the link. The plugin's options are for
/// compilations, and the link would reject them.
void dropPluginOptions(ArgumentsTy &Arguments) {
  // Clang 21 wraps both words in an option for the device's linker.
  auto Unwrap = [](StringRef Argument) {
    return Argument.consume_front("--device-linker=")
               ? Argument.split('=').second
               : Argument;
  };
  for (size_t Index = Arguments.size(); Index-- > 1;)
    if (Unwrap(Arguments[Index - 1]) == "-mllvm" &&
        Unwrap(Arguments[Index]).ltrim('-').starts_with("backhaul-")) {
      auto Option = Arguments.begin() + static_cast<ptrdiff_t>(--Index);
      Arguments.erase(Option, Option + 2);
    }
}

/// A toolchain's GNU ld may have its sysroot built in, but lld must be told.
void linkWithLLD(ArgumentsTy &Arguments, StringRef Triple) {
  for (const std::string &Sysroot : valuesOf(Arguments, "--sysroot="))
    addForDeviceClang(Arguments, Triple, "--sysroot=" + Sysroot);
  addForDeviceClang(Arguments, Triple, "--ld-path=" + pathOfLLVMTool("ld.lld"));
}

/// Unlike the GPU's linker, the CPU's accepts bitcode only if it is told to.
/// GNU ld needs a plugin for that, which conda-forge's toolchains lack, so lld
/// stands in. LLVM 20 would ask for the plugin even without bitcode.
void chooseLTOForCPU(ArgumentsTy &Arguments, ArrayRef<DeviceObjectTy> Objects) {
  std::map<StringRef, bool> HasBitcode;
  for (const DeviceObjectTy &Object : Objects)
    if (!WrapperRunsLTO && !Object.isForNVPTX())
      HasBitcode[Object.triple()] |= Object.isBitcode();
  for (auto [Triple, NeedsLTO] : HasBitcode) {
    addForDeviceClang(Arguments, Triple, NeedsLTO ? "-flto" : "-fno-lto");
    if (NeedsLTO && !sys::fs::exists(getDriverFolder() + "/../lib/LLVMgold.so"))
      linkWithLLD(Arguments, Triple);
  }
}

/// A process has one copy of a sanitizer's runtime, which is in the program. So
/// a CPU image must leave its symbols undefined. clang-linker-wrapper would add
/// the program's archives to the image, but does not look into linker scripts.
void keepSanitizersInProgram(ArgumentsTy &Arguments,
                             ArrayRef<DeviceObjectTy> Objects) {
  const DeviceObjectTy *ForCPU =
      find_if_not(Objects, std::mem_fn(&DeviceObjectTy::isForNVPTX));
  if (ForCPU == Objects.end())
    return;
  bool IsSanitized = false;
  for (std::string &Argument : Arguments) {
    StringRef Name = sys::path::filename(Argument);
    if (!Name.starts_with("libclang_rt.") || !Name.contains("san") ||
        !Name.ends_with(".a"))
      continue;
    IsSanitized = true;
    std::string Script = createTemporary("ld");
    writeFile(Script, "INPUT(\"" + Argument + "\")\n");
    Argument = Script;
  }
  if (IsSanitized)
    addForDeviceClang(Arguments, ForCPU->triple(), "-Wl,-z,undefs");
}

/// Hides LLVM's device runtime, which clang always asks for, behind empty
/// archives of the same names. Since LLVM 21, it asks only in the GPU's link.
void hideLLVMRuntime(ArgumentsTy &Arguments) {
  std::string Search = "-L" + pathOfOwnFile("empty");
  if (LLVM_VERSION_MAJOR < 21)
    Arguments.insert(Arguments.begin(), Search);
  else
    addForGPULinker(Arguments, Search);
}

/// Puts linkGPUImage() in front of clang-nvlink-wrapper, and gives it the
/// options that are meant for it.
void addGPUStage(ArgumentsTy &Arguments) {
  ArgumentsTy Budgets = takeValues(Arguments, BudgetOption);
  ArgumentsTy ForPtxas = takeValues(Arguments, PtxasOption);
  addForDeviceClang(Arguments, GPUTriple, "-B" + pathOfOwnFile("link/gpu"));
  if (!Budgets.empty()) {
    Check(RegisterBudgetTy::parse(Budgets.back()));
    addForGPULinker(Arguments, BudgetOption + Budgets.back());
  }
  for (StringRef Argument : ForPtxas)
    addForGPULinker(Arguments, PtxasOption + Argument);
}

} // namespace

int linkProgram(ArgumentsTy Arguments) {
  checkRelease();
  std::vector<DeviceObjectTy> Objects = findDeviceObjects(Arguments);
  if (!Check(checkRuntimes(Objects)))
    hideLLVMRuntime(Arguments);
  if (int Status = addEmptyObjects(Arguments, Objects))
    return Status;
  if (any_of(Objects, [](const DeviceObjectTy &O) { return O.isForNVPTX(); }))
    loadPassesIntoLTO(Arguments);
  dropPluginOptions(Arguments);
  chooseLTOForCPU(Arguments, Objects);
  keepSanitizersInProgram(Arguments, Objects);
  addGPUStage(Arguments);
  return runTool(pathOfLLVMTool("clang-linker-wrapper"), Arguments);
}

} // namespace backhaul::link
