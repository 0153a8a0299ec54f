//===- Failure.cpp - What becomes of an error -----------------------------===//

#include "api/openmp/Failure.h"

#include "api/openmp/Device.h"
#include "api/openmp/launch/RegionChain.h"
#include "api/openmp/launch/UnmappedPointers.h"
#include "common/device/RunningKernel.h"
#include "common/process/Process.h"
#include "common/support/Trace.h"
#include "common/support/profile/Profile.h"

#include <cstdio>
#include <unistd.h>

namespace backhaul::omptarget {

void park() {
  for (;;)
    pause();
}

/// Whether another thread is in exit(). Its exit status must not be overridden.
static bool isOtherThreadExiting() {
  if (process::getPhase() == process::PhaseTy::Exiting)
    return !process::isExitingThread();
  return process::hasDriverShutDown() &&
         process::findTeardownOnStack() == process::TeardownTy::None;
}

void die(Error Err) {
  // Every thread that waits on a faulted device gets here. Only the first one
  // reports the error.
  static std::atomic<pid_t> Dying = 0;
  if (isOtherThreadExiting() || Dying.exchange(getpid()) == getpid())
    park();
  // Flush the program's output. Unlike fflush, fcloseall does not wait for a
  // thread that is blocked in a read.
  fcloseall();
  trace::printLine("omptarget fatal error 1: " +
                   llvm::toString(std::move(Err)));
  profile::finish();
  _exit(1);
}

void die(DeviceTy &Device, Error Err) {
  std::string Text = formatText("device {0}: {1}", Device.getNumber(),
                                llvm::toString(std::move(Err)));
  if (Device.getGeneric().hasFaulted()) {
    if (std::string Kernels = describeKernelsInFlight(Device.getGeneric());
        !Kernels.empty())
      Text += "; in flight: " + Kernels;
    if (std::string Kernels = chain::describeEarlierKernels(Device);
        !Kernels.empty())
      Text += "; not yet waited for: " + Kernels;
    if (std::string Pointers =
            UnmappedPointersTy::describeAll(Device.getGeneric());
        !Pointers.empty())
      Text += "; pointers to data that no map clause has put on the device: " +
              Pointers;
  }
  die(makeError("{0}", Text));
}

void fallBackOrDie(DeviceTy *Device, Error Err) {
  std::string Cause = llvm::toString(std::move(Err));
  const char *Obstacle = nullptr;
  if (Device && Device->getGeneric().isStarted() &&
      Device->getGeneric().hasFaulted())
    Obstacle = "";
  else if (getOffloadPolicy() == OffloadPolicyTy::Mandatory)
    Obstacle = " (OMP_TARGET_OFFLOAD is mandatory)";
  else if (Device && Device->holdsData())
    Obstacle = " (the host cannot take over, as the device holds data)";
  if (!Obstacle) {
    trace::warnOnce(Cause, HostFallbackNote);
    return;
  }
  if (Device)
    die(*Device, makeError("{0}{1}", Cause, Obstacle));
  die(makeError("{0}{1}", Cause, Obstacle));
}

void checkSettings() {
  for (const std::string &Note : settings().Notes)
    trace::warnOnce(Note, "");
  if (!settings().Complaints.empty() &&
      getOffloadPolicy() == OffloadPolicyTy::Mandatory)
    die(makeError("{0} (OMP_TARGET_OFFLOAD is mandatory)",
                  settings().Complaints.front()));
  trace::warnOfSettings();
}

} // namespace backhaul::omptarget
