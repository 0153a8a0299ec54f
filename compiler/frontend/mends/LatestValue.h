//===- LatestValue.h - Keep a variable's sequentially last value *- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_MENDS_LATESTVALUE_H
#define BACKHAUL_COMPILER_FRONTEND_MENDS_LATESTVALUE_H

#include "compiler/frontend/CodeBuilder.h"
#include "compiler/frontend/mends/Mender.h"

namespace backhaul::plugin {

/// Generates the code for one item of `lastprivate(conditional:)`. Each thread
/// gets a private variable of this type:
///
///   struct { long Iteration; T *Original; T Value; };
///
/// Iteration counts from one, and is zero until the thread has assigned to the
/// item. When the construct ends, the thread with the highest Iteration stores
/// its Value in *Original.
class LatestValue {
public:
  /// \p IsTeamwide says whether all threads of a team run the construct.
  LatestValue(CodeBuilder &B, clang::QualType Type, const MendSite &Site,
              bool IsTeamwide);

  /// Returns the `private` clause that gives the construct this variable.
  clang::OMPClause *clause();

  /// The statement that follows an assignment to \p Private in the iteration
  /// \p Number, which counts from zero. \p Destination is the original
  /// variable.
  clang::Stmt *record(clang::Expr *Number, clang::Expr *Private,
                      clang::Expr *Destination);

private:
  clang::FunctionDecl *createCopyOut(const MendSite &Site, bool IsTeamwide);

  CodeBuilder &B;
  clang::FieldDecl *Iteration, *Original, *Value;
  /// The variable that the clause lists, which has no storage, and each
  /// thread's private copy of it.
  clang::VarDecl *Listed, *Copy;
};

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_MENDS_LATESTVALUE_H
