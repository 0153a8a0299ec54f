//===- JIT.h - Compiling images that are bitcode ----------------*- C++ -*-===//
//
// The JIT compiler runs in a separate process. So LLVM cannot crash the
// application or disturb the application's own use of LLVM, and compiling works
// from any thread and during exit.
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

/// A cache that compiles one image once for each architecture, however many
/// devices and threads ask. Thread-safe.
class CompiledImagesTy {
public:
  /// Returns PTX, or the contents of LIBOMPTARGET_JIT_REPLACEMENT_OBJECT, for a
  /// GPU of \p Architecture, such as "sm_90". The image may have been built for
  /// any other architecture.
  Expected<std::vector<char>> get(StringRef Bitcode, StringRef Architecture);

private:
  /// Held while the compiler runs. That cannot deadlock, since the compiler
  /// needs nothing from this process.
  std::mutex Lock;
  llvm::StringMap<std::string> ByArchitecture;
};

} // namespace backhaul::jit

#endif // BACKHAUL_COMMON_PROGRAM_JIT_H
