//===- RuntimePasses.h - Steps that bring in the device runtime -*- C++ -*-===//
//
// Clang's calls are lowered at the start of the pipeline, while they still have
// the shape that clang gave them. The runtime is then inlined, so that LLVM's
// ordinary optimisations remove what a kernel does not use. Passes.cpp gives
// the order.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_PASSES_RUNTIME_RUNTIMEPASSES_H
#define BACKHAUL_COMPILER_PASSES_RUNTIME_RUNTIMEPASSES_H

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"

namespace backhaul::plugin {

class EffectsTy;

/// Takes over an NVPTX module, unless LLVM's device runtime is linked into it.
/// Keeps OpenMPOpt away, links in the C library, and brings clang's code into
/// the form that the other steps expect. Those leave all other modules alone.
bool adoptModule(llvm::Module &M);

/// Lets kernels have the number of threads that their code asks for.
bool widenKernels(llvm::Module &M);

/// Gives one copy for each team to the variables of an SPMD kernel that its
/// parallel regions write.
bool shareTeamVariables(llvm::Module &M);

/// Passes to the regions of a generic kernel the values of the variables that
/// they only read, and puts their other variables into shared memory.
bool simplifyCaptures(llvm::Module &M);

/// These replace those of clang's calls that the runtime could not implement
/// well, or at all, without seeing the caller.
bool lowerCancellation(llvm::Module &M);
bool lowerReductions(llvm::Module &M);
bool lowerTasks(llvm::Module &M);
bool lowerLoops(llvm::Module &M);
bool lowerCriticalRegions(llvm::Module &M);
bool lowerParallelRegions(llvm::Module &M);
bool lowerKernels(llvm::Module &M);

/// Links in what the module uses of the runtime, and inlines its entry points.
bool linkRuntime(llvm::Module &M, llvm::ModuleAnalysisManager &Analyses);

/// Keeps on the stack the variables of functions that cannot hand their
/// addresses to another thread. Must run before the inliner.
bool keepUnsharedVariables(llvm::Module &M);

/// Removes from each kernel the state and set-up that no code that it can reach
/// needs. May run any number of times until the module is finished.
bool bindKernels(llvm::Module &M, llvm::ModuleAnalysisManager &Analyses);

/// Does that for one function. Returns whether it has folded a thread's state.
bool bindFunction(llvm::Function &F, const EffectsTy &Effects,
                  llvm::ModuleAnalysisManager &Analyses);

/// Takes the steps that must see a module's final code: moves shared variables
/// off the stack, translates function pointers and completes the kernels'
/// descriptors. For a module that goes to LTO, it leaves that to the link.
bool finishModule(llvm::Module &M, llvm::ModuleAnalysisManager &Analyses);

/// Whether finishModule() leaves \p M to the link.
bool awaitsLTO(const llvm::Module &M);

/// Parts of finishModule().
void addStatelessKernels(llvm::Module &M,
                         llvm::ModuleAnalysisManager &Analyses);
void moveSharedVariables(llvm::Module &M);
void makeWorkersDirect(llvm::Module &M);

/// Starts the link-time run of these steps.
bool resumeModule(llvm::Module &M);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_RUNTIME_RUNTIMEPASSES_H
