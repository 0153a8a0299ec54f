//===- BodyChecks.h - Refuse what a body cannot do on the host --*- C++ -*-===//

#ifndef BACKHAUL_COMPILER_FRONTEND_BODYCHECKS_H
#define BACKHAUL_COMPILER_FRONTEND_BODYCHECKS_H

#include "compiler/frontend/Model.h"

namespace backhaul::plugin {

/// Reports whatever in the body of \p R cannot run on the host, is not allowed
/// in a reverse call, or would make the host call the device's version of a
/// function.
void checkBody(const Region &R, const Surroundings &Where);

} // namespace backhaul::plugin

#endif // BACKHAUL_COMPILER_FRONTEND_BODYCHECKS_H
