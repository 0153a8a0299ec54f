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

int describeMachine();
int describeProgram(StringRef Name);

template <typename... ArgsTy>
void printLine(const char *Format, const ArgsTy &...Args) {
  llvm::outs() << llvm::formatv(Format, Args...) << '\n';
}

/// Prints \p Err and returns \p Status.
int fail(Error Err, ExitStatusTy Status);

} // namespace backhaul

#endif // BACKHAUL_UTILS_TOOLS_BACKHAUL_COMMANDS_H
