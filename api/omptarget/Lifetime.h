//===- Lifetime.h - Loading, closing and exit -------------------*- C++ -*-===//
//
// docs/lifetime.md has the rules.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OMPTARGET_LIFETIME_H
#define BACKHAUL_API_OMPTARGET_LIFETIME_H

#include "common/GenericPlugin.h"

namespace backhaul::omptarget {

/// Whether libomp can resume a target task that waits for its kernel. It cannot
/// if it had started before this library was loaded.
bool canLibompResumeTasks();

/// Call when \p Plugin has found its devices.
void noteDriverStarted(const GenericPluginTy &Plugin);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OMPTARGET_LIFETIME_H
