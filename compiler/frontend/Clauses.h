//===- Clauses.h - Change the clauses of a finished directive ---*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_CLAUSES_H
#define BACKHAUL_COMPILER_FRONTEND_CLAUSES_H

#include "compiler/frontend/CodeBuilder.h"

#include "clang/AST/StmtOpenMP.h"

namespace backhaul::plugin {

void setClauses(clang::ASTContext &Context,
                clang::OMPExecutableDirective &Directive,
                llvm::ArrayRef<clang::OMPClause *> Clauses);

void appendClause(clang::ASTContext &Context,
                  clang::OMPExecutableDirective &Directive,
                  clang::OMPClause *Clause);

/// The clause, as something that may be changed. Null if there is none.
template <typename ClauseTy>
ClauseTy *findClause(clang::OMPExecutableDirective &Directive) {
  return const_cast<ClauseTy *>(Directive.getSingleClause<ClauseTy>());
}

/// Has the construct call `long Marker(long Device, Operands...)` for its
/// device number. Clang evaluates that just before it calls the runtime, and
/// inside the construct's task if it has one.
void hookDeviceNumber(CodeBuilder &B, clang::OMPExecutableDirective &Directive,
                      llvm::StringRef Marker,
                      llvm::ArrayRef<clang::Expr *> Operands);

/// A list item of a `map`, `to` or `from` clause, as code generation reads it.
struct ClauseItem {
  /// The variable where it starts; null for `this` and its members.
  clang::ValueDecl *Root = nullptr;
  /// From the whole item down to the root.
  clang::OMPClauseMappableExprCommon::MappableExprComponentList Components;
  clang::ValueDecl *Mapper = nullptr;

  clang::Expr *expression() const {
    return Components.front().getAssociatedExpression();
  }
};

/// The item that is all of the variable that \p Name names.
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

/// A `to` clause for one item, or a `from` clause.
clang::OMPClause *
createUpdateClause(CodeBuilder &B, const ClauseItem &Item, bool IsFrom,
                   llvm::ArrayRef<clang::OpenMPMotionModifierKind> Modifiers);

/// A `map` clause for one item that counts as not written by the user.
clang::OMPClause *
createImplicitMap(CodeBuilder &B, const ClauseItem &Item,
                  clang::OpenMPMapClauseKind Type,
                  llvm::ArrayRef<clang::OpenMPMapModifierKind> Modifiers = {});

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_CLAUSES_H
