//===- Assignments.h - Find the assignments to a list item ------*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_MENDS_ASSIGNMENTS_H
#define BACKHAUL_COMPILER_FRONTEND_MENDS_ASSIGNMENTS_H

#include "clang/AST/StmtOpenMP.h"

namespace backhaul::plugin {

/// An expression or a construct that assigns to a list item.
struct Assignment {
  /// The parent's pointer to the expression or construct, for replacing it.
  clang::Stmt **Slot;
  /// The name of the list item, as written in the expression or construct.
  clang::Expr *Name;
  /// The left side of an assignment expression, which may be the real or
  /// imaginary part of the item. Null for a construct.
  clang::Expr *Target = nullptr;
};

/// The result of findAssignments.
struct Assignments {
  /// Inner assignments come before those that contain them.
  std::vector<Assignment> Found;
  /// The location of the first assignment after which no code can be added, and
  /// a description of the construct around it, for the error message.
  clang::SourceLocation OutOfReach;
  llvm::StringRef Obstacle;
};

/// Whether two names refer to the same variable or the same member of `*this`.
bool isSameItem(const clang::Expr *First, const clang::Expr *Second);

/// Finds the assignments to \p Item in \p Code, except inside constructs that
/// have their own copy of \p Item.
Assignments findAssignments(clang::Stmt *&Code, const clang::Expr *Item);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_MENDS_ASSIGNMENTS_H
