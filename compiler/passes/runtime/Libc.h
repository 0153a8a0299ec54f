//===- Libc.h - Fit a module to the device's C library ----------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_PASSES_RUNTIME_LIBC_H
#define BACKHAUL_COMPILER_PASSES_RUNTIME_LIBC_H

#include "llvm/IR/Module.h"

namespace backhaul::plugin {

/// Gives \p M the C library. \p LinkNeeded links in those definitions of
/// device-libc.bc that \p M refers to, and may be called twice. Must run before
/// the reverse-offload client is linked in.
void linkLibc(llvm::Module &M, llvm::function_ref<void()> LinkNeeded);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_RUNTIME_LIBC_H
