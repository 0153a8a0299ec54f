//===- Assignments.h - Find the assignments to a list item ------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_MENDS_ASSIGNMENTS_H
#define BACKHAUL_COMPILER_FRONTEND_MENDS_ASSIGNMENTS_H

#include "clang/AST/StmtOpenMP.h"

namespace backhaul::plugin {

/// An expression or a construct that assigns to a list item.
struct Assignment {
  /// Its place in its parent.
  clang::Stmt **Slot;
  /// The name of the list item, as that expression or construct has it.
  clang::Expr *Name;
  /// Its left side, if it is an expression. That may be a part of the item.
  clang::Expr *Target = nullptr;
};

struct Assignments {
  /// Inner ones come before those that contain them.
  std::vector<Assignment> Found;
  /// The first assignment that no code can be added to, and the words for where
  /// it is.
  clang::SourceLocation OutOfReach;
  llvm::StringRef Obstacle;
};

/// Whether two names are of one variable, or stand in for one member of
/// `*this`.
bool isSameItem(const clang::Expr *First, const clang::Expr *Second);

/// Searches \p Code, but not constructs that have their own copy of \p Item.
Assignments findAssignments(clang::Stmt *&Code, const clang::Expr *Item);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_MENDS_ASSIGNMENTS_H
