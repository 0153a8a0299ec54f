//===- Plugins.cpp - The kinds of device that backhaul info knows ---------===//

#include "utils/backhaul/Plugins.h"

#include "plugin-host/HostPlugin.h"
#include "plugin-nvptx/NVPTXPlugin.h"

namespace backhaul {

ArrayRef<GenericPluginTy *> getPlugins() {
  // Never destroyed, as in the runtime.
  static GenericPluginTy *const Plugins[] = {
#ifdef BACKHAUL_HAS_NVPTX
      createNVPTXPlugin().release(),
#endif
      createHostPlugin().release(),
  };
  return Plugins;
}

} // namespace backhaul
