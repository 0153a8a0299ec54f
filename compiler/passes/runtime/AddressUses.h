//===- AddressUses.h - What a kernel does with a variable -------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_PASSES_RUNTIME_ADDRESSUSES_H
#define BACKHAUL_COMPILER_PASSES_RUNTIME_ADDRESSUSES_H

#include "compiler/passes/runtime/ClangCalls.h"

namespace backhaul::plugin {

/// The uses of one variable of a kernel, followed into the kernel's parallel
/// regions and into the functions of the module that get its address.
struct AddressUsesTy {
  explicit AddressUsesTy(llvm::AllocaInst &Variable);

  /// Whether a parallel region gets the address.
  bool IsCaptured = false;
  /// What the regions do with the variable. The last step of a reduction into
  /// it only adds the function that it is in to Reducers.
  bool IsRead = false;
  bool IsWritten = false;
  llvm::SmallPtrSet<llvm::Function *, 2> Reducers;
  /// Whether the address goes somewhere that the search cannot follow.
  bool Escapes = false;
};

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_RUNTIME_ADDRESSUSES_H
