//===- GPULink.cpp - In front of clang-nvlink-wrapper ---------------------===//
//
// This stage assembles the result of LTO, so that it can give each kernel a
// register budget. Clang always makes relocatable code for nvlink. A whole
// program is better assembled straight into the image, because ptxas then need
// not follow the calling convention, and most kernels take fewer registers.
// The exception is a program in which many kernels share much code.
//
// With LLVM 19, LTO has run already, and the script ptxas.sh has left its PTX
// unassembled. With later releases the inputs are still bitcode.
//
//===----------------------------------------------------------------------===//

#include "abi/DeviceCalls.h"
#include "compiler/link/Assembler.h"
#include "compiler/link/Copies.h"
#include "compiler/link/Stages.h"
#include "reverse-offload/client/RegisterLimit.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace backhaul::link {
namespace {

/// Returns the argument that follows \p Option, so that it can be replaced.
std::string &valueAfter(ArgumentsTy &Arguments, StringRef Option) {
  auto Found = find(Arguments, Option);
  if (Arguments.end() - Found < 2)
    Check(createStringError("clang-nvlink-wrapper needs the option " + Option));
  return Found[1];
}

std::string findPtxas(const ArgumentsTy &Arguments) {
  ArgumentsTy Candidates = valuesOf(Arguments, "--ptxas-path=");
  for (const std::string &Toolkit : valuesOf(Arguments, "--cuda-path="))
    Candidates.push_back(Toolkit + "/bin/ptxas");
  for (const std::string &Path : Candidates)
    if (sys::fs::can_execute(Path))
      return Path;
  ErrorOr<std::string> OnPath = sys::findProgramByName("ptxas");
  if (!OnPath)
    Check(createStringError(
        "cannot find ptxas; name the CUDA Toolkit with --cuda-path"));
  return *OnPath;
}

enum class InputKindTy : uint8_t { None, Bitcode, PTX, MachineCode };

InputKindTy kindOfInput(StringRef Argument) {
  if (!sys::fs::is_regular_file(Argument))
    return InputKindTy::None;
  std::string Contents = readFile(Argument);
  switch (identify_magic(Contents)) {
  case file_magic::bitcode:
    return InputKindTy::Bitcode;
  case file_magic::unknown:
    return StringRef(Contents).contains("\n.target sm_") ? InputKindTy::PTX
                                                         : InputKindTy::None;
  case file_magic::elf_shared_object:
    return InputKindTy::None;
  default:
    return InputKindTy::MachineCode;
  }
}

/// The command line of clang-nvlink-wrapper, with its inputs sorted by kind.
struct GPULinkTy {
  explicit GPULinkTy(ArgumentsTy Arguments) {
    Image = std::exchange(valueAfter(Arguments, "-o"), "");
    for (std::string &Argument : Arguments) {
      InputKindTy Kind = kindOfInput(Argument);
      HasMachineCode |= Kind == InputKindTy::MachineCode;
      ArgumentsTy &List = Kind == InputKindTy::Bitcode ? Bitcode
                          : Kind == InputKindTy::PTX   ? PTX
                                                       : Rest;
      List.push_back(std::move(Argument));
    }
  }

  /// Runs the real tool with \p Inputs in place of the bitcode and the PTX.
  int run(ArgumentsTy Inputs, StringRef Output, StringRef Log = "") const {
    append_range(Inputs, Rest);
    valueAfter(Inputs, "-o") = Output;
    return runTool(pathOfLLVMTool("clang-nvlink-wrapper"), Inputs, Log);
  }

  /// Replaces the bitcode with PTX. Returns an exit status.
  int runLTO() {
    PTX.push_back(is_contained(Rest, "--save-temps") ? Image + ".s"
                                                     : createTemporary("s"));
    Bitcode.push_back("--lto-emit-asm");
    return run(std::exchange(Bitcode, {}), PTX.back());
  }

  bool isThinLTO() const {
    return any_of(Rest, [](StringRef A) { return A.ends_with("=thinlto"); });
  }

  std::string Image;
  ArgumentsTy Bitcode, PTX, Rest;
  bool HasMachineCode = false;
};

bool linkWithBudget(const GPULinkTy &Link, const AssemblerTy &Assembler,
                    RegisterBudgetTy Budget) {
  std::string PTX = readFile(Link.PTX.front());
  auto AsWhole = [&] {
    // ptxas limits the registers of the reverse-offload client only in
    // relocatable code. This attempt also fails if a library has yet to provide
    // a function.
    return !Link.HasMachineCode &&
           !StringRef(PTX).contains(BACKHAUL_REGISTER_LIMIT) &&
           Assembler.makeImage(PTX, Budget, nullptr, Link.Image);
  };
  auto AsRelocatable = [&] {
    return Assembler.makeImage(
        PTX, Budget,
        [&](const std::string &Cubin, const std::string &Image,
            const std::string &Log) { return Link.run({Cubin}, Image, Log); },
        Link.Image);
  };
  return needsManyCopies(PTX) ? AsRelocatable() || AsWhole()
                              : AsWhole() || AsRelocatable();
}

/// Links \p Inputs again if the image has kernels with a stateless version, and
/// nothing that rules out their use. See StatelessKernels.cpp in the plugin.
int chooseStatelessKernels(const GPULinkTy &Link, const AssemblerTy &Assembler,
                           ArgumentsTy Inputs) {
  std::string Image = readFile(Link.Image);
  if (!StringRef(Image).contains(StatelessSwitchName) ||
      StringRef(Image).contains(StateReaderName))
    return 0;
  std::string Switch = createTemporary("s");
  writeFile(Switch, std::string(".version 6.3\n.target sm_70\n"
                                ".address_size 64\n"
                                ".visible .const .align 4 .u32 ") +
                        StatelessSwitchName + " = 1;\n");
  Inputs.push_back(createTemporary("cubin"));
  if (int Status = Assembler.assembleObject(Switch, Inputs.back()))
    return Status;
  // The first link has printed the warnings.
  std::string Log = createTemporary("log");
  int Status = Link.run(Inputs, Link.Image, Log);
  if (Status)
    errs() << readFile(Log);
  return Status;
}

} // namespace

int linkGPUImage(ArgumentsTy Arguments) {
  ArgumentsTy Budgets = takeValues(Arguments, BudgetOption);
  RegisterBudgetTy Budget =
      Check(RegisterBudgetTy::parse(Budgets.empty() ? "auto" : Budgets.back()));
  ArgumentsTy ForPtxas = takeValues(Arguments, PtxasOption);
  // A JIT image stays bitcode.
  if (is_contained(Arguments, "--lto-emit-llvm"))
    return runTool(pathOfLLVMTool("clang-nvlink-wrapper"), Arguments);
  if (is_contained(Arguments, "-v"))
    ForPtxas.push_back("-v");
  AssemblerTy Assembler(findPtxas(Arguments), valueAfter(Arguments, "-arch"),
                        ForPtxas);

  GPULinkTy Link(Arguments);
  if (!Link.Bitcode.empty() && !Link.isThinLTO())
    if (int Status = Link.runLTO())
      return Status;
  if (Link.PTX.size() == 1 && linkWithBudget(Link, Assembler, Budget))
    return 0;

  // This is clang's own way. It also reports what made the attempts above fail.
  ArgumentsTy Inputs = Link.Bitcode;
  for (StringRef PTX : Link.PTX) {
    Inputs.push_back(createTemporary("cubin"));
    if (int Status = Assembler.assembleObject(PTX, Inputs.back()))
      return Status;
  }
  int Status = Link.run(Inputs, Link.Image);
  if (Status == 0)
    Status = chooseStatelessKernels(Link, Assembler, Inputs);
  if (Status == 0 && Budget.Registers)
    errs() << "backhaul-link: warning: the register budget was not applied. It "
              "needs full LTO, and must suffice for the functions that the "
              "kernels call\n";
  return Status;
}

} // namespace backhaul::link
