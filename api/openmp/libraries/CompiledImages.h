//===- CompiledImages.h - One library's JIT results -------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_LIBRARIES_COMPILEDIMAGES_H
#define BACKHAUL_API_OPENMP_LIBRARIES_COMPILEDIMAGES_H

#include "common/support/Support.h"

#include "llvm/ADT/StringMap.h"

#include <mutex>

namespace backhaul::omptarget {

/// Compiles a library's bitcode once for each architecture, however many
/// devices and threads ask. Safe from any thread.
class CompiledImagesTy {
public:
  /// Returns a cubin or PTX.
  Expected<std::vector<char>> get(StringRef Bitcode, StringRef Architecture);

private:
  /// Held while the compiler runs, which needs nothing from this process.
  std::mutex Lock;
  llvm::StringMap<std::string> ByArchitecture;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LIBRARIES_COMPILEDIMAGES_H
