//===- CallOperands.h - The items of a CallMarker ---------------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_PASSES_CALLOPERANDS_H
#define BACKHAUL_COMPILER_PASSES_CALLOPERANDS_H

#include "compiler/Markers.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InstrTypes.h"

namespace backhaul::plugin {

inline unsigned numItemsOf(const llvm::CallBase &Marker) {
  return (Marker.arg_size() - 1) / OperandsPerItem;
}

inline unsigned indexOf(unsigned Item, CallOperand Operand) {
  return 1 + Item * OperandsPerItem + Operand;
}

inline llvm::Value *operandOf(const llvm::CallBase &Marker, unsigned Item,
                              CallOperand Operand) {
  return Marker.getArgOperand(indexOf(Item, Operand));
}

/// Whether \p Type, an ItemTy::Type, has a bit of \p Flag or is not a constant.
inline bool mayHaveFlag(const llvm::Value *Type, uint64_t Flag) {
  auto *Known = llvm::dyn_cast<llvm::ConstantInt>(Type);
  return !Known || (Known->getZExtValue() & Flag);
}

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_PASSES_CALLOPERANDS_H
