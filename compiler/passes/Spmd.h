//===- Spmd.h - Regions in kernels that become SPMD -------------*- C++ -*-===//
//
// OpenMPOpt can have every thread of a team run a generic kernel's sequential
// part, each on its own copy of the stack variables. A region there is then
// called by one thread, which passes its new stack values on to the others.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_PASSES_SPMD_H
#define BACKHAUL_COMPILER_PASSES_SPMD_H

#include "llvm/IR/IRBuilder.h"

namespace backhaul::plugin {

/// Lets OpenMPOpt do so in spite of the CallMarkers in sequential parts.
void allowSpmdMode(llvm::Module &M);

/// Whether that was allowed for \p Marker, which may then become barriers.
bool mayBeRunByTeam(const llvm::CallBase &Marker);

/// An `i1`: whether every thread of the team reaches \p Marker.
llvm::Value *createIsRunByTeam(llvm::IRBuilder<> &B, llvm::CallBase &Marker);

/// As callClient, but a team makes the call once.
void callClientForTeam(llvm::IRBuilder<> &B, llvm::Value *IsRunByTeam,
                       llvm::ArrayRef<llvm::Value *> Arguments);

/// Passes the calling thread's bytes on to its team, if they are on the stack.
void shareWithTeam(llvm::IRBuilder<> &B, llvm::Value *IsRunByTeam,
                   llvm::Value *Begin, llvm::Value *Size);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_SPMD_H
