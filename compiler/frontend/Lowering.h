//===- Lowering.h - Replace a carrier with ordinary statements --*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_LOWERING_H
#define BACKHAUL_COMPILER_FRONTEND_LOWERING_H

#include "compiler/frontend/Model.h"

namespace backhaul::plugin {

/// The function that expands each mapper in device code.
using MapperFunctions = llvm::DenseMap<const Mapper *, clang::FunctionDecl *>;

/// The statement that sends the region's items to the host and waits. The body
/// is not part of it. Adds to \p Functions the ones that it needs.
clang::Stmt *lowerForDevice(const Region &R, uint64_t Id,
                            MapperFunctions &Functions);

struct HostCode {
  /// A new function that holds the body and the EntryMarker.
  clang::FunctionDecl *Definition;
  /// The statement that runs the body where the region stands.
  clang::Stmt *InPlace;
};

HostCode lowerForHost(const Region &R, uint64_t Id,
                      llvm::StringRef FunctionName);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_LOWERING_H
