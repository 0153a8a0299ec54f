//===- Lowering.h - Replace a carrier with ordinary statements --*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_LOWERING_H
#define BACKHAUL_COMPILER_FRONTEND_LOWERING_H

#include "compiler/frontend/Model.h"

namespace backhaul::plugin {

/// The function that expands each mapper in device code.
using MapperFunctions = llvm::DenseMap<const Mapper *, clang::FunctionDecl *>;

/// Returns the device code that sends the items of \p R to the host and waits
/// for the answer. The region's body is not part of it. Adds the mapper
/// functions that the code calls to \p Functions.
clang::Stmt *lowerForDevice(const Region &R, uint64_t Id,
                            MapperFunctions &Functions);

/// What lowerForHost makes of a region.
struct HostCode {
  /// A new function that holds the body and the EntryMarker.
  clang::FunctionDecl *Definition;
  /// The statement that replaces the carrier, for when the host itself reaches
  /// the region.
  clang::Stmt *InPlace;
};

HostCode lowerForHost(const Region &R, uint64_t Id,
                      llvm::StringRef FunctionName);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_LOWERING_H
