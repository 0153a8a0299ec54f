//===- Plugins.h - The kinds of device that backhaul info knows -*- C++ -*-===//

#ifndef BACKHAUL_UTILS_BACKHAUL_PLUGINS_H
#define BACKHAUL_UTILS_BACKHAUL_PLUGINS_H

#include "common/GenericPlugin.h"

namespace backhaul {

ArrayRef<GenericPluginTy *> getPlugins();

} // namespace backhaul

#endif // BACKHAUL_UTILS_BACKHAUL_PLUGINS_H
