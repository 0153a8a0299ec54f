//===- Commands.h - The subcommands of backhaul -----------------*- C++ -*-===//

#ifndef BACKHAUL_UTILS_TOOLS_BACKHAUL_COMMANDS_H
#define BACKHAUL_UTILS_TOOLS_BACKHAUL_COMMANDS_H

#include "common/support/Support.h"

namespace backhaul {

/// The last three follow env(1), so that a caller of `backhaul run` can tell
/// them from the program's own exit statuses.
enum ExitStatusTy : uint8_t {
  NothingFits = 1,
  BadUsage = 2,
  CannotUseBackhaul = 125,
  CannotExecute = 126,
  NotFound = 127,
};

/// Replaces this process with the program, and returns only on failure. \p Argv
/// ends with a null pointer.
int runProgram(char **Argv, bool WantsSummary);

/// The options of `backhaul info PROGRAM`.
struct InfoOptionsTy {
  /// If not zero, the images are checked against a GPU of this compute
  /// capability, and not against this machine's devices.
  unsigned Capability = 0;
  /// If not empty, the folder that gets a copy of each image.
  StringRef ExtractTo;
};

int describeMachine();
int describeProgram(StringRef Name, const InfoOptionsTy &Options);

template <typename... ArgsTy>
void printLine(const char *Format, const ArgsTy &...Args) {
  llvm::outs() << llvm::formatv(Format, Args...) << '\n';
}

/// Prints \p Err and returns \p Status.
int fail(Error Err, ExitStatusTy Status);

} // namespace backhaul

#endif // BACKHAUL_UTILS_TOOLS_BACKHAUL_COMMANDS_H
