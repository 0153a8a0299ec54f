//===- LatestValue.h - Keep a variable's sequentially last value *- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_MENDS_LATESTVALUE_H
#define BACKHAUL_COMPILER_FRONTEND_MENDS_LATESTVALUE_H

#include "compiler/frontend/CodeBuilder.h"
#include "compiler/frontend/mends/Mender.h"

namespace backhaul::plugin {

/// Writes the code for a private variable of a construct:
///
///   struct { long Iteration; T *Original; T Value; };
///
/// Iteration counts from one, and is zero until the thread has assigned. When
/// the construct ends, the thread with the highest stores its Value in
/// Original.
class LatestValue {
public:
  /// \p IsTeamwide says whether all threads of a team run the construct.
  LatestValue(CodeBuilder &B, clang::QualType Type, const MendSite &Site,
              bool IsTeamwide);

  /// The clause that gives the construct this variable.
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
  /// The list item of the clause, which has no storage, and each thread's copy.
  clang::VarDecl *Listed, *Copy;
};

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_MENDS_LATESTVALUE_H
