//===- EarlyStart.cpp - Starting the GPU before main ----------------------===//

#include "api/openmp/libraries/EarlyStart.h"

#include "api/Plugins.h"
#include "api/openmp/Runtime.h"
#include "common/process/Libomp.h"
#include "common/support/Trace.h"

namespace backhaul::omptarget {

/// With any of these, a program may need the driver to start late.
static constexpr StringRef ImportsAgainstEarlyStart[] = {
    // A child that goes on without exec cannot use its parent's driver.
    "fork", "_Fork", "__fork", "forkpty", "daemon", "clone",
    // The program may choose its GPUs or its settings.
    "setenv", "putenv", "unsetenv", "clearenv", "environ", "__environ",
    // These lead to code that cannot be inspected yet. MPI, Python, profilers
    // and CUDA's own libraries all import them.
    "dlopen", "dlmopen", "dlsym", "dlvsym",
    // The program may count on having one thread at first. A signal that it
    // blocks would go to one of the driver's threads.
    "sigprocmask", "pthread_sigmask", "sigwait", "sigwaitinfo", "sigtimedwait",
    "signalfd", "unshare", "setns",
    // The program may close the driver's files, taking them for inherited ones.
    "closefrom", "close_range"};

/// With any of these, a program may never use the initial default device.
static constexpr StringRef ImportsThatChooseDevices[] = {
    "omp_set_default_device", "omp_get_num_devices"};

/// Whether \p Object is Backhaul or one of the two libraries below it. They use
/// such functions only on behalf of a caller whose own imports show that.
static bool isBelowProgram(const LoadedObjectTy &Object) {
  return Object.getKey() == LoadedObjectTy::defining(startGPUEarly).getKey() ||
         Object.getKey() == getLibomp().getKey() ||
         Object.getFileName().starts_with("libc.so");
}

/// Describes an import of one of \p Names, or returns an empty string.
static std::string findImport(ArrayRef<StringRef> Names) {
  std::string Found;
  std::atomic<uint64_t> NumLoadsSeen = 0;
  LoadedObjectTy::forEachNew(NumLoadsSeen, [&](const LoadedObjectTy &Object) {
    if (!Found.empty() || isBelowProgram(Object))
      return;
    Object.imports([&](StringRef Name) {
      if (Found.empty() && llvm::is_contained(Names, Name))
        Found = formatText("{0} uses {1}",
                           Object.getPath().empty() ? "the program"
                                                    : Object.getFileName(),
                           Name);
      return false;
    });
  });
  return Found;
}

static void startGPUsFor(const LibraryTy &Library, GenericPluginTy &Plugin) {
  // settings() would fix all variables before main has had a chance to set any.
  SettingsTy Settings;
  if (Settings.IsOffloadDisabled || Settings.EarlyStart == false)
    return;
  bool IsAskedFor = Settings.EarlyStart.has_value();
  if (std::string Obstacle =
          IsAskedFor ? "" : findImport(ImportsAgainstEarlyStart);
      !Obstacle.empty()) {
    BACKHAUL_DEBUG("The GPU starts on first use, as {0}; set "
                   "BACKHAUL_EARLY_START=true to start it before main",
                   Obstacle);
    return;
  }

  SmallVector<GenericDeviceTy *> GPUs;
  if (auto Found = llvm::expectedToStdOptional(findDevices(Plugin)))
    for (const std::unique_ptr<GenericDeviceTy> &Device : *Found)
      if (!llvm::errorToBool(Library.chooseImage(*Device).takeError()))
        GPUs.push_back(Device.get());

  // A started GPU holds some hundreds of MiB. So unless the user has asked,
  // none is started on a guess.
  bool MayChoose =
      GPUs.size() > 1 && !findImport(ImportsThatChooseDevices).empty();
  for (auto [Number, GPU] : llvm::enumerate(GPUs))
    if (MayChoose ? IsAskedFor : Number == Settings.InitialDefaultDevice)
      llvm::consumeError(GPU->start());
}

void startGPUEarly() {
  static std::atomic<bool> IsDecided = false;
  if (IsDecided)
    return;
  for (const LibraryRefTy &Library : getRuntime().getLibraries().snapshot())
    for (GenericPluginTy *Plugin : getPlugins())
      if (!Plugin->isHost() && Library->hasImageFor(*Plugin) &&
          !Library->Kernels.empty() && !IsDecided.exchange(true))
        startGPUsFor(*Library, *Plugin);
}

} // namespace backhaul::omptarget
