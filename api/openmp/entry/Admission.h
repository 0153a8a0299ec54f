//===- Admission.h - The start of every entry point -------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_ENTRY_ADMISSION_H
#define BACKHAUL_API_OPENMP_ENTRY_ADMISSION_H

#include "api/openmp/Device.h"
#include "common/process/Process.h"

namespace backhaul::omptarget {

/// Permission for one construct or routine to use the devices. Exit waits while
/// an admission is held.
class AdmissionTy {
public:
  /// Fails in a host function, and in a child that was forked after a device
  /// was used. \p What names the work in the message. Once the process is
  /// exiting, any thread but the exiting one blocks here, unless that thread is
  /// joining it.
  static Expected<AdmissionTy> request(const char *What);

  /// Returns nothing where request() would fail or block.
  static std::optional<AdmissionTy> tryRequest();

  /// As request(), but ends the process on failure. For work that cannot return
  /// an error.
  static AdmissionTy demand(const char *What);

private:
  AdmissionTy() = default;

  process::ActivityTy Activity;
};

/// The host function that this thread is running, or null.
inline const reverse::CurrentCallTy *getHostFunction() {
  return static_cast<const reverse::CurrentCallTy *>(process::getHostCall());
}

/// Turns a construct's device number into one that a routine would take.
int resolveDefault(int64_t Number);

/// Returns the started device for a construct, or null if the construct is to
/// run on the host. Ends the process if the device is unusable and fallback is
/// not allowed.
DeviceTy *selectDevice(int64_t Number);

/// Starts a construct's device, and loads those images that need no waiting for
/// other threads. Errors are ignored, since the construct itself will report
/// them.
void preloadDevice(int64_t Number);

/// Returns the device for a routine's argument, without starting it, or null
/// for the host.
Expected<DeviceTy *> findDevice(int Number);

/// As findDevice(), but also starts the device.
Expected<DeviceTy *> startDevice(int Number);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_ENTRY_ADMISSION_H
