//===- Disguises.h - Change directives before clang sees them ---*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_MENDS_DISGUISES_H
#define BACKHAUL_COMPILER_FRONTEND_MENDS_DISGUISES_H

#include "compiler/frontend/Directives.h"
#include "compiler/frontend/Tokens.h"

namespace backhaul::plugin {

/// Copies \p Directive, which has balanced brackets, with these changes.
///
/// The number in a `device` clause stops being a constant. Clang would refuse
/// omp_initial_device, which is -1, or make it look like a missing clause.
///
/// A `target update` begins with a clause for DecoyVariable. Clang refuses a
/// static or hidden declare-target variable, but looks at the first clause
/// only.
///
/// A combined `target` maps the items of `lastprivate(conditional:)`, as OpenMP
/// says. Clang would make them firstprivate, and lose their new values.
void writeDisguised(TokenWriter &Out, Tokens Directive,
                    DirectiveContext &Context);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_MENDS_DISGUISES_H
