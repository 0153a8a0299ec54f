//===- StackNeed.h - How much stack a cubin's kernels need ------*- C++ -*-===//
//
// The driver gives a kernel the stack that its cubin asks for. If the kernel's
// call graph has a cycle, the cubin asks for no stack for the callees, and the
// kernel has only the context's limit, which is 1 KiB by default. An indirect
// call is enough to make a cycle, if a possible callee contains one too.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMMON_PROGRAM_STACKNEED_H
#define BACKHAUL_COMMON_PROGRAM_STACKNEED_H

#include "common/program/Image.h"

namespace backhaul {

/// Returns a stack size, in bytes per thread, that is enough for every chain of
/// calls that repeats no function, and for moderate recursion on top of that.
/// Returns zero if the driver knows the need of every kernel, or if \p Image is
/// no cubin.
size_t estimateStackNeed(const ImageTy &Image);

} // namespace backhaul

#endif // BACKHAUL_COMMON_PROGRAM_STACKNEED_H
