//===- Admission.h - The start of every entry point -------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_ENTRY_ADMISSION_H
#define BACKHAUL_API_OPENMP_ENTRY_ADMISSION_H

#include "api/openmp/Device.h"
#include "common/process/Process.h"

namespace backhaul::omptarget {

/// Lets one construct or routine use the devices, and has exit wait for it.
class AdmissionTy {
public:
  /// \p What is for messages. Once the process is ending, other threads than
  /// the exiting one wait here, unless exit comes to join them.
  static Expected<AdmissionTy> request(const char *What);

  /// For work that cannot return an error, and so ends the process on one.
  static AdmissionTy demand(const char *What);

private:
  AdmissionTy() = default;

  process::ActivityTy Activity;
};

/// The host function that this thread is running, or null.
inline const reverse::CurrentCallTy *getHostFunction() {
  return static_cast<const reverse::CurrentCallTy *>(process::getHostCall());
}

/// The started device for a construct, or null if the construct is to run on
/// the host. It may end the process instead.
DeviceTy *selectDevice(int64_t Number);

/// Starts a construct's device and loads the images there, as far as that needs
/// no waiting for other threads. The construct itself will report any failure.
void preloadDevice(int64_t Number);

/// The device for a routine's argument, not yet started; null for the host.
Expected<DeviceTy *> findDevice(int Number);

/// As findDevice(), but started.
Expected<DeviceTy *> startDevice(int Number);

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_ENTRY_ADMISSION_H
