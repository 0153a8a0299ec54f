//===- BodyChecks.h - Refuse what a body cannot do on the host --*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_BODYCHECKS_H
#define BACKHAUL_COMPILER_FRONTEND_BODYCHECKS_H

#include "compiler/frontend/Model.h"

namespace backhaul::plugin {

/// Reports what cannot run on the host, or not as part of a reverse call, or
/// would get there the device's code in place of the host's.
void checkBody(const Region &R, const Surroundings &Where);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_BODYCHECKS_H
