//===- FortranPasses.h - The steps for flang's code -------------*- C++ -*-===//
//
// Only the plugin of flang's release of LLVM has these steps, and they change
// only modules that flang has made. Passes.cpp gives their order.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_PASSES_FORTRAN_FORTRANPASSES_H
#define BACKHAUL_COMPILER_PASSES_FORTRAN_FORTRANPASSES_H

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"

namespace backhaul::plugin {

/// In the host's code, corrects the items that flang would map wrongly, or ends
/// the compilation where flang's code for a construct cannot be made right.
bool mendFortranHost(llvm::Module &M);

/// Brings flang's code for a GPU into the form that clang emits, so that the
/// device runtime and the kernel passes serve both languages. For the CPU
/// device, it changes only ordered loops and temporaries.
bool translateFortran(llvm::Module &M);

/// Links in the device's version of flang's runtime library.
bool linkFortranLibrary(llvm::Module &M);

/// Replaces the mathematical operations that the NVPTX back end lacks with
/// libdevice's functions. It runs late, so that LLVM first simplifies them.
bool lowerFortranMath(llvm::Module &M, llvm::ModuleAnalysisManager &Analyses);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_FORTRAN_FORTRANPASSES_H
