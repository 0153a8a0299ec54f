//===- GenericPlugin.cpp - One kind of device -----------------------------===//

#include "common/device/GenericPlugin.h"

#include "common/process/LoaderLock.h"
#include "common/support/Trace.h"

namespace backhaul {

void GenericPluginTy::searchOnce() {
  std::call_once(FindOnce, [this] {
    Failure = llvm::toString(findDevicesImpl().moveInto(Devices));
    BACKHAUL_DEBUG("The {0} plugin has {1} devices{2}{3}", getName(),
                   Devices.size(), Failure.empty() ? "" : ": ", Failure);
    HasSearched.store(true, std::memory_order_release);
  });
}

Expected<ArrayRef<std::unique_ptr<GenericDeviceTy>>>
GenericPluginTy::getDevices() {
  if (!HasSearched.load(std::memory_order_acquire))
    underLoaderLock([this] { searchOnce(); });
  if (Devices.empty())
    return makeError("{0}", Failure);
  return ArrayRef(Devices);
}

} // namespace backhaul
