//===- Spmd.h - Regions in kernels that become SPMD -------------*- C++ -*-===//
//
// OpenMPOpt can turn a generic kernel into an SPMD kernel, in which every
// thread of a team runs the sequential part on its own copy of the stack
// variables. A reverse region there must still run once. So one thread makes
// the call, and then broadcasts the stack variables that the host wrote.
//
// For example, with 128 threads and a region that maps a local `int n` with
// `from`, there are 128 copies of n. Thread 0 calls the host and gets n = 7. It
// writes 7 to shared memory, from where the other 127 threads update their
// copies.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_PASSES_SPMD_H
#define BACKHAUL_COMPILER_PASSES_SPMD_H

#include "llvm/IR/IRBuilder.h"

namespace backhaul::plugin {

/// Lets OpenMPOpt make kernels SPMD in spite of the CallMarkers in their
/// sequential parts.
void allowSpmdMode(llvm::Module &M);

/// Whether allowSpmdMode has applied to \p Marker, whose lowered code may then
/// contain barriers.
bool mayBeRunByTeam(const llvm::CallBase &Marker);

/// Returns an `i1` that says whether every thread of the team reaches
/// \p Marker.
llvm::Value *createIsRunByTeam(llvm::IRBuilder<> &B, llvm::CallBase &Marker);

/// As callClient, but if \p IsRunByTeam is true, only the team's first thread
/// makes the call.
void callClientForTeam(llvm::IRBuilder<> &B, llvm::Value *IsRunByTeam,
                       llvm::ArrayRef<llvm::Value *> Arguments);

/// If \p IsRunByTeam is true and the range is on the stack, copies the first
/// thread's bytes to the rest of its team.
void shareWithTeam(llvm::IRBuilder<> &B, llvm::Value *IsRunByTeam,
                   llvm::Value *Begin, llvm::Value *Size);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_SPMD_H
