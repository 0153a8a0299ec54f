//===- Options.h - The switch of the kernel optimisations -------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_PASSES_KERNELS_OPTIONS_H
#define BACKHAUL_COMPILER_PASSES_KERNELS_OPTIONS_H

#include "llvm/Support/CommandLine.h"

namespace backhaul::plugin {

inline llvm::cl::opt<bool> OptimizeKernels(
    "backhaul-optimize-kernels", llvm::cl::init(true),
    llvm::cl::desc("Let Backhaul reshape kernels and chain target regions"));

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_KERNELS_OPTIONS_H
