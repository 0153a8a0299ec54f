//===- Disguises.h - Change directives before clang sees them ---*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_MENDS_DISGUISES_H
#define BACKHAUL_COMPILER_FRONTEND_MENDS_DISGUISES_H

#include "compiler/frontend/Directives.h"
#include "compiler/frontend/Tokens.h"

namespace backhaul::plugin {

/// Copies \p Directive, which has balanced brackets, to \p Out with these
/// changes:
///
///  - The number in a `device` clause stops being a constant, unless it is a
///    single literal. Clang would reject omp_initial_device, which is -1, or
///    pass the same value as for a missing clause.
///  - A `target update` gets a first clause for DecoyVariable. Clang rejects a
///    declare-target variable that is static or has hidden visibility, but
///    checks only the first clause.
void writeDisguised(TokenWriter &Out, Tokens Directive,
                    DirectiveContext &Context);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_MENDS_DISGUISES_H
