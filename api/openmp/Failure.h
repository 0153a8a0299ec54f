//===- Failure.h - What becomes of an error ---------------------*- C++ -*-===//
//
// All code below the entry points returns its errors. Only these functions
// decide whether the program continues after one.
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

/// As above, but the message names the device and, after a fault, the kernels
/// that were in flight and the pointers that they got with no mapping.
[[noreturn]] void die(DeviceTy &Device, Error Err);

/// Warns and returns if the failed construct may run on the host instead, and
/// otherwise ends the process. \p Device is null if no device could be
/// selected.
void fallBackOrDie(DeviceTy *Device, Error Err);

constexpr StringRef HostFallbackNote = "running on the host instead";

/// Warns once about invalid settings. They are fatal if offloading is
/// mandatory.
void checkSettings();

/// Blocks the calling thread for ever, while another thread ends the process.
[[noreturn]] void park();

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_FAILURE_H
