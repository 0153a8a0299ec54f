//===- MapItems.h - The items that flang's host code maps -------*- C++ -*-===//
//
// For each data construct and kernel launch, flang fills arrays with the base
// address, the first address and the size of each item. The parts of
// mendFortranHost() find these arrays by the names that flang gives them.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_PASSES_FORTRAN_MAPITEMS_H
#define BACKHAUL_COMPILER_PASSES_FORTRAN_MAPITEMS_H

#include "compiler/passes/fortran/Translation.h"

#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

namespace backhaul::plugin::fortran {

/// The stores of one item's two addresses, and its place in their arrays.
struct MapItemTy {
  llvm::Value *getBase() const { return Base->getValueOperand(); }
  llvm::Value *getBegin() const { return Begin->getValueOperand(); }

  /// Returns the variable of the item's construct whose name has \p Prefix.
  llvm::Value *findVariable(llvm::StringRef Prefix) const;

  llvm::StoreInst *Base;
  llvm::StoreInst *Begin;
  unsigned Index;
};

llvm::SmallVector<MapItemTy> findMapItems(llvm::Function &F);

/// Corrects where an array section starts, or else ends the compilation.
void mendSection(const MapItemTy &Item);

/// Maps the whole of each character element whose length is not a constant.
void mendCharacterLength(const MapItemTy &Item);

/// Gives the region of the `target data` construct that \p Start begins usable
/// descriptors for its use_device_addr clause. \p Items are its function's.
void mendDeviceAddresses(llvm::CallBase &Start,
                         llvm::ArrayRef<MapItemTy> Items);

/// Makes the item of an optional argument empty if that is absent.
void mendAbsentArgument(const MapItemTy &Item);

/// Warns if the item is passed by value, although its region needs more.
void checkValueItem(const MapItemTy &Item);

} // namespace backhaul::plugin::fortran

#endif // BACKHAUL_COMPILER_PASSES_FORTRAN_MAPITEMS_H
