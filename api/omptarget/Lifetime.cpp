//===- Lifetime.cpp - Loading, closing and exit ---------------------------===//

#include "api/omptarget/Lifetime.h"

#include "api/Plugins.h"
#include "api/omptarget/Failure.h"
#include "api/omptarget/OMPT.h"
#include "api/omptarget/Runtime.h"
#include "common/LoadedObject.h"
#include "common/Process.h"
#include "common/Trace.h"
#include "common/profile/Profile.h"

#include <dlfcn.h>

namespace backhaul::omptarget {

using process::PhaseTy;
using process::TeardownTy;

static std::atomic<bool> CanLibompResumeTasks = false;

bool canLibompResumeTasks() { return CanLibompResumeTasks; }

static LoadedObjectTy getObject(auto *Function) {
  return *LoadedObjectTy::containing(reinterpret_cast<void *>(Function));
}

/// libomp finds this library's functions by name, some of them only once.
static void meetLibomp(const void *FirstDescriptor) {
  std::optional<LoadedObjectTy> User =
      LoadedObjectTy::containing(FirstDescriptor);
  CanLibompResumeTasks =
      dlsym(dlopen(nullptr, RTLD_LAZY), "__tgt_target_nowait_query") ||
      (User && User->wasLoadedBefore(getObject(__kmpc_get_target_offload)));
  // It was there before a dlopen with RTLD_LOCAL, and cannot see into that.
  if (!CanLibompResumeTasks)
    dlopen(getObject(meetLibomp).getPath().data(),
           RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
}

BACKHAUL_EXPORT void __tgt_register_lib(const BinaryDescriptorTy *Descriptor) {
  if (process::getPhase() == PhaseTy::Forked)
    return;
  static std::atomic<bool> HasMetLibomp = false;
  if (!HasMetLibomp.exchange(true))
    meetLibomp(Descriptor);
  if (!Descriptor) {
    trace::printError(
        makeError("__tgt_register_lib was given a null descriptor"));
    return;
  }

  auto Library = std::make_shared<LibraryTy>(*Descriptor);
  BACKHAUL_TRACE(Registration, 0,
                 "Registering {0} with {1} images, {2} kernels, {3} variables "
                 "and {4} reverse regions",
                 Library->getName(), Library->getImages().size(),
                 Library->Kernels.size(), Library->Variables.size(),
                 Library->ReverseRegions.size());
  if (Library->RequiresSharedMemory)
    getRuntime().requireSharedMemory();
  if (!getRuntime().getLibraries().add(Library))
    trace::printError(makeError("the images of {0} are registered already",
                                Library->getName()));
}

/// \p IsUnmapping tells that the library's memory is about to go.
static void dropLibrary(const void *Descriptor, bool IsUnmapping) {
  LibraryRefTy Library = getRuntime().getLibraries().remove(Descriptor);
  if (!Library) {
    trace::printError(
        makeError("cannot unregister the images at {0:x}, as they "
                  "are not registered",
                  Descriptor));
    return;
  }
  BACKHAUL_TRACE(Registration, 0, "Unregistering {0}", Library->getName());
  process::ActivityTy Activity;
  Library->close();
  auto [Begin, End] = LoadedObjectTy::getExtent(Descriptor);
  for (DeviceTy *Device : getRuntime().getDevicesSoFar()) {
    if (!Device->getGeneric().isStarted())
      continue;
    if (Error Err = Device->getPrograms().remove(*Library))
      die(*Device, std::move(Err));
    if (IsUnmapping)
      Device->dropLibraryData(Begin, End);
  }
}

namespace {
/// A library, in dlclose or at exit, whose last destructor functions have yet
/// to run.
struct ClosingTy {
  const void *Descriptor;
  LoadedObjectTy::FinalizerTy Finalizer;
};
} // namespace

/// Only the thread that is running finalizers uses this.
static SmallVector<ClosingTy, 1> &getClosing() {
  return immortal<SmallVector<ClosingTy, 1>>();
}

static void finishClosing() {
  // A library with several descriptors has replaced this function by itself.
  ClosingTy Closing = getClosing().pop_back_val();
  if (process::findTeardownOnStack() != TeardownTy::Exit)
    dropLibrary(Closing.Descriptor, /*IsUnmapping=*/true);
  Closing.Finalizer();
}

// Clang has this called like a static object's destructor, which is too early:
// destructor functions follow, and at exit so do older exit handlers.
BACKHAUL_EXPORT void
__tgt_unregister_lib(const BinaryDescriptorTy *Descriptor) {
  if (process::getPhase() == PhaseTy::Forked)
    return;
  TeardownTy Teardown = process::findTeardownOnStack();
  if (Teardown == TeardownTy::Exit)
    return;
  if (Teardown != TeardownTy::None)
    if (std::optional<LoadedObjectTy> Object =
            LoadedObjectTy::containing(Descriptor))
      if (auto Finalizer = Object->replaceFinalizer(finishClosing)) {
        getClosing().push_back({Descriptor, Finalizer});
        return;
      }
  dropLibrary(Descriptor, /*IsUnmapping=*/Teardown != TeardownTy::None);
}

static void
runDeviceDestructors(function_ref<bool(const GenericPluginTy &)> IsDue) {
  for (DeviceTy *Device : getRuntime().getDevicesSoFar())
    if (IsDue(Device->getGeneric().getPlugin()))
      if (Error Err = Device->getPrograms().forEach(
              std::mem_fn(&ProgramTy::runDestructors)))
        die(*Device, std::move(Err));
}

/// Whether all work ends, which it cannot if a kernel waits for this thread.
static bool awaitWork() {
  return !IsKernelWaitingForThread && process::awaitActivities();
}

// This is the last moment before a driver that the application started goes.
void noteDriverStarted(const GenericPluginTy &Plugin) {
  static std::atomic<bool> IsRegistered = false;
  if (Plugin.outlivesExitHandlers() || IsRegistered.exchange(true))
    return;
  std::atexit([] {
    if (process::getPhase() == PhaseTy::Running && awaitWork())
      runDeviceDestructors([](const GenericPluginTy &Plugin) {
        return !Plugin.outlivesExitHandlers();
      });
  });
}

/// It would wait for threads that are still working or, in a forked child, for
/// the parent's helper threads.
static void skipLibompDestructor() {
  getObject(__kmpc_get_target_offload).cancelDestructors();
}

/// Runs after the exit handlers, and after the destructors of every library
/// that links this one. It destroys nothing, so the thread can still offload.
[[gnu::destructor]] static void shutDown() {
  if (process::getPhase() == PhaseTy::Forked)
    return skipLibompDestructor();
  process::beginExit();
  BACKHAUL_DEBUG("Shutting down");
  if (!awaitWork()) {
    profile::finish();
    return skipLibompDestructor();
  }
  runDeviceDestructors([](const GenericPluginTy &) { return true; });
  for (DeviceTy *Device : getRuntime().getDevicesSoFar())
    Device->reportEnd();
  ompt::HasTool = false;
  profile::finish();
  for (GenericPluginTy *Plugin : getPlugins())
    Plugin->allowDriverShutdown();
}

} // namespace backhaul::omptarget
