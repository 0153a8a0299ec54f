//===- Symbols.h - What refers to what in a GPU object ----------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_LINK_SYMBOLS_H
#define BACKHAUL_COMPILER_LINK_SYMBOLS_H

#include "compiler/link/DeviceObjects.h"

namespace backhaul::link {

/// A function or variable, in the same form for bitcode and for a cubin.
struct SymbolTy {
  std::string Name;
  bool IsDefined = false;
  bool IsLocal = false;
  bool IsFunction = false;
  /// Whether it is a variable in a block's shared memory.
  bool IsShared = false;
  /// Whether it is a function that may be called through a pointer.
  bool IsAddressTaken = false;
  /// The indices of the symbols that its code or initial value refers to.
  std::vector<unsigned> Uses;
};

struct SymbolTableTy {
  std::vector<SymbolTy> Symbols;
  /// Whether this is bitcode that the plugin has marked as compiled for
  /// Backhaul's device runtime.
  bool HasRuntimeFlag = false;
};

/// Reads an object's symbols. Finding their Uses and IsAddressTaken means
/// reading all its bitcode, and is certain to be done only \p WithUses.
llvm::Expected<SymbolTableTy> readSymbols(const DeviceObjectTy &Object,
                                          bool WithUses);

} // namespace backhaul::link

#endif // BACKHAUL_COMPILER_LINK_SYMBOLS_H
