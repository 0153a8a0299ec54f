//===- Tools.h - Running the toolchain's programs ---------------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_LINK_TOOLS_H
#define BACKHAUL_COMPILER_LINK_TOOLS_H

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace backhaul::link {

using ArgumentsTy = std::vector<std::string>;

/// Prints an error and ends the program, if it is given one.
inline const llvm::ExitOnError Check("backhaul-link: error: ");

/// Returns the folder of the clang or flang that is linking.
std::string getDriverFolder();

/// Returns the path of a program in that folder.
std::string pathOfLLVMTool(llvm::StringRef Name);

/// Ends the program unless it was built for that compiler's release.
void checkRelease();

/// Returns the path of a file in the folder of the clang plugin.
std::string pathOfOwnFile(llvm::StringRef Name);

/// Runs a program and returns its exit status. If \p Log is not empty, that
/// file receives the program's standard output and standard error.
int runTool(llvm::StringRef Program, const ArgumentsTy &Arguments,
            llvm::StringRef Log = "");

/// Removes all arguments that start with \p Prefix, and returns what follows
/// the prefix in each.
ArgumentsTy takeValues(ArgumentsTy &Arguments, llvm::StringRef Prefix);

/// Returns what follows \p Prefix in each argument that starts with it.
inline ArgumentsTy valuesOf(ArgumentsTy Arguments, llvm::StringRef Prefix) {
  return takeValues(Arguments, Prefix);
}

std::string readFile(llvm::StringRef Path);
void writeFile(llvm::StringRef Path, llvm::StringRef Contents);

/// Creates an empty file that is removed when the program ends.
std::string createTemporary(llvm::StringRef Extension);

} // namespace backhaul::link

#endif // BACKHAUL_COMPILER_LINK_TOOLS_H
