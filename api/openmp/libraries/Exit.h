//===- Exit.h - The end of the process --------------------------*- C++ -*-===//
//
// docs/lifetime.md has the rules.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_LIBRARIES_EXIT_H
#define BACKHAUL_API_OPENMP_LIBRARIES_EXIT_H

#include "common/device/GenericPlugin.h"

namespace backhaul::omptarget {

/// Call before a target task or a post can first be pending. They then finish
/// before the exit handlers and static destructors that exist by now.
void finishWorkAtExit();

/// Call when \p Plugin has found its devices.
void noteDriverStarted(const GenericPluginTy &Plugin);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LIBRARIES_EXIT_H
