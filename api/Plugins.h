//===- Plugins.h - The plugins of the process -------------------*- C++ -*-===//

#ifndef BACKHAUL_API_PLUGINS_H
#define BACKHAUL_API_PLUGINS_H

#include "common/device/GenericPlugin.h"

namespace backhaul {

/// Returns the plugins, in the order in which their devices are numbered.
/// OpenMP and liboffload share them, and they are never destroyed.
ArrayRef<GenericPluginTy *> getPlugins();

} // namespace backhaul

#endif // BACKHAUL_API_PLUGINS_H
