//===- Commands.h - The subcommands of backhaul -----------------*- C++ -*-===//

#ifndef BACKHAUL_UTILS_TOOLS_BACKHAUL_COMMANDS_H
#define BACKHAUL_UTILS_TOOLS_BACKHAUL_COMMANDS_H

#include "common/support/Support.h"

namespace backhaul {

/// As for env(1), these stand apart from a program's usual exit statuses.
enum ExitStatusTy : uint8_t {
  NothingFits = 1,
  BadUsage = 2,
  CannotUseBackhaul = 125,
  CannotExecute = 126,
  NotFound = 127,
};

/// Becomes the program. \p Argv ends with a null.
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
