//===- Exit.cpp - The end of the process ----------------------------------===//

#include "api/openmp/libraries/Exit.h"

#include "api/Plugins.h"
#include "api/openmp/Failure.h"
#include "api/openmp/Runtime.h"
#include "api/openmp/launch/TargetTask.h"
#include "api/openmp/launch/TaskHooks.h"
#include "api/openmp/tools/OMPT.h"
#include "common/process/Libomp.h"
#include "common/support/Trace.h"
#include "common/support/profile/Profile.h"

#include <cxxabi.h>

namespace backhaul::omptarget {

using process::PhaseTy;

/// Set once exit has given up on some work. Only the exiting thread uses it.
static bool HasAbandonedWork = false;

static void reportAbandoned(StringRef Work) {
  // No warning is due if a host function called exit(), since the program then
  // means to abandon the kernel.
  if (!std::exchange(HasAbandonedWork, true) && !process::WaitingCall)
    trace::printWarning(formatText(
        "the process is exiting, and abandons {0} after waiting {1} s", Work,
        process::ExitPatience.count()));
}

static DurationTy getPatience() {
  return HasAbandonedWork || process::WaitingCall ? DurationTy::zero()
                                                  : process::ExitPatience;
}

/// Lets the target tasks and posts that exist now finish.
static void finishPendingWork() {
  if (size_t NumLeft = TargetTaskTy::awaitAll(getPatience()))
    return reportAbandoned(formatText("{0} unfinished target {1}", NumLeft,
                                      NumLeft == 1 ? "task" : "tasks"));
  for (DeviceTy *Device : getRuntime().getDevicesSoFar())
    if (reverse::ServerTy *Server = Device->getServer();
        Server && !Server->finishPostsAtExit(process::hasMainReturned()
                                                 ? DurationTy::max()
                                                 : getPatience()))
      return reportAbandoned("posts that have not been run");
}

void finishWorkAtExit() {
  static std::atomic<bool> IsRegistered = false;
  if (IsRegistered || IsRegistered.exchange(true))
    return;
  std::atexit([] {
    if (process::getPhase() != PhaseTy::Running)
      return;
    // The end of main ends the implicit parallel region, which waits for its
    // tasks however long they take. A call of exit() may be an emergency, and
    // gets only a limited wait.
    if (process::hasMainReturned())
      awaitTasksOfThread();
    finishPendingWork();
  });
}

/// Waits for other threads' constructs and routines, and returns whether they
/// all ended. They cannot if a kernel is waiting for this thread.
static bool awaitConstructs() {
  if (HasAbandonedWork || process::WaitingCall)
    return false;
  if (process::awaitActivities())
    return true;
  reportAbandoned("another thread's work on a device");
  return false;
}

static void
runDeviceDestructors(function_ref<bool(const GenericPluginTy &)> IsDue) {
  for (DeviceTy *Device : getRuntime().getDevicesSoFar())
    if (IsDue(Device->getGeneric().getPlugin()))
      if (Error Err = Device->getPrograms().forEach(
              std::mem_fn(&LoadedLibraryTy::runDestructors)))
        die(*Device, std::move(Err));
}

// The driver has registered its exit handlers by now, so the handler below runs
// before them, while the driver still works.
void noteDriverStarted(const GenericPluginTy &Plugin) {
  static std::atomic<bool> IsRegistered = false;
  if (Plugin.outlivesExitHandlers() || IsRegistered.exchange(true))
    return;
  std::atexit([] {
    if (process::getPhase() == PhaseTy::Running && !HasAbandonedWork &&
        !process::WaitingCall && process::awaitActivities())
      runDeviceDestructors([](const GenericPluginTy &Plugin) {
        return !Plugin.outlivesExitHandlers();
      });
  });
}

/// Steps 3 and 4 in Exit.h. None of the runtime's objects is destroyed, so the
/// exiting thread can still offload afterwards.
static void shutDown(void * = nullptr) {
  finishPendingWork();
  process::beginExit();
  BACKHAUL_DEBUG("Shutting down");
  if (!awaitConstructs() || TargetTaskTy::awaitAll(DurationTy::zero()) > 0)
    return profile::finish();
  runDeviceDestructors([](const GenericPluginTy &) { return true; });
  for (DeviceTy *Device : getRuntime().getDevicesSoFar())
    Device->reportEnd();
  ompt::HasTool = false;
  runLibompDestructors();
  profile::finish();
  for (GenericPluginTy *Plugin : getPlugins())
    Plugin->allowDriverShutdown();
}

/// Runs after the exit handlers, and after the destructors of every library
/// that links this one.
[[gnu::destructor]] static void arrangeShutdown() {
  if (process::getPhase() == PhaseTy::Forked)
    return;
  // Shutting down blocks other threads at their next construct, and any
  // library's destructor may wait for such a thread. An exit handler that is
  // registered now runs after all of those destructors. That would be too late
  // for an OMPT tool, which must be finalized before its own destructors run.
  bool IsAnyDeviceStarted =
      llvm::any_of(getRuntime().getDevicesSoFar(), [](DeviceTy *Device) {
        return Device->getGeneric().isStarted();
      });
  if (!IsAnyDeviceStarted || ompt::hasTool() ||
      abi::__cxa_atexit(shutDown, nullptr, nullptr) != 0)
    shutDown();
}

} // namespace backhaul::omptarget
