//===- Program.h - What a program's files say about offloading --*- C++ -*-===//

#ifndef BACKHAUL_UTILS_TOOLS_BACKHAUL_PROGRAM_H
#define BACKHAUL_UTILS_TOOLS_BACKHAUL_PROGRAM_H

#include "common/support/Support.h"

#include <vector>

namespace backhaul {

/// Backhaul does not replace this library, but is loaded by it as a plugin.
constexpr llvm::StringLiteral StockRuntime16 = "libomptarget.so.16";

struct LibraryTy {
  std::string Name;
  /// Empty if the loader does not find it.
  std::string Path;
};

/// A program or shared library, and the libraries that come with it.
class ProgramTy {
public:
  /// Searches PATH for a name without a slash. Runs none of the program's code.
  static Expected<ProgramTy> find(StringRef Name);

  const std::string &getPath() const { return Path; }
  /// Its own, and those of the libraries that the loader finds for it.
  std::vector<StringRef> getFiles() const;

  /// Also if it does so through another library.
  bool needs(StringRef LibraryName) const;
  bool usesGCCRuntime() const { return needs("libgomp.so.1"); }
  /// Whether it asks for Backhaul's runtime by any of its names.
  bool needsRuntime() const;
  /// Whether it gets this installation's runtime without help.
  bool findsRuntime() const;

  /// Fails, saying why, if Backhaul cannot take the place of its runtime.
  Error checkCanUseBackhaul() const;
  /// Fails, saying why, if it would run but leave Backhaul idle. A script, a
  /// launcher or an interpreter passes: what that starts may offload.
  Error checkMayUseBackhaul() const;
  Error checkFindsOtherLibraries() const;

private:
  Error checkLibrary(const LibraryTy &Library) const;

  std::string Path;
  /// None for a script or a static program.
  std::vector<LibraryTy> Libraries;
};

} // namespace backhaul

#endif // BACKHAUL_UTILS_TOOLS_BACKHAUL_PROGRAM_H
