//===- JIT.h - The interface of libbackhaul-jit.so ----------------*- C -*-===//
//
// The library is the only part of Backhaul that links libLLVM. LLVM ends the
// process at an instruction that it cannot select, and may crash on damaged
// bitcode, so applications reach the library through Loader.h.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_JIT_JIT_H
#define BACKHAUL_COMPILER_JIT_JIT_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct backhaul_jit_request {
  const char *Bitcode;
  size_t Size;
  /// "sm_90", for example.
  const char *Architecture;
  /// From 0 to 3.
  unsigned OptLevel;
  bool SkipOpt;
  /// Files of LLVM IR, or empty: one to compile in place of the bitcode, and
  /// two to write the module to.
  const char *ReplacementModule;
  const char *PreOptModule;
  const char *PostOptModule;
};

/// Compiles an image made with -fopenmp-target-jit. Sets \p Text, which the
/// caller frees, to the PTX and returns true, or to the reason for failing.
__attribute__((visibility("default"))) bool
backhaul_jit_compile(const struct backhaul_jit_request *Request, char **Text);

#ifdef __cplusplus
}
#endif

#endif // BACKHAUL_COMPILER_JIT_JIT_H
