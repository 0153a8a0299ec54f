//===- BodyChecks.h - Refuse what a body cannot do on the host --*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_CLANG_PLUGIN_BODYCHECKS_H
#define BACKHAUL_REVERSE_OFFLOAD_CLANG_PLUGIN_BODYCHECKS_H

#include "reverse-offload/clang-plugin/Model.h"

namespace backhaul::plugin {

/// Reports what cannot run on the host, or not as part of a reverse call, or
/// would get there the device's code in place of the host's.
void checkBody(const Region &R, const Surroundings &Where);

} // namespace backhaul::plugin

#endif // BACKHAUL_REVERSE_OFFLOAD_CLANG_PLUGIN_BODYCHECKS_H
