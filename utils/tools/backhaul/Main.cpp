//===- Main.cpp - The backhaul command's arguments and help ---------------===//

#include "Toolchains.h"
#include "common/support/Trace.h"
#include "utils/tools/backhaul/Commands.h"

#include "llvm/ADT/StringExtras.h"

using namespace backhaul;

static constexpr llvm::StringLiteral Help = R"(usage: backhaul COMMAND ...

Backhaul is an OpenMP offload runtime for NVIDIA GPUs, with reverse offload.

  run PROGRAM [ARGUMENT...]   run a program built for LLVM's runtime on Backhaul
  info                        show the interfaces, toolchain, driver and devices
  info PROGRAM                list its kernels, and show whether it will offload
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

  --summary   at exit, print where the time went: for each construct, for each
              kernel and in total, with advice about the usual kinds of waste;
              -g or -gline-tables-only adds the names of files and variables

  backhaul run ./app --steps 100
  mpirun -n 8 backhaul run ./app

The program takes this process's place, so its signals and its exit status are
its own. Otherwise the status is 125 if the program cannot use Backhaul, 126 if
it cannot be run, and 127 if it is not found. One that will run but not offload
through Backhaul gets a warning.
)";

static constexpr llvm::StringLiteral InfoHelp =
    R"(usage: backhaul info [--arch ARCH] [--extract FOLDER] [--] [PROGRAM]

Shows which interfaces this build has and what the others need, the toolchain,
the driver, and the devices, each with the option that compiles for it.

With a program, a shared library or a cubin, lists the device images in it and
in the libraries that it needs, and says for each which devices can run it, or
why none can. For each GPU kernel it shows the registers, the bytes of spills,
stack and shared memory, and the execution mode. The program is not run. The
exit status is 1 unless it has kernels that Backhaul can run on this machine.

  --arch ARCH        check the program against a GPU such as sm_90, and not
                     against this machine, which then needs no GPU or driver
  --extract FOLDER   write each image to a file in FOLDER, as for cuobjdump

  backhaul info --arch sm_90 --extract . ./app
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

static int failOption(StringRef Option) {
  return failUsage(formatText("unknown option '{0}'", Option));
}

/// \p Argv holds the arguments after the subcommand's name.
static int dispatchRun(char **Argv) {
  bool WantsSummary = StringRef(*Argv) == "--summary";
  Argv += WantsSummary;
  StringRef First = *Argv;
  if (asksForHelp(First))
    return print(RunHelp);
  if (First == "--")
    ++Argv;
  else if (First.starts_with("-"))
    return failOption(First);
  return *Argv ? runProgram(Argv, WantsSummary)
               : failUsage("run needs a program");
}

/// Reads "sm_90", "sm_90a", "90" or "9.0". Returns zero for any other text.
static unsigned parseCapability(StringRef Text) {
  Text = Text.trim();
  Text.consume_front_insensitive("sm_");
  if (!Text.consume_back_insensitive("a"))
    Text.consume_back_insensitive("f");
  auto [Major, Minor] = Text.split('.');
  unsigned Capability = 0;
  return Minor.size() <= 1 &&
                 llvm::to_integer((Major + Minor).str(), Capability, 10) &&
                 Capability >= 10
             ? Capability
             : 0;
}

static int dispatchInfo(char **Argv) {
  InfoOptionsTy Options;
  SmallVector<StringRef, 1> Programs;
  for (bool TakesOptions = true; *Argv; ++Argv) {
    StringRef Argument = *Argv;
    if (!TakesOptions || !Argument.starts_with("-")) {
      Programs.push_back(Argument);
      continue;
    }
    if (asksForHelp(Argument))
      return print(InfoHelp);
    TakesOptions = Argument != "--";
    if (!TakesOptions)
      continue;
    auto [Option, Value] = Argument.split('=');
    if (!llvm::is_contained({"--arch", "--offload-arch", "--extract"}, Option))
      return failOption(Argument);
    if (Option == Argument && Argv[1])
      Value = *++Argv;
    if (Value.empty())
      return failUsage(formatText("{0} needs a value", Option));
    if (Option == "--extract") {
      Options.ExtractTo = Value;
      continue;
    }
    Options.Capability = parseCapability(Value);
    if (!Options.Capability)
      return failUsage(formatText("{0} takes a GPU such as sm_90, not '{1}'",
                                  Option, Value));
  }
  if (Programs.size() == 1)
    return describeProgram(Programs.front(), Options);
  if (Programs.empty() && !Options.Capability && Options.ExtractTo.empty())
    return describeMachine();
  return failUsage("info takes one program");
}

int main(int Argc, char **Argv) {
  if (Argc < 2)
    return failUsage("name a command, run or info");
  StringRef Command = Argv[1];
  if (asksForHelp(Command))
    return print(Help);
  if (Command == "--version")
    return print("Backhaul " BACKHAUL_VERSION "\n");
  if (Command == "run")
    return dispatchRun(Argv + 2);
  if (Command == "info")
    return dispatchInfo(Argv + 2);
  return failUsage(formatText("unknown command '{0}'", Command));
}
