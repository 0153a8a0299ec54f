//===- RegionLowerer.h - Replace the carriers in functions ------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_REGIONLOWERER_H
#define BACKHAUL_COMPILER_FRONTEND_REGIONLOWERER_H

#include "compiler/frontend/Lowering.h"
#include "compiler/frontend/Mappers.h"
#include "compiler/frontend/RegionIds.h"

namespace backhaul::plugin {

/// Analyses each carrier in one translation unit, and replaces it with the code
/// for the host or for the device.
class RegionLowerer {
public:
  explicit RegionLowerer(clang::CompilerInstance &CI)
      : CI(CI), Mappers(CI.getASTContext()), Ids(CI) {}

  void lowerFunction(clang::FunctionDecl &Function);

  /// Passes the new host functions to code generation, and reports regions that
  /// the host lacks. Called at the end of the translation unit, when it is
  /// known which of the functions with regions are used.
  void finish();

private:
  bool isUsed(const clang::FunctionDecl &Function);
  void visitLambda(clang::LambdaExpr &Lambda);
  void visitTarget(clang::OMPExecutableDirective &Target);
  void visitChildren(clang::Stmt &S);
  void visit(clang::Stmt *&S);
  /// Returns the statement that replaces \p Carrier, or null after an error.
  clang::Stmt *lower(clang::OMPParallelDirective &Carrier);

  clang::CompilerInstance &CI;
  MapperTable Mappers;
  MapperFunctions Expanders;
  RegionIds Ids;
  Surroundings Where;
  llvm::DenseMap<clang::Stmt *, clang::Stmt *> Replacements;
  std::vector<std::pair<clang::FunctionDecl *, clang::FunctionDecl *>>
      HostDefinitions;
  std::vector<std::pair<clang::FunctionDecl *, clang::SourceLocation>>
      MissingOnHost;
};

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_REGIONLOWERER_H
