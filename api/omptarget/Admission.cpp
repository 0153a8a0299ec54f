//===- Admission.cpp - The start of every entry point ---------------------===//

#include "api/omptarget/Admission.h"

#include "api/omptarget/Failure.h"
#include "api/omptarget/Runtime.h"

#include <omp.h>

namespace backhaul::omptarget {

using process::PhaseTy;

const reverse::CurrentCallTy *getHostFunction() {
  if (reverse::CurrentCall &&
      process::findTeardownOnStack() != process::TeardownTy::None)
    reverse::CurrentCall = nullptr;
  return reverse::CurrentCall;
}

Expected<std::optional<AdmissionTy>> AdmissionTy::tryEnter(const char *What) {
  if (const reverse::CurrentCallTy *Call = getHostFunction())
    return makeError("{0} is not allowed in {1}, since its kernel is waiting; "
                     "move it out of the host function",
                     What, Call->Target.describe());
  AdmissionTy Admission;
  PhaseTy Phase = process::getPhase();
  if (Phase == PhaseTy::Forked)
    return makeError("{0} is not possible in a process that was forked after "
                     "its parent used a device; fork earlier, or call exec",
                     What);
  if (Phase == PhaseTy::Exiting && !process::isExitingThread())
    return std::nullopt;
  return Admission;
}

Expected<AdmissionTy> AdmissionTy::request(const char *What) {
  Expected<std::optional<AdmissionTy>> Admission = tryEnter(What);
  if (!Admission)
    return Admission.takeError();
  if (std::optional<AdmissionTy> &Granted = *Admission)
    return std::move(*Granted);
  park();
}

std::optional<AdmissionTy> AdmissionTy::demand(const char *What,
                                               bool IsDeferred) {
  Expected<std::optional<AdmissionTy>> Admission = tryEnter(What);
  if (!Admission)
    die(Admission.takeError());
  if (!*Admission && !IsDeferred)
    park();
  return std::move(*Admission);
}

Expected<DeviceTy *> findDevice(int Number) {
  ArrayRef<DeviceTy *> Devices = getRuntime().getDevices();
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

DeviceTy *selectDevice(int64_t Number) {
  if (getRuntime().getDevices().empty()) {
    // Device 0 is then the host, and the program may have asked for just that.
    if (Number != 0 && getOffloadPolicy() != OffloadPolicyTy::Disabled)
      fallBackOrDie(nullptr, makeError("{0}", getRuntime().getAbsenceReason()));
    return nullptr;
  }
  Expected<DeviceTy *> Device = startDevice(
      Number == DefaultDevice
          ? omp_get_default_device()
          : static_cast<int>(std::clamp<int64_t>(Number, INT_MIN, INT_MAX)));
  if (Device)
    return *Device;
  fallBackOrDie(nullptr, Device.takeError());
  return nullptr;
}

} // namespace backhaul::omptarget
