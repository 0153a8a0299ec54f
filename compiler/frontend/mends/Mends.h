//===- Mends.h - The mends that change the syntax tree ----------*- C++ -*-===//
//
// Each mend leaves a construct unchanged unless clang's fault affects it. If a
// mend returns a statement, the caller puts that in the construct's place.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMPILER_FRONTEND_MENDS_MENDS_H
#define BACKHAUL_COMPILER_FRONTEND_MENDS_MENDS_H

#include "compiler/frontend/mends/Mender.h"

namespace backhaul::plugin {

/// Makes each array section that may be non-contiguous transfer exactly its own
/// elements.
clang::Stmt *mendStridedUpdate(clang::OMPTargetUpdateDirective &Update,
                               const MendSite &Site);

/// Makes a `target` region use its task's copies of firstprivate variables.
void mendTaskCopies(clang::OMPExecutableDirective &Target,
                    const MendSite &Site);

/// Makes a combined `target` construct map its lastprivate and linear scalars.
void mendFinalValues(clang::OMPExecutableDirective &Target,
                     const MendSite &Site);

/// Replaces clang's code for `lastprivate(conditional:)`.
clang::Stmt *mendLastprivate(clang::OMPExecutableDirective &Directive,
                             const MendSite &Site);

/// Removes the clause for DecoyVariable that writeDisguised has put first.
void removeDecoy(clang::OMPTargetUpdateDirective &Update, const MendSite &Site);

/// Moves each static local that a `declare target` names to file scope.
clang::Stmt *mendStaticLocals(clang::DeclStmt &Declarations,
                              const MendSite &Site);

/// Creates the function that UnitMarker describes. In a device compilation,
/// returns null if the host compilation has no such function.
clang::FunctionDecl *createUnitMarker(clang::CompilerInstance &CI);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_MENDS_MENDS_H
