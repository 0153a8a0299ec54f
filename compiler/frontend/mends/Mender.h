//===- Mender.h - Fix what clang compiles wrongly ---------------*- C++ -*-===//
//
// Clang 19 and 22 silently miscompile a few OpenMP constructs. A mend fixes one
// of them, or reports an error where that is impossible. A mend has up to three
// stages:
//
//  1. Disguises.h changes a directive's tokens before clang parses them.
//  2. The functions of Mends.h change the finished syntax tree.
//  3. The steps of MendPasses.h change the runtime calls in the IR.
//
// MendMarkers.h lists what one stage passes to the next. The resulting code
// needs nothing from the runtime that LLVM's libomptarget does not have.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_FRONTEND_MENDS_MENDER_H
#define BACKHAUL_COMPILER_FRONTEND_MENDS_MENDER_H

#include "clang/AST/StmtOpenMP.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace backhaul::plugin {

/// The context of the construct that a mend is applied to.
struct MendSite {
  clang::FunctionDecl &Function;
  /// Whether the construct is a `target` region, or is inside one in Function.
  bool IsInTarget;
  /// New functions and variables, for which clang is to generate code.
  std::vector<clang::Decl *> &Definitions;
};

/// Applies the mends of Mends.h to the functions of one translation unit.
class Mender {
public:
  explicit Mender(clang::CompilerInstance &CI) : CI(CI) {}

  /// Skips the lambdas in \p Function, which are processed as functions of
  /// their own.
  void mendFunction(clang::FunctionDecl &Function);

  /// Records that the translation unit has a declare-target variable.
  void noteDeviceVariable() { HasDeviceVariable = true; }

  /// Whether any variable declared so far may need registerStaticVariables.
  bool mayRegisterVariables() const;

  /// Passes the definitions that the mends have created to code generation.
  void finish();

private:
  void visit(clang::Stmt *&S, MendSite Site);
  /// Returns the statement that takes the directive's place.
  clang::Stmt *mend(clang::OMPExecutableDirective &Directive,
                    const MendSite &Site);

  clang::CompilerInstance &CI;
  std::vector<clang::Decl *> Definitions;
  /// The result for each directive that has been visited. A transformed loop
  /// shares its body with the original loop, so a directive may be reached
  /// twice.
  llvm::DenseMap<clang::Stmt *, clang::Stmt *> Replacements;
  bool HasDeviceVariable = false;
};

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_MENDS_MENDER_H
