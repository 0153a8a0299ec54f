//===- HostPlugin.h - The CPU as an offload device --------------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_HOST_HOSTPLUGIN_H
#define BACKHAUL_PLUGIN_HOST_HOSTPLUGIN_H

#include "common/device/GenericPlugin.h"

namespace backhaul {

/// Runs x86-64 images on threads of their own, with memory of their own.
std::unique_ptr<GenericPluginTy> createHostPlugin();

} // namespace backhaul

#endif // BACKHAUL_PLUGIN_HOST_HOSTPLUGIN_H
