//===- NVPTXPlugin.h - NVIDIA GPUs ------------------------------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_NVPTX_NVPTXPLUGIN_H
#define BACKHAUL_PLUGIN_NVPTX_NVPTXPLUGIN_H

#include "common/device/GenericPlugin.h"

namespace backhaul {

/// Creates the plugin that runs NVIDIA images through the CUDA driver API.
std::unique_ptr<GenericPluginTy> createNVPTXPlugin();

} // namespace backhaul

#endif // BACKHAUL_PLUGIN_NVPTX_NVPTXPLUGIN_H
