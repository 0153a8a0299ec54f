//===- LaunchGeometry.cpp - How many teams and threads --------------------===//

#include "api/openmp/launch/LaunchGeometry.h"

#include "common/support/Trace.h"

#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"

using namespace llvm::omp;

namespace backhaul::omptarget {

/// The teams of a reduction combine their results one after another at the end.
/// So fewer teams finish sooner, as long as each thread has no more than about
/// this many iterations.
static constexpr uint64_t ReductionIterationsPerThread = 8;

static uint32_t positiveOr(int64_t Value, uint32_t Otherwise) {
  return Value > 0 ? Value : Otherwise;
}

static uint32_t chooseThreads(const KernelArgumentsTy &Request,
                              const KernelConfigurationTy &Kernel,
                              const DeviceInfoTy &Device,
                              const SettingsTy &Settings) {
  // In generic mode the main thread has a warp to itself.
  if (uint32_t Limit =
          positiveOr(Request.Threads[0], Settings.TeamsThreadLimit))
    return Limit +
           (Kernel.Mode == OMP_TGT_EXEC_MODE_GENERIC ? Device.WarpSize : 0);

  uint32_t Threads = std::max(DefaultThreads, positiveOr(Kernel.MinThreads, 0));
  if (Kernel.Mode != OMP_TGT_EXEC_MODE_SPMD || !Request.TripCount ||
      Request.Teams[0] != 0 || Settings.NumTeams || Kernel.ReductionElementSize)
    return Threads;
  // A short loop is spread over all multiprocessors.
  uint64_t Share = llvm::alignTo(
      std::max<uint64_t>(
          llvm::divideCeil(Request.TripCount, Device.NumMultiprocessors),
          Settings.MinThreadsForLowTripCount),
      Device.WarpSize);
  return std::min<uint64_t>(Threads, Share);
}

static uint64_t chooseTeams(const KernelArgumentsTy &Request,
                            const KernelConfigurationTy &Kernel,
                            uint32_t Threads, const DeviceInfoTy &Device,
                            const SettingsTy &Settings) {
  if (Request.Teams[0] != 0)
    return positiveOr(Request.Teams[0], 1);
  uint64_t Limit = positiveOr(Settings.NumTeams, DefaultTeams);
  if (!Request.TripCount)
    return Limit;
  if (!Settings.NumTeams && !Settings.ReuseBlocksForHighTripCount)
    Limit = UINT64_MAX;

  // Outside SPMD mode, the trip count is that of a loop over teams.
  if (Kernel.Mode != OMP_TGT_EXEC_MODE_SPMD)
    return std::min(Request.TripCount, Limit);
  uint64_t Teams = llvm::divideCeil(Request.TripCount, Threads);
  if (Kernel.ReductionElementSize)
    Limit = std::min(Limit,
                     std::max<uint64_t>(Device.NumMultiprocessors,
                                        Teams / ReductionIterationsPerThread));
  return std::min(Teams, Limit);
}

LaunchGeometryTy chooseGeometry(const KernelArgumentsTy &Request,
                                const KernelConfigurationTy &Kernel,
                                uint32_t MaxThreads, const DeviceInfoTy &Device,
                                const SettingsTy &Settings) {
  LaunchGeometryTy Geometry;
  Geometry.DynamicSharedMemory = std::min<size_t>(
      std::max<size_t>(Request.DynamicSharedMemory, Settings.SharedMemorySize),
      INT32_MAX);
  // A bare kernel gets the grid that it asks for. On a CPU, it gets one thread
  // per team, and starts any further threads itself.
  if (!Kernel.Mode) {
    for (size_t Axis = 0; Axis < Geometry.Blocks.size(); ++Axis) {
      Geometry.Blocks[Axis] = positiveOr(Request.Teams[Axis], 1);
      Geometry.Threads[Axis] =
          Device.WarpSize > 1 ? positiveOr(Request.Threads[Axis], 1) : 1;
    }
    return Geometry;
  }
  Geometry.CPUTeams = Request.Teams[0] != 0 ? positiveOr(Request.Teams[0], 1)
                                            : positiveOr(Settings.NumTeams, 1);
  Geometry.CPUThreadLimit =
      positiveOr(Request.Threads[0], Settings.TeamsThreadLimit);
  Geometry.Threads[0] =
      std::min({chooseThreads(Request, Kernel, Device, Settings),
                positiveOr(Kernel.MaxThreads, MaxThreads), MaxThreads});
  if (Kernel.Mode == NoLoopMode && Request.TripCount) {
    Geometry.Blocks[0] = std::min<uint64_t>(
        llvm::divideCeil(Request.TripCount, Geometry.Threads[0]), UINT32_MAX);
    return Geometry;
  }
  Geometry.Blocks[0] = std::min<uint64_t>(
      chooseTeams(Request, Kernel, Geometry.Threads[0], Device, Settings),
      std::min(Device.MaxBlocks, positiveOr(Settings.TeamsLimit, UINT32_MAX)));
  return Geometry;
}

Error checkBlockSize(StringRef Name, const LaunchGeometryTy &Geometry,
                     uint32_t MaxThreads) {
  auto [X, Y, Z] = Geometry.Threads;
  uint64_t Threads = llvm::SaturatingMultiply<uint64_t>(uint64_t{X} * Y, Z);
  if (Threads <= MaxThreads)
    return Error::success();
  return makeError("{0} allows {1} threads in a block, not {2}; launch it with "
                   "fewer, or raise its launch bounds",
                   Name, MaxThreads, Threads);
}

static StringRef describeMode(const KernelConfigurationTy &Kernel) {
  switch (Kernel.Mode) {
  case OMP_TGT_EXEC_MODE_GENERIC:
    return "Generic";
  case OMP_TGT_EXEC_MODE_SPMD:
    return "SPMD";
  case OMP_TGT_EXEC_MODE_GENERIC_SPMD:
    return "Generic-SPMD";
  case NoLoopMode:
    return "SPMD-No-Loop";
  default:
    return "BARE";
  }
}

void traceLaunch(int Device, StringRef Name, const LaunchGeometryTy &Geometry,
                 const KernelConfigurationTy &Kernel) {
  BACKHAUL_TRACE(
      Launch, Device,
      "Launching kernel {0} with {1} blocks and {2} threads in {3} mode", Name,
      Geometry.Blocks[0], Geometry.Threads[0], describeMode(Kernel));
}

} // namespace backhaul::omptarget
