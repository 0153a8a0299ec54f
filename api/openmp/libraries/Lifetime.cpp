//===- Lifetime.cpp - Loading and closing libraries -----------------------===//

#include "api/openmp/libraries/Lifetime.h"

#include "api/Plugins.h"
#include "api/openmp/Failure.h"
#include "api/openmp/Runtime.h"
#include "api/openmp/launch/TargetTask.h"
#include "api/openmp/launch/TaskHooks.h"
#include "api/openmp/libraries/ThreadHooks.h"
#include "common/process/Teardown.h"
#include "common/support/Trace.h"

#include <dlfcn.h>

namespace backhaul::omptarget {

using process::PhaseTy;
using process::TeardownTy;

static std::atomic<bool> CanLibompResumeTasks = false;

bool canLibompResumeTasks() { return CanLibompResumeTasks; }

/// Makes this library's functions visible to libomp, which looks them up by
/// name, some of them only once. Runs at the first registration.
static void meetLibomp(const void *FirstDescriptor) {
  LoadedObjectTy Libomp = getLibomp();
  auto User = LoadedObjectTy::containing(FirstDescriptor);
  CanLibompResumeTasks =
      dlsym(dlopen(nullptr, RTLD_LAZY), "__tgt_target_nowait_query") ||
      (User && User->wasLoadedBefore(Libomp));
  // libomp was loaded before this library, which came in with RTLD_LOCAL, so
  // libomp's dlsym cannot find our functions. Reopen it as RTLD_GLOBAL.
  if (!CanLibompResumeTasks)
    dlopen(LoadedObjectTy::defining(meetLibomp).getPath().data(),
           RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
}

/// Does the set-up that must precede the library's own constructors.
static Error prepareFor(const LibraryTy &Library, const void *Descriptor) {
  if (auto Object = LoadedObjectTy::containing(Descriptor))
    if (Error Err = takeTargetTasksOf(*Object))
      return Err;
  for (GenericPluginTy *Plugin : getPlugins())
    if (Library.hasImageFor(*Plugin))
      Plugin->anticipateUse();
  return watchForConstructorThreads(Descriptor);
}

/// Whether the library that this thread is about to register has asked for
/// unified shared memory.
static thread_local bool NextRequiresSharedMemory = false;

// Clang 18 calls this just before __tgt_register_lib. Later releases put the
// requirements into an offload entry.
BACKHAUL_EXPORT void __tgt_register_requires(int64_t Requirements) {
  if (!(Requirements & RequiresUnifiedSharedMemory))
    return;
  NextRequiresSharedMemory = true;
  getRuntime().requireSharedMemory();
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
                 Library->Name, Library->Images.size(), Library->Kernels.size(),
                 Library->Variables.size(), Library->ReverseRegions.size());
  Library->RequiresSharedMemory |=
      std::exchange(NextRequiresSharedMemory, false);
  if (Library->RequiresSharedMemory)
    getRuntime().requireSharedMemory();
  if (!getRuntime().getLibraries().add(Library))
    trace::printError(
        makeError("the images of {0} are registered already", Library->Name));
  else if (Error Err = prepareFor(*Library, Descriptor))
    trace::printError(std::move(Err));
}

/// Steps 3 to 5 in Lifetime.h. \p IsUnmapping says that the library's memory is
/// about to be unmapped. Otherwise, its tasks and its ordinary mappings are
/// left alone.
static void dropLibrary(const void *Descriptor, bool IsUnmapping) {
  auto [Begin, End] = LoadedObjectTy::getExtent(Descriptor);
  size_t NumDropped = IsUnmapping ? TargetTaskTy::awaitLibrary(Begin, End) : 0;
  LibraryRefTy Library = getRuntime().getLibraries().remove(Descriptor);
  if (!Library) {
    trace::printError(
        makeError("cannot unregister the images at {0:x}, as they "
                  "are not registered",
                  Descriptor));
    return;
  }
  BACKHAUL_TRACE(Registration, 0, "Unregistering {0}", Library->Name);
  if (NumDropped)
    trace::printWarning(formatText(
        "closing {0} abandons {1} of its target tasks, which wait for host "
        "tasks; use taskwait before dlclose",
        Library->Name, NumDropped));
  process::ActivityTy Activity;
  Library->close();
  for (DeviceTy *Device : getRuntime().getDevicesSoFar()) {
    if (!Device->getGeneric().isStarted())
      continue;
    if (Error Err = Device->getPrograms().remove(*Library))
      die(*Device, std::move(Err));
    if (IsUnmapping)
      Device->dropLibraryData(Begin, End);
  }
}

// Clang's code calls this like a static object's destructor, which is too
// early: the library's destructor functions run later, and at exit so do older
// exit handlers.
BACKHAUL_EXPORT void
__tgt_unregister_lib(const BinaryDescriptorTy *Descriptor) {
  if (process::getPhase() == PhaseTy::Forked)
    return;
  TeardownTy Teardown = process::findTeardownOnStack();
  if (Teardown == TeardownTy::Exit)
    return;
  auto DropUnlessExiting = [Descriptor] {
    if (process::findTeardownOnStack() != TeardownTy::Exit)
      dropLibrary(Descriptor, /*IsUnmapping=*/true);
  };
  if (auto Object = LoadedObjectTy::containing(Descriptor);
      Teardown != TeardownTy::None && Object &&
      process::runAfterDestructors(*Object, DropUnlessExiting))
    return;
  dropLibrary(Descriptor, /*IsUnmapping=*/Teardown != TeardownTy::None);
}

} // namespace backhaul::omptarget
