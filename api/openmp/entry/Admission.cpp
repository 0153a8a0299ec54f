//===- Admission.cpp - The start of every entry point ---------------------===//

#include "api/openmp/entry/Admission.h"

#include "api/openmp/Failure.h"
#include "api/openmp/Runtime.h"

#include <omp.h>

namespace backhaul::omptarget {

using process::ObstacleTy;

Expected<AdmissionTy> AdmissionTy::request(const char *What) {
  for (BackoffTy Backoff;; Backoff.pause()) {
    AdmissionTy Admission;
    switch (Admission.Activity.findObstacle()) {
    case ObstacleTy::None:
      return Admission;
    case ObstacleTy::HostFunction:
      return makeError(
          "{0} is not allowed in {1}, since its kernel is waiting; "
          "move it out of the host function",
          What, getHostFunction()->Target.describe());
    case ObstacleTy::Forked:
      return makeError("{0} is not possible " BACKHAUL_AFTER_FORK, What);
    case ObstacleTy::Exiting:
      break;
    }
  }
}

std::optional<AdmissionTy> AdmissionTy::tryRequest() {
  AdmissionTy Admission;
  if (Admission.Activity.findObstacle() != ObstacleTy::None)
    return std::nullopt;
  return Admission;
}

AdmissionTy AdmissionTy::demand(const char *What) {
  Expected<AdmissionTy> Admission = request(What);
  if (!Admission)
    die(Admission.takeError());
  return std::move(*Admission);
}

Expected<DeviceTy *> findDevice(int Number) {
  ArrayRef<DeviceTy *> Devices = getRuntime().getDevices();
  if (Number == InitialDevice)
    return nullptr;
  if (Number < 0 || Number > std::ssize(Devices))
    return makeError(
        "there is no device {0}; use a number from 0 to {1}, which is the host",
        Number, Devices.size());
  return Number < std::ssize(Devices) ? Devices[Number] : nullptr;
}

Expected<DeviceTy *> startDevice(int Number) {
  Expected<DeviceTy *> Device = findDevice(Number);
  if (Device && *Device)
    if (Error Err = (*Device)->start())
      return makeError("device {0} does not start: {1}", Number,
                       llvm::toString(std::move(Err)));
  return Device;
}

int resolveDefault(int64_t Number) {
  return Number == DefaultDevice
             ? omp_get_default_device()
             : static_cast<int>(std::clamp<int64_t>(Number, INT_MIN, INT_MAX));
}

DeviceTy *selectDevice(int64_t Number) {
  if (getRuntime().getDevices().empty()) {
    // With no devices, device 0 is the host. A construct that asks for the host
    // is no fallback.
    if (Number != 0 && resolveDefault(Number) != InitialDevice &&
        getOffloadPolicy() != OffloadPolicyTy::Disabled)
      fallBackOrDie(nullptr, makeError("{0}", getRuntime().getAbsenceReason()));
    return nullptr;
  }
  Expected<DeviceTy *> Device = startDevice(resolveDefault(Number));
  if (Device)
    return *Device;
  fallBackOrDie(nullptr, Device.takeError());
  return nullptr;
}

void preloadDevice(int64_t Number) {
  AdmissionTy Admission = AdmissionTy::demand("a target construct");
  if (DeviceTy *Device =
          llvm::expectedToStdOptional(startDevice(resolveDefault(Number)))
              .value_or(nullptr))
    Device->getPrograms().update([](const LibraryTy &) { return false; });
}

} // namespace backhaul::omptarget
