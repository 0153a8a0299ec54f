//===- JIT.h - The interface of libbackhaul-jit.so ----------------*- C -*-===//
//
// This library is the only part of Backhaul that links libLLVM. LLVM ends the
// process when it cannot select an instruction, and may crash on damaged
// bitcode. The runtime therefore never loads the library into an application,
// but runs Worker.cpp as a child process.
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
  /// The GPU to compile for, such as "sm_90".
  const char *Architecture;
  /// The optimization level, from 0 to 3.
  unsigned OptLevel;
  bool SkipOpt;
  /// Paths of LLVM IR files, each empty if unused. The first is compiled in
  /// place of the bitcode. The module is written to the other two, before and
  /// after optimization.
  const char *ReplacementModule;
  const char *PreOptModule;
  const char *PostOptModule;
};

/// Compiles an image that was built with -fopenmp-target-jit, and returns true
/// on success. \p Text receives the PTX or the error message, and the caller
/// must free it.
__attribute__((visibility("default"))) bool
backhaul_jit_compile(const struct backhaul_jit_request *Request, char **Text);

#ifdef __cplusplus
}
#endif

#endif // BACKHAUL_COMPILER_JIT_JIT_H
