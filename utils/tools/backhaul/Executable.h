//===- Executable.h - Whether a program can use Backhaul --------*- C++ -*-===//

#ifndef BACKHAUL_UTILS_TOOLS_BACKHAUL_EXECUTABLE_H
#define BACKHAUL_UTILS_TOOLS_BACKHAUL_EXECUTABLE_H

#include "common/support/Support.h"

#include <vector>

namespace backhaul {

/// LLVM 16's runtime is not replaced. It loads Backhaul as its CUDA plugin.
constexpr llvm::StringLiteral StockRuntime16 = "libomptarget.so.16";

struct LibraryTy {
  std::string Name;
  /// Empty if the dynamic loader does not find the library.
  std::string Path;
};

/// A program or shared library on disk, and the libraries that it depends on.
class ExecutableTy {
public:
  /// Searches PATH for a name without a slash. Runs none of the program's code.
  static Expected<ExecutableTy> find(StringRef Name);

  const std::string &getPath() const { return Path; }
  /// Returns the executable's path, and those of the libraries that were found.
  std::vector<StringRef> getFiles() const;

  /// Whether the executable depends on a library, directly or indirectly.
  bool needs(StringRef LibraryName) const;
  /// Whether it needs a library that the dynamic loader does not find.
  bool lacks(StringRef LibraryName) const;
  bool usesGCCRuntime() const { return needs("libgomp.so.1"); }
  /// Whether it depends on libbackhaul or on a library that Backhaul replaces.
  bool needsRuntime() const;
  /// Whether it loads this installation's runtime even without `backhaul run`.
  bool findsRuntime() const;

  /// Returns an error if Backhaul cannot replace the executable's runtime.
  Error checkCanUseBackhaul() const;
  /// Returns an error if the executable would run but never use Backhaul. A
  /// script, launcher or interpreter passes, since what it starts may offload.
  Error checkMayUseBackhaul() const;
  Error checkFindsOtherLibraries() const;

private:
  Error checkLibrary(const LibraryTy &Library) const;

  std::string Path;
  /// Empty for a script or a static program.
  std::vector<LibraryTy> Libraries;
};

} // namespace backhaul

#endif // BACKHAUL_UTILS_TOOLS_BACKHAUL_EXECUTABLE_H
