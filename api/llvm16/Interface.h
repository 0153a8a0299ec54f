//===- Interface.h - What libomptarget 16 expects of a plugin ---*- C++ -*-===//
//
// libomptarget keeps the mapping table, runs constructors as kernels, and ends
// the program when a call fails. It numbers a plugin's devices from zero.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_API_LLVM16_INTERFACE_H
#define BACKHAUL_API_LLVM16_INTERFACE_H

#include "common/device/GenericPlugin.h"

namespace backhaul::llvm16 {

enum StatusTy : int32_t { Success = 0, Failure = -1 };

/// The start of __tgt_async_info, which libomptarget has for each construct.
struct AsyncInfoTy {
  /// Null if and only if no work is outstanding.
  void *Queue = nullptr;
};

/// Prints the error, if there is one.
StatusTy report(Error Err);

GenericPluginTy &getPlugin();

/// libomptarget must already have called __tgt_rtl_number_of_devices. The
/// device is not started by this call.
GenericDeviceTy &getDevice(int32_t Number);

} // namespace backhaul::llvm16

#endif // BACKHAUL_API_LLVM16_INTERFACE_H
