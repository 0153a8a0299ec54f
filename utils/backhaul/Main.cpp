//===- Main.cpp - The backhaul command's arguments and help ---------------===//

#include "common/Trace.h"
#include "utils/backhaul/Commands.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace backhaul;

static constexpr llvm::StringLiteral Help = R"(usage: backhaul COMMAND ...

Backhaul is an OpenMP offload runtime for NVIDIA GPUs, with reverse offload.

  run [--] PROGRAM [ARGUMENT...]   run a program built by clang 19 on Backhaul
  info                             show the devices, driver and toolchain
  info PROGRAM                     show whether a program fits this machine
  --version

`backhaul COMMAND --help` says more. To build programs, use backhaul-cc or
backhaul-c++ as you would use clang.
)";

static constexpr llvm::StringLiteral RunHelp =
    R"(usage: backhaul run [--] PROGRAM [ARGUMENT...]

Runs a program that clang 19 built for LLVM's libomptarget on Backhaul instead,
without a rebuild and whatever its run path. PROGRAM may also be a script or a
launcher: Backhaul is preloaded into all that it starts on this node.

  backhaul run -- ./app --steps 100
  mpirun -n 8 backhaul run -- ./app

The program takes this process's place, so its signals and its exit status are
its own. Otherwise the status is 125 if the program cannot use Backhaul, 126 if
it cannot be run, and 127 if it is not found.
)";

static constexpr llvm::StringLiteral InfoHelp =
    R"(usage: backhaul info [PROGRAM]

Shows the runtime, the toolchain, the driver and the devices, each with the
option that compiles for it.

With a program or shared library, lists the device images in it and in the
libraries that it needs, and says for each which devices can run it, or why
none can. The program is not run. The exit status is 1 unless it can offload
through Backhaul on this machine.
)";

std::string backhaul::getLibraryFolder() {
  namespace path = llvm::sys::path;
  std::string Self = llvm::sys::fs::getMainExecutable("", nullptr);
  return formatText("{0}/lib/backhaul",
                    path::parent_path(path::parent_path(Self)));
}

int backhaul::fail(Error Err, ExitStatusTy Status) {
  llvm::outs().flush();
  trace::printLine("backhaul: error: " + llvm::toString(std::move(Err)));
  return Status;
}

static int print(StringRef Text) {
  llvm::outs() << Text;
  return 0;
}

static int failUsage(StringRef Problem) {
  return fail(makeError("{0}; see backhaul --help", Problem), BadUsage);
}

static bool asksForHelp(StringRef Argument) {
  return Argument == "--help" || Argument == "-h";
}

/// \p Argv is what follows the command's name.
static int dispatch(StringRef Command, char **Argv) {
  bool IsRun = Command == "run";
  StringRef First = *Argv;
  if (asksForHelp(First))
    return print(IsRun ? RunHelp : InfoHelp);
  if (First == "--")
    ++Argv;
  else if (First.starts_with("-"))
    return failUsage(formatText("unknown option '{0}'", First));

  if (IsRun)
    return *Argv ? runProgram(Argv) : failUsage("run needs a program");
  if (!*Argv)
    return describeMachine();
  return Argv[1] ? failUsage("info takes one program") : describeProgram(*Argv);
}

int main(int Argc, char **Argv) {
  if (Argc < 2)
    return failUsage("name a command, run or info");
  StringRef Command = Argv[1];
  if (asksForHelp(Command))
    return print(Help);
  if (Command == "--version")
    return print("Backhaul " BACKHAUL_VERSION "\n");
  if (Command == "run" || Command == "info")
    return dispatch(Command, Argv + 2);
  return failUsage(formatText("unknown command '{0}'", Command));
}
