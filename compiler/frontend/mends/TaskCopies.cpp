//===- TaskCopies.cpp - Find a target task's firstprivate copies ----------===//
//
// A target task gets copies of the region's firstprivate variables when it is
// created. But for a variable that is passed by address, clang gives the
// runtime the original, which may have changed or gone out of scope by the time
// the task runs. This file lists such variables in a CopiesMarker, and
// TaskCopiesPass.cpp substitutes the copies.
//
//===----------------------------------------------------------------------===//

#include "compiler/MendMarkers.h"
#include "compiler/frontend/Clauses.h"
#include "compiler/frontend/Error.h"
#include "compiler/frontend/Syntax.h"
#include "compiler/frontend/mends/Mends.h"

using namespace clang;
using namespace backhaul::plugin;

void backhaul::plugin::mendTaskCopies(OMPExecutableDirective &Target,
                                      const MendSite &Site) {
  if (!Target.hasClausesOfKind<OMPNowaitClause>() &&
      !Target.hasClausesOfKind<OMPDependClause>())
    return;
  CodeBuilder B(&Site.Function, Target.getBeginLoc());
  SmallVector<const Decl *> Copied;
  for (const auto *Clause : Target.getClausesOfKind<OMPFirstprivateClause>())
    for (const Expr *Item : Clause->getVarRefs()) {
      Copied.push_back(cast<DeclRefExpr>(Item)->getDecl()->getCanonicalDecl());
      // Clang would write the copy of such an array past the end of the task.
      if (Item->getType()->isVariableArrayType())
        error(B.Context.getDiagnostics(), Item->getExprLoc(),
              "a variable-length array cannot be firstprivate in a 'target' "
              "region with 'nowait' or 'depend'; map it");
    }

  // Without `nowait`, the original stays as it is until the task has run.
  if (!Target.hasClausesOfKind<OMPNowaitClause>())
    return;
  // A variable that is lastprivate too is mapped, and needs its original.
  SmallVector<Expr *> Operands;
  for (auto [Index, Capture] : llvm::enumerate(
           Target.getCapturedStmt(llvm::omp::OMPD_target)->captures()))
    if (Capture.capturesVariable() &&
        !isListedIn<OMPLastprivateClause>(Target, Capture.getCapturedVar()))
      if (auto *Found = llvm::find(Copied, Capture.getCapturedVar());
          Found != Copied.end())
        Operands.append({B.number(Index), B.number(Found - Copied.begin())});
  if (!Operands.empty())
    hookDeviceNumber(B, Target, CopiesMarker, Operands);
}
