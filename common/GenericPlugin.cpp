//===- GenericPlugin.cpp - One kind of device -----------------------------===//

#include "common/GenericPlugin.h"

#include "common/Trace.h"

namespace backhaul {

Expected<ArrayRef<std::unique_ptr<GenericDeviceTy>>>
GenericPluginTy::getDevices() {
  if (!HasSearched.load(std::memory_order_acquire)) {
    Error OpenErr = openDriverImpl();
    std::call_once(FindOnce, [&] {
      Error Err =
          OpenErr ? std::move(OpenErr) : findDevicesImpl().moveInto(Devices);
      Failure = llvm::toString(std::move(Err));
      BACKHAUL_DEBUG("The {0} plugin has {1} devices{2}{3}", getName(),
                     Devices.size(), Failure.empty() ? "" : ": ", Failure);
      HasSearched.store(true, std::memory_order_release);
    });
    llvm::consumeError(std::move(OpenErr));
  }
  if (Devices.empty())
    return makeError("{0}", Failure);
  return ArrayRef(Devices);
}

} // namespace backhaul
