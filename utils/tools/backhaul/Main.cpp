//===- Main.cpp - The backhaul command's arguments and help ---------------===//

#include "Toolchains.h"
#include "common/support/Trace.h"
#include "utils/tools/backhaul/Commands.h"

using namespace backhaul;

static constexpr llvm::StringLiteral Help = R"(usage: backhaul COMMAND ...

Backhaul is an OpenMP offload runtime for NVIDIA GPUs, with reverse offload.

  run PROGRAM [ARGUMENT...]   run a program built for LLVM's runtime on Backhaul
  info                        show the interfaces, toolchain, driver and devices
  info PROGRAM                show whether a program will offload here, and why
  --version

`backhaul COMMAND --help` says more. To build programs, use backhaul-cc or
backhaul-c++ as you would use clang.
)";

static constexpr llvm::StringLiteral RunHelp =
    R"(usage: backhaul run [--summary] [--] PROGRAM [ARGUMENT...]

Runs a program on Backhaul instead of LLVM's offload runtime, without a rebuild
and whatever its run path. PROGRAM may also be a script or a launcher: Backhaul
is preloaded into all that it starts on this node. It serves

  OpenMP programs of clang )" BACKHAUL_RELEASES_TEXT R"(
  OpenMP programs of flang )" BACKHAUL_FLANG_RELEASE R"(
  programs that use liboffload )" BACKHAUL_LIBOFFLOAD_RELEASE R"(

A program of clang 16 keeps LLVM's runtime, with Backhaul as its GPU plugin.
Name such a program itself, not its launcher.

  --summary   at exit, print the time, bytes and calls of each source line;
              the program needs -g or -gline-tables-only to have lines

  backhaul run ./app --steps 100
  mpirun -n 8 backhaul run ./app

The program takes this process's place, so its signals and its exit status are
its own. Otherwise the status is 125 if the program cannot use Backhaul, 126 if
it cannot be run, and 127 if it is not found. One that will run but not offload
through Backhaul gets a warning.
)";

static constexpr llvm::StringLiteral InfoHelp =
    R"(usage: backhaul info [PROGRAM]

Shows which interfaces this build has and what the others need, the toolchain,
the driver, and the devices, each with the option that compiles for it.

With a program or shared library, lists the device images in it and in the
libraries that it needs, and says for each which devices can run it, or why
none can. The program is not run. The exit status is 1 unless it can offload
through Backhaul on this machine.
)";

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

/// \p Argv holds the arguments after the subcommand's name.
static int dispatch(StringRef Command, char **Argv) {
  bool IsRun = Command == "run";
  bool WantsSummary = IsRun && StringRef(*Argv) == "--summary";
  Argv += WantsSummary;
  StringRef First = *Argv;
  if (asksForHelp(First))
    return print(IsRun ? RunHelp : InfoHelp);
  if (First == "--")
    ++Argv;
  else if (First.starts_with("-"))
    return failUsage(formatText("unknown option '{0}'", First));

  if (IsRun)
    return *Argv ? runProgram(Argv, WantsSummary)
                 : failUsage("run needs a program");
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
