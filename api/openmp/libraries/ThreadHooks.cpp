//===- ThreadHooks.cpp - Noticing new threads and teams -------------------===//

#include "api/openmp/libraries/ThreadHooks.h"

#include "api/openmp/Runtime.h"
#include "api/openmp/entry/Admission.h"
#include "api/openmp/libraries/EarlyStart.h"
#include "common/process/Libomp.h"
#include "common/process/Trampoline.h"

#include "llvm/Support/SaveAndRestore.h"

#include <cstdarg>

namespace backhaul::omptarget {

/// The library that this thread last registered in dlopen, if any, and the
/// value of countLoads() at that time.
static thread_local struct {
  const void *Descriptor;
  uint64_t NumLoads;
} LastLoad;

/// Starts the devices and loads their images, if this thread is running the
/// constructors of a library that it has just registered.
static void preloadIfInConstructor() {
  const void *Descriptor = std::exchange(LastLoad.Descriptor, nullptr);
  if (!Descriptor || !process::holdsLoaderLock())
    return;
  // If more has been loaded since, this is an unrelated dlopen, unless it was
  // the library's own constructor that loaded it.
  if (LastLoad.NumLoads != LoadedObjectTy::countLoads() &&
      !process::isCalledFromObject(Descriptor))
    return;
  for (DeviceTy *Device : getRuntime().getDevices())
    preloadDevice(Device->getNumber());
}

namespace {
/// A parallel region that a host function has begun.
struct HostFunctionTeamTy {
  const process::HostCallTy *Call;
  MicrotaskTy Body;
  SmallVector<void *> Arguments;
};
} // namespace

/// Runs the region's body on one thread of the team, as part of the host
/// function.
static void joinHostFunction(int32_t *Thread, int32_t *ThreadInTeam,
                             HostFunctionTeamTy *Team) {
  llvm::SaveAndRestore InCall(process::WaitingCall, Team->Call);
  void *Frame = nullptr;
  __kmp_invoke_microtask(Team->Body, *Thread, *ThreadInTeam,
                         static_cast<int>(Team->Arguments.size()),
                         Team->Arguments.data(), &Frame);
  // Run the team's tasks now. They would otherwise run after this function has
  // returned, when the thread no longer counts as part of the call.
  __kmpc_barrier(nullptr, *Thread);
}

template <ForkTy Fork>
// NOLINTNEXTLINE(cert-dcl50-cpp): It stands in for a variadic function.
static void forkInHostFunction(const IdentTy *Location, int32_t NumArguments,
                               MicrotaskTy Body, ...) {
  HostFunctionTeamTy Team = {process::WaitingCall, Body, {}};
  va_list Arguments;
  va_start(Arguments, Body);
  for (int32_t I = 0; I < NumArguments; ++I)
    Team.Arguments.push_back(va_arg(Arguments, void *));
  va_end(Arguments);
  Fork(Location, 1, reinterpret_cast<MicrotaskTy>(joinHostFunction), &Team);
}

template <ForkTy Fork> static ForkTy chooseFork() {
  preloadIfInConstructor();
  return getHostFunction() ? forkInHostFunction<Fork> : Fork;
}

// Each of these returns the function to which the program's call is forwarded.
extern "C" {
[[gnu::used]] auto *chooseCreateThread() {
  preloadIfInConstructor();
  return pthread_create;
}
[[gnu::used]] ForkTy chooseForkTeam() { return chooseFork<__kmpc_fork_call>(); }
[[gnu::used]] ForkTy chooseForkLeague() {
  return chooseFork<__kmpc_fork_teams>();
}
}

namespace {
BACKHAUL_TRAMPOLINE(createThread, chooseCreateThread)
BACKHAUL_TRAMPOLINE(forkTeam, chooseForkTeam)
BACKHAUL_TRAMPOLINE(forkLeague, chooseForkLeague)
} // namespace

/// Whether \p Object is Backhaul, libomp or libcuda. Those are not hooked,
/// since they create threads while holding locks that starting a device takes.
static bool isPartOfRuntime(const LoadedObjectTy &Object) {
  return Object.getKey() == LoadedObjectTy::defining(createThread).getKey() ||
         Object.getKey() == getLibomp().getKey() ||
         Object.getFileName().starts_with("libcuda.so");
}

Error watchForThreads() {
  static std::atomic<uint64_t> NumLoadsSeen = 0;
  Error Err = Error::success();
  auto Watch = [&](const LoadedObjectTy &Object) {
    if (!Err && !isPartOfRuntime(Object))
      Err = Object
                .redirectImports({{"pthread_create", createThread},
                                  {"__kmpc_fork_call", forkTeam},
                                  {"__kmpc_fork_teams", forkLeague}})
                .takeError();
  };
  LoadedObjectTy::forEachNew(NumLoadsSeen, Watch);
  return Err;
}

Error watchForConstructorThreads(const void *Descriptor) {
  startGPUEarly();
  if (!process::holdsLoaderLock())
    return Error::success();
  LastLoad = {Descriptor, LoadedObjectTy::countLoads()};
  return watchForThreads();
}

} // namespace backhaul::omptarget
