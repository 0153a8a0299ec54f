//===- JIT.h - Compiling images that are bitcode ----------------*- C++ -*-===//
//
// The compiler runs in a process of its own. So nothing that LLVM does can end
// the application or disturb its own use of LLVM, and compiling works from any
// thread and during exit.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMMON_PROGRAM_JIT_H
#define BACKHAUL_COMMON_PROGRAM_JIT_H

#include "common/support/Support.h"

#include "llvm/ADT/StringMap.h"

#include <mutex>

namespace backhaul::jit {

/// Fails, saying why, unless the JIT can compile \p Bitcode. Needs no libLLVM.
Error checkBitcode(StringRef Bitcode);

/// Compiles one image once for each architecture, however many devices and
/// threads ask. Safe from any thread.
class CompiledImagesTy {
public:
  /// Returns PTX, or the user's replacement, for a GPU of \p Architecture such
  /// as "sm_90". It does not matter which one the image was built for.
  Expected<std::vector<char>> get(StringRef Bitcode, StringRef Architecture);

private:
  /// Held while the compiler runs, which needs nothing from this process.
  std::mutex Lock;
  llvm::StringMap<std::string> ByArchitecture;
};

} // namespace backhaul::jit

#endif // BACKHAUL_COMMON_PROGRAM_JIT_H
