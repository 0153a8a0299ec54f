//===- Admission.h - The start of every entry point -------------*- C++ -*-===//

#ifndef BACKHAUL_API_OMPTARGET_ADMISSION_H
#define BACKHAUL_API_OMPTARGET_ADMISSION_H

#include "api/omptarget/Device.h"
#include "common/Process.h"

namespace backhaul::omptarget {

/// Lets one construct or routine use the devices, and has exit wait for it.
class AdmissionTy {
public:
  /// \p What is for messages. Once the process is ending, other threads than
  /// the exiting one stop here for good.
  static Expected<AdmissionTy> request(const char *What);

  /// For work that cannot return an error, and so ends the process on one. A
  /// deferred task does not stop, as libomp waits for the thread that runs it;
  /// it gets nothing instead, and has to skip its work.
  static std::optional<AdmissionTy> demand(const char *What, bool IsDeferred);

private:
  AdmissionTy() = default;
  static Expected<std::optional<AdmissionTy>> tryEnter(const char *What);

  process::ActivityTy Activity;
};

/// The host function that this thread is running, unless that has called
/// exit(): the exit handlers are no part of it.
const reverse::CurrentCallTy *getHostFunction();

/// The started device for a construct, or null if the construct is to run on
/// the host. It may end the process instead.
DeviceTy *selectDevice(int64_t Number);

/// The device for a routine's argument, not yet started; null for the host.
Expected<DeviceTy *> findDevice(int Number);

/// As findDevice(), but started.
Expected<DeviceTy *> startDevice(int Number);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OMPTARGET_ADMISSION_H
