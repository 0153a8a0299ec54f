//===- Routine.cpp - Shared steps of API routines -------------------------===//

#include "api/openmp/entry/Routine.h"

#include "api/openmp/Failure.h"
#include "api/openmp/Runtime.h"
#include "common/support/Trace.h"

namespace backhaul::omptarget {

bool reportRoutine(const char *Name, Error Err) {
  if (!Err)
    return true;
  for (DeviceTy *Device : getRuntime().getDevicesSoFar())
    if (process::getPhase() != process::PhaseTy::Forked &&
        Device->getGeneric().hasFaulted() &&
        !describeKernelsInFlight(Device->getGeneric()).empty())
      die(*Device, Device->getGeneric().checkUsable());
  trace::printError(prefixError(Name, std::move(Err)));
  return false;
}

Error observe(RoutineTy Routine, function_ref<Error()> Body) {
  // Observe even if no tool is active yet: the routine may be the first to
  // start a device, which also starts the tools.
  ObservationTy Observation(Routine);
  ObservationTy::ScopeTy Scope(&Observation);
  return Body();
}

bool runRoutine(RoutineTy Routine, function_ref<Error()> Body) {
  Expected<AdmissionTy> Admission = AdmissionTy::request("the call");
  return reportRoutine(Routine.Name, Admission ? observe(Routine, Body)
                                               : Admission.takeError());
}

bool runRoutine(
    RoutineTy Routine, function_ref<Error()> Body,
    function_ref<Error(const reverse::CurrentCallTy &)> InHostFunction) {
  if (const reverse::CurrentCallTy *Call = getHostFunction())
    return reportRoutine(
        Routine.Name, observe(Routine, [&] { return InHostFunction(*Call); }));
  return runRoutine(Routine, Body);
}

Expected<bool> isCallingDevice(const reverse::CurrentCallTy &Call, int Number) {
  Expected<DeviceTy *> Device = findDevice(Number);
  if (!Device)
    return Device.takeError();
  if (*Device && (*Device)->getServer() != &Call.Server)
    return makeError("{0} may use only the host and the device that called it, "
                     "not device {1}",
                     Call.Target.describe(), Number);
  return *Device != nullptr;
}

} // namespace backhaul::omptarget
