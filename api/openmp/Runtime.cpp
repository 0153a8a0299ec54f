//===- Runtime.cpp - Libraries, plugins and device numbers ----------------===//

#include "api/openmp/Runtime.h"

#include "api/Plugins.h"
#include "api/openmp/Failure.h"
#include "api/openmp/libraries/Exit.h"
#include "api/openmp/tools/OMPT.h"
#include "common/support/Trace.h"

namespace backhaul::omptarget {

Expected<ArrayRef<std::unique_ptr<GenericDeviceTy>>>
findDevices(GenericPluginTy &Plugin) {
  auto Devices = Plugin.getDevices();
  if (Devices)
    noteDriverStarted(Plugin);
  return Devices;
}

void RuntimeTy::enroll(GenericDeviceTy &Generic) {
  std::lock_guard Guard(Lock);
  size_t Count = State.NumDevices;
  if (Count == MaxDevices ||
      llvm::any_of(getDevicesSoFar(), [&](DeviceTy *Device) {
        return &Device->getGeneric() == &Generic;
      }))
    return;
  BACKHAUL_TRACE(Registration, Count, "Device {0} is {1} ({2})", Count,
                 Generic.getInfo().Name, Generic.getInfo().Architecture);
  Devices[Count] =
      new DeviceTy(Generic, static_cast<int>(Count), State, Libraries);
  ompt::HostNumber = static_cast<int>(Count + 1);
  State.NumDevices.store(Count + 1, std::memory_order_release);
}

/// Succeeds if the device can run any of the libraries. Otherwise returns the
/// error for the last library.
static Error checkRunsAny(const GenericDeviceTy &Device,
                          ArrayRef<const LibraryTy *> Libraries) {
  for (const LibraryTy *Library : Libraries.drop_back())
    if (!llvm::errorToBool(Library->chooseImage(Device).takeError()))
      return Error::success();
  return Libraries.back()->chooseImage(Device).takeError();
}

void RuntimeTy::enrollDevicesOf(GenericPluginTy &Plugin,
                                ArrayRef<LibraryRefTy> All,
                                ObstaclesTy &Obstacles) {
  SmallVector<const LibraryTy *> Candidates;
  for (const LibraryRefTy &Library : All)
    if (Library->hasImageFor(Plugin))
      Candidates.push_back(Library.get());
  if (Candidates.empty())
    return;

  auto Found = findDevices(Plugin);
  if (!Found) {
    (Plugin.isHardwarePresent() ? Obstacles.Unusable : Obstacles.Missing) =
        llvm::toString(Found.takeError());
    return;
  }
  for (const std::unique_ptr<GenericDeviceTy> &Device : *Found) {
    if (Error Err = checkRunsAny(*Device, Candidates))
      Obstacles.Unusable = llvm::toString(std::move(Err));
    else
      enroll(*Device);
  }
}

// If offloading is mandatory, a construct without a device fails with the
// reason, so a warning here would only repeat it.
void RuntimeTy::explainAbsences(ArrayRef<LibraryRefTy> All,
                                ObstaclesTy Obstacles) {
  auto &[Unusable, Missing] = Obstacles;
  bool IsMandatory = getOffloadPolicy() == OffloadPolicyTy::Mandatory;
  for (const LibraryRefTy &Library : All)
    if (Unusable.empty() && !Library->Rejections.empty() &&
        !(IsMandatory && State.NumDevices && Library->Images.empty()))
      Unusable =
          formatText("{0}: {1}", Library->Name, Library->Rejections.front());
  {
    std::lock_guard Guard(Lock);
    AbsenceReason = Unusable.empty() ? Missing : Unusable;
  }
  if (!Unusable.empty() && (State.NumDevices || !IsMandatory))
    trace::warnOnce(Unusable, State.NumDevices ? "" : HostFallbackNote);
}

void RuntimeTy::enrollDevices() {
  uint64_t Generation = Libraries.getGeneration();
  std::vector<LibraryRefTy> All;
  if (getOffloadPolicy() != OffloadPolicyTy::Disabled) {
    All = Libraries.snapshot();
    checkSettings();
  }
  ObstaclesTy Obstacles;
  for (GenericPluginTy *Plugin : getPlugins())
    enrollDevicesOf(*Plugin, All, Obstacles);
  explainAbsences(All, std::move(Obstacles));
  EnrolledGeneration.store(Generation, std::memory_order_release);
}

Error RuntimeTy::enrollAllGPUs() {
  for (GenericPluginTy *Plugin : getPlugins()) {
    if (Plugin->isHost())
      continue;
    auto Found = findDevices(*Plugin);
    if (!Found)
      return Found.takeError();
    for (const std::unique_ptr<GenericDeviceTy> &Device : *Found)
      enroll(*Device);
  }
  return Error::success();
}

std::string RuntimeTy::getAbsenceReason() {
  std::lock_guard Guard(Lock);
  if (!AbsenceReason.empty())
    return AbsenceReason;
  return "the program has no device image that this build of Backhaul can run; "
         "see 'backhaul info PROGRAM'";
}

} // namespace backhaul::omptarget
