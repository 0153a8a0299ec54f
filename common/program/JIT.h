//===- JIT.h - Compiling JIT images for the runtime -------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_PROGRAM_JIT_H
#define BACKHAUL_COMMON_PROGRAM_JIT_H

#include "common/support/Support.h"

namespace backhaul::jit {

/// Fails, naming the target, unless \p Bitcode is for NVPTX. Needs no libLLVM.
Error checkTarget(StringRef Bitcode);

/// Returns PTX for a GPU of \p Architecture, such as "sm_90", whichever one the
/// image was built for.
///
/// The JIT library runs in a process of its own. So nothing that LLVM does can
/// end the application or disturb its own use of LLVM, and this works from any
/// thread and during exit.
Expected<std::string> compile(StringRef Bitcode, StringRef Architecture);

} // namespace backhaul::jit

#endif // BACKHAUL_COMMON_PROGRAM_JIT_H
