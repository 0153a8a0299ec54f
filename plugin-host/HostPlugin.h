//===- HostPlugin.h - The CPU as an offload device --------------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_HOST_HOSTPLUGIN_H
#define BACKHAUL_PLUGIN_HOST_HOSTPLUGIN_H

#include "common/device/GenericPlugin.h"

namespace backhaul {

/// Creates the plugin that runs x86-64 images, with memory that is separate
/// from the program's.
std::unique_ptr<GenericPluginTy> createHostPlugin();

} // namespace backhaul

#endif // BACKHAUL_PLUGIN_HOST_HOSTPLUGIN_H
