//===- Plugins.cpp - The plugins of the process ---------------------------===//

#include "api/Plugins.h"

#include "plugin-host/HostPlugin.h"
#include "plugin-nvptx/NVPTXPlugin.h"

namespace backhaul {

ArrayRef<GenericPluginTy *> getPlugins() {
  static GenericPluginTy *const Plugins[] = {
#ifdef BACKHAUL_HAS_NVPTX
      createNVPTXPlugin().release(),
#endif
      createHostPlugin().release(),
  };
  return Plugins;
}

} // namespace backhaul
