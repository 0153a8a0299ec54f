//===- Plugins.cpp - The plugins that this library has --------------------===//

#include "api/omptarget/Runtime.h"
#include "plugin-host/HostPlugin.h"

#ifdef BACKHAUL_HAS_NVPTX
#include "plugin-nvptx/NVPTXPlugin.h"
#endif

namespace backhaul::omptarget {

SmallVector<std::unique_ptr<GenericPluginTy>, 2> createPlugins() {
  SmallVector<std::unique_ptr<GenericPluginTy>, 2> Plugins;
#ifdef BACKHAUL_HAS_NVPTX
  Plugins.push_back(createNVPTXPlugin());
#endif
  Plugins.push_back(createHostPlugin());
  return Plugins;
}

} // namespace backhaul::omptarget
