//===- Device.h - Platforms and their devices -------------------*- C++ -*-===//

#ifndef BACKHAUL_API_LIBOFFLOAD_DEVICE_H
#define BACKHAUL_API_LIBOFFLOAD_DEVICE_H

#include "api/liboffload/Errors.h"
#include "common/device/GenericPlugin.h"

#include "llvm/Support/CBindingWrapping.h"

namespace backhaul::liboffload {

inline bool isHost(const GenericDeviceTy &Device) {
  return Device.getPlugin().isHost();
}

/// Attaches \p Code, which blames the caller, to \p Err. If the device has
/// faulted, the fault is the likely cause, and \p Err is returned unchanged.
inline Error blame(const GenericDeviceTy &Device, ol_errc_t Code, Error Err) {
  if (Device.hasFaulted())
    return Err;
  return withCode(Code, std::move(Err));
}

// A liboffload platform is a Backhaul plugin.
DEFINE_SIMPLE_CONVERSION_FUNCTIONS(GenericPluginTy, ol_platform_handle_t)
DEFINE_SIMPLE_CONVERSION_FUNCTIONS(GenericDeviceTy, ol_device_handle_t)

} // namespace backhaul::liboffload

#endif // BACKHAUL_API_LIBOFFLOAD_DEVICE_H
