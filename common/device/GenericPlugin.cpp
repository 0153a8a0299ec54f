//===- GenericPlugin.cpp - One kind of device -----------------------------===//

#include "common/device/GenericPlugin.h"

#include "common/process/LoaderLock.h"
#include "common/support/Trace.h"
#include "common/support/profile/Ledger.h"

namespace backhaul {

Expected<ArrayRef<std::unique_ptr<GenericDeviceTy>>>
GenericPluginTy::getDevices() {
  if (Error Err = onceUnderLoaderLock(Search, [this]() -> Error {
        profile::StartupTy Startup(formatText("{0} plugin", getName()));
        std::string Failure =
            llvm::toString(findDevicesImpl().moveInto(Devices));
        BACKHAUL_DEBUG("The {0} plugin has {1} devices{2}{3}", getName(),
                       Devices.size(), Failure.empty() ? "" : ": ", Failure);
        return Devices.empty() ? makeError("{0}", Failure) : Error::success();
      }))
    return Err;
  return ArrayRef(Devices);
}

} // namespace backhaul
