//===- PendingFunctions.h - Functions that are yet to be changed *- C++ -*-===//
//
// The plugin changes a function after clang has finished analysing it, and
// before clang generates its code.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_FRONTEND_PENDINGFUNCTIONS_H
#define BACKHAUL_COMPILER_FRONTEND_PENDINGFUNCTIONS_H

#include "clang/AST/Decl.h"
#include "llvm/ADT/SetVector.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace backhaul::plugin {

/// A lambda is part of the function round it, unless it is instantiated on its
/// own.
clang::FunctionDecl *outermostFunctionOf(clang::FunctionDecl *Function);

class PendingFunctions {
public:
  explicit PendingFunctions(clang::CompilerInstance &CI) : CI(CI) {}

  /// Adds the function that \p Scope is in, unless that is a template.
  void add(clang::DeclContext *Scope);

  /// Removes the functions whose outermost function is complete.
  std::vector<clang::FunctionDecl *> takeComplete();

  /// At the end of the translation unit. A lambda in a default argument may
  /// belong to a function that never gets a body.
  std::vector<clang::FunctionDecl *> takeRest();

private:
  void readHeader();

  clang::CompilerInstance &CI;
  llvm::SetVector<clang::FunctionDecl *> Functions;
  bool HasReadHeader = false;
};

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_PENDINGFUNCTIONS_H
