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

/// For the call operator of a lambda, returns the outermost function around the
/// lambda. Returns \p Function itself if there is none, or if it is not a
/// lambda or is an instantiation of a generic one.
clang::FunctionDecl *outermostFunctionOf(clang::FunctionDecl *Function);

/// The functions that the plugin still has to process. While a precompiled
/// header is being built, none is handed out.
class PendingFunctions {
public:
  explicit PendingFunctions(clang::CompilerInstance &CI) : CI(CI) {}

  /// Adds the function that \p Scope is in, unless that is a template.
  void add(clang::DeclContext *Scope);

  /// Removes and returns the functions that have been parsed completely, along
  /// with their outermost function.
  std::vector<clang::FunctionDecl *> takeComplete();

  /// Removes all functions, and returns those that have a body. Called at the
  /// end of the translation unit, because a lambda in a default argument may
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
