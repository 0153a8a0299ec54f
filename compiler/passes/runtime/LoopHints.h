//===- LoopHints.h - Drop requests to vectorize GPU loops -------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_PASSES_RUNTIME_LOOPHINTS_H
#define BACKHAUL_COMPILER_PASSES_RUNTIME_LOOPHINTS_H

#include "llvm/IR/Module.h"

namespace backhaul::plugin {

/// Removes the metadata that forces the vectorizer on the loops of an NVPTX
/// module. Must follow the steps that find `simd` loops by it. Returns whether
/// it changed the module.
bool dropVectorizationHints(llvm::Module &M);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_RUNTIME_LOOPHINTS_H
