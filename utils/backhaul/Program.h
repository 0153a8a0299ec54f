//===- Program.h - What a program's files say about offloading --*- C++ -*-===//

#ifndef BACKHAUL_UTILS_BACKHAUL_PROGRAM_H
#define BACKHAUL_UTILS_BACKHAUL_PROGRAM_H

#include "common/Support.h"

#include <vector>

namespace backhaul {

constexpr llvm::StringLiteral RuntimeName = "libomptarget.so.19.1";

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
  /// Those needed indirectly too. None for a script.
  ArrayRef<LibraryTy> getLibraries() const { return Libraries; }
  bool needs(StringRef LibraryName) const;

  /// Fails, saying why, if Backhaul cannot take the place of its runtime.
  Error checkCanUseBackhaul() const;

private:
  std::string Path;
  std::vector<LibraryTy> Libraries;
};

/// The device images that clang embedded in the ELF file \p Bytes.
Expected<std::vector<StringRef>> findImages(StringRef Bytes);

} // namespace backhaul

#endif // BACKHAUL_UTILS_BACKHAUL_PROGRAM_H
