//===- Mender.h - Mend what clang compiles wrongly --------------*- C++ -*-===//
//
// Clang 19 and 22 give wrong results, without a word, for a few constructs. A
// mend makes one of them right, or an error where that cannot be done. It may
// take three stages:
//
//  1. Disguises.h changes a directive's tokens, where clang would refuse them.
//  2. The functions of Mends.h change the finished syntax tree.
//  3. The steps of MendPasses.h change clang's calls of the runtime.
//
// MendMarkers.h lists what one stage leaves for the next. The result needs
// nothing from the runtime that LLVM's own does not have.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_FRONTEND_MENDS_MENDER_H
#define BACKHAUL_COMPILER_FRONTEND_MENDS_MENDER_H

#include "clang/AST/StmtOpenMP.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace backhaul::plugin {

/// Where a construct stands.
struct MendSite {
  clang::FunctionDecl &Function;
  /// Whether it is, or is in, a `target` region of that function.
  bool IsInTarget;
  /// New functions and variables, for which clang is to generate code.
  std::vector<clang::Decl *> &Definitions;
};

/// Serves one translation unit.
class Mender {
public:
  explicit Mender(clang::CompilerInstance &CI) : CI(CI) {}

  /// Leaves out the function's lambdas, which are functions of their own.
  void mendFunction(clang::FunctionDecl &Function);

  /// Tells that the source has a declare-target variable.
  void noteDeviceVariable() { HasDeviceVariable = true; }

  /// Whether the variables so far may need registerStaticVariables.
  bool mayRegisterVariables() const;

  /// Hands over the definitions that the mends have made.
  void finish();

private:
  void visit(clang::Stmt *&S, MendSite Site);
  /// Returns the statement that takes the directive's place.
  clang::Stmt *mend(clang::OMPExecutableDirective &Directive,
                    const MendSite &Site);

  clang::CompilerInstance &CI;
  std::vector<clang::Decl *> Definitions;
  /// A transformed loop shares its body with the original.
  llvm::DenseMap<clang::Stmt *, clang::Stmt *> Replacements;
  bool HasDeviceVariable = false;
};

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_MENDS_MENDER_H
