//===- Clauses.h - Change the clauses of a finished directive ---*- C++ -*-===//
//
// Helpers for adding and replacing the clauses of an OpenMP directive after
// Sema has built it, for which clang has no interface.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_FRONTEND_CLAUSES_H
#define BACKHAUL_COMPILER_FRONTEND_CLAUSES_H

#include "compiler/frontend/CodeBuilder.h"
#include "compiler/frontend/Syntax.h"

#include "clang/AST/StmtOpenMP.h"

namespace backhaul::plugin {

void setClauses(clang::ASTContext &Context,
                clang::OMPExecutableDirective &Directive,
                llvm::ArrayRef<clang::OMPClause *> Clauses);

void appendClause(clang::ASTContext &Context,
                  clang::OMPExecutableDirective &Directive,
                  clang::OMPClause *Clause);

/// Returns the directive's clause of this kind as a mutable pointer, or null if
/// it has none.
template <typename ClauseTy>
ClauseTy *findClause(clang::OMPExecutableDirective &Directive) {
  return const_cast<ClauseTy *>(Directive.getSingleClause<ClauseTy>());
}

/// Whether a clause of one of these kinds has \p Variable as a list item.
template <typename... ClauseTys>
bool isListedIn(const clang::OMPExecutableDirective &Directive,
                const clang::VarDecl *Variable) {
  auto Lists = [&](const auto *Clause) {
    return llvm::any_of(Clause->getVarRefs(), [&](const clang::Expr *Item) {
      return variableUsedBy(const_cast<clang::Expr *>(Item)) ==
             Variable->getCanonicalDecl();
    });
  };
  return (llvm::any_of(Directive.getClausesOfKind<ClauseTys>(), Lists) || ...);
}

/// Wraps the device number of \p Directive in a call of
/// `long Marker(long Device, Operands...)`, by which a pass can find the
/// construct's runtime call. Clang evaluates the number just before it calls
/// the runtime, and inside the construct's task if there is one.
void hookDeviceNumber(CodeBuilder &B, clang::OMPExecutableDirective &Directive,
                      llvm::StringRef Marker,
                      llvm::ArrayRef<clang::Expr *> Operands);

/// A list item of a `map`, `to` or `from` clause, as code generation reads it.
struct ClauseItem {
  /// The variable that the item starts at; null for `this` and its members.
  clang::ValueDecl *Root = nullptr;
  /// The item's subexpressions, from the whole item down to the root.
  clang::OMPClauseMappableExprCommon::MappableExprComponentList Components;
  clang::ValueDecl *Mapper = nullptr;

  clang::Expr *expression() const {
    return Components.front().getAssociatedExpression();
  }
};

/// The item for the whole variable that \p Name refers to.
ClauseItem itemForVariable(clang::Expr *Name);

/// The item `Pointer[0 : Length]`. \p Pointer is `this` or names a variable.
ClauseItem itemForSection(CodeBuilder &B, clang::Expr *Pointer,
                          clang::Expr *Length);

template <typename ClauseTy>
std::vector<ClauseItem> itemsOf(const ClauseTy &Clause) {
  std::vector<ClauseItem> Items;
  for (auto [Root, Components, Mapper] : Clause.component_lists())
    Items.push_back({const_cast<clang::ValueDecl *>(Root),
                     {Components.begin(), Components.end()},
                     const_cast<clang::ValueDecl *>(Mapper)});
  return Items;
}

/// Creates a `from` clause for \p Item if \p IsFrom, and otherwise a `to`
/// clause.
clang::OMPClause *
createUpdateClause(CodeBuilder &B, const ClauseItem &Item, bool IsFrom,
                   llvm::ArrayRef<clang::OpenMPMotionModifierKind> Modifiers);

/// Creates a `map` clause for \p Item that clang treats as implicit.
clang::OMPClause *
createImplicitMap(CodeBuilder &B, const ClauseItem &Item,
                  clang::OpenMPMapClauseKind Type,
                  llvm::ArrayRef<clang::OpenMPMapModifierKind> Modifiers = {});

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_CLAUSES_H
