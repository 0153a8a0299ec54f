//===- TimedLaunch.cpp - A launch that the summary follows ----------------===//

#include "common/device/TimedLaunch.h"

#include "common/device/GenericPlugin.h"
#include "common/support/profile/Profile.h"

namespace backhaul {

static uint64_t multiplyAxes(const std::array<uint32_t, 3> &Sizes) {
  return llvm::SaturatingMultiply<uint64_t>(uint64_t{Sizes[0]} * Sizes[1],
                                            Sizes[2]);
}

static profile::KernelLaunchTy describeLaunch(const LaunchDetailsTy &Details,
                                              StringRef Site) {
  const auto &[Device, Stream, Kernel, Symbol, Geometry, IsWaitNext] = Details;
  profile::KernelLaunchTy Launch = {Symbol.str(), Site.str(),
                                    Kernel.getFacts()};
  // On the CPU, a kernel starts its teams and threads itself.
  if (Device.getPlugin().isHost())
    return Launch;
  Launch.NumBlocks = multiplyAxes(Geometry.Blocks);
  Launch.BlockSize = multiplyAxes(Geometry.Threads);
  // If this fails, so does the launch, which reports the error.
  const DeviceInfoTy &Info = Device.getInfo();
  if (auto Resident = llvm::expectedToOptional(Kernel.queryResidentBlocks(
          Launch.BlockSize, Geometry.DynamicSharedMemory)))
    Launch.Occupancy = 100 * uint64_t{*Resident} *
                       llvm::alignTo(Launch.BlockSize, Info.WarpSize) /
                       Info.MaxThreadsPerMultiprocessor;
  return Launch;
}

static bool suitsTimer(const LaunchDetailsTy &Details) {
  // A timer would move such a kernel to its stream's thread, and slow it down.
  if (Details.IsWaitNext && Details.Device.runsKernelsInline())
    return false;
  // Making a timer may wait for a kernel that is waiting for the host, and a
  // timer behind such a kernel may hold up the streams that it depends on.
  return !Details.Device.getGate().hasCallingKernels();
}

Error TimedLaunchTy::run(const LaunchDetailsTy &Details, StringRef Site,
                         function_ref<Error()> Launch) {
  profile::KernelLaunchTy Description = describeLaunch(Details, Site);
  Symbol = Details.Symbol;
  if (suitsTimer(Details))
    if (Error Err = Details.Kernel.acquireTimer().moveInto(Timer))
      return Err;
  Start = ClockTy::now();
  if (Error Err = Timer ? Timer->start(Details.Stream) : Error::success())
    return Err;
  if (Error Err = Launch())
    return Err;
  if (Error Err = Timer ? Timer->stop(Details.Stream) : Error::success())
    return Err;
  profile::addLaunch(std::move(Description));
  return Error::success();
}

bool TimedLaunchTy::tryReport() {
  std::optional<DurationTy> Time;
  if (llvm::errorToBool(Timer->read().moveInto(Time)))
    return true;
  if (Time)
    profile::addDeviceTime(Symbol, *Time);
  return Time.has_value();
}

void TimedLaunchTy::report() {
  if (Timer)
    waitUntil([this] { return tryReport(); });
  else
    profile::addDeviceTime(Symbol, ClockTy::now() - Start);
}

} // namespace backhaul
