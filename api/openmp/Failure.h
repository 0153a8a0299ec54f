//===- Failure.h - What becomes of an error ---------------------*- C++ -*-===//
//
// Everything below the entry points returns its errors. Only here is it decided
// whether the program goes on.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_OPENMP_FAILURE_H
#define BACKHAUL_API_OPENMP_FAILURE_H

#include "common/process/Libomp.h"

namespace backhaul::omptarget {

class DeviceTy;

/// Prints one message, flushes the program's output, and ends the process with
/// status 1. No exit handler runs, as those may use the device that has failed.
[[noreturn]] void die(Error Err);

/// Also names the device, and the kernels in flight if it has faulted.
[[noreturn]] void die(DeviceTy &Device, Error Err);

/// Returns only if the construct that failed may run on the host instead.
/// \p Device is null if there was none to choose.
void fallBackOrDie(DeviceTy *Device, Error Err);

constexpr StringRef HostFallbackNote = "running on the host instead";

/// Reports the settings that make no sense, on the first call.
void checkSettings();

/// Stops the calling thread for good; the process is ending.
[[noreturn]] void park();

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_FAILURE_H
