//===- LaunchGeometry.cpp - How many teams and threads --------------------===//

#include "api/openmp/launch/LaunchGeometry.h"

#include "common/support/Trace.h"

#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"

#include <bit>

using namespace llvm::omp;

namespace backhaul::omptarget {

/// The teams of a reduction combine their results one after another at the end.
/// So fewer teams finish sooner, as long as each thread has no more than about
/// this many iterations.
static constexpr uint64_t ReductionIterationsPerThread = 8;

/// A thread with a costly set-up runs this many iterations.
static constexpr uint64_t IterationsPerSetUp = 4;

/// A loop over teams gets at most this many times the blocks that run at once.
static constexpr uint64_t MaxWaves = 32;

static uint32_t positiveOr(int64_t Value, uint32_t Otherwise) {
  return Value > 0 ? Value : Otherwise;
}

static bool has(const std::optional<KernelTraitsTy> &Traits,
                KernelDescriptorTy::FlagTy Flag) {
  return Traits && Traits->Descriptor.has(Flag);
}

static bool limitsTeams(const KernelArgumentsTy &Request,
                        const SettingsTy &Settings) {
  return Request.Teams[0] || Settings.NumTeams || Settings.TeamsLimit;
}

static uint32_t chooseThreads(const KernelArgumentsTy &Request,
                              const KernelConfigurationTy &Kernel,
                              const DeviceInfoTy &Device,
                              const SettingsTy &Settings,
                              const std::optional<KernelTraitsTy> &Traits) {
  // A num_teams clause limits the number of threads of such a kernel. Its
  // thread limit is met in any case.
  bool AreTeamsThreads = has(Traits, KernelDescriptorTy::RunsTeamsAsThreads);
  if (AreTeamsThreads && limitsTeams(Request, Settings))
    return 1;
  // In LLVM's generic mode the main thread has a warp to itself.
  if (uint32_t Limit =
          positiveOr(Request.Threads[0], Settings.TeamsThreadLimit);
      Limit && !AreTeamsThreads)
    return Limit + (Kernel.Mode == OMP_TGT_EXEC_MODE_GENERIC && !Traits
                        ? Device.WarpSize
                        : 0);

  // Larger blocks start at a higher rate, and leave fewer records to reduce.
  // Smaller ones fit more closely into the registers if threads need many.
  bool PrefersLargeBlocks =
      has(Traits, KernelDescriptorTy::HidesGeometry) &&
      Kernel.Mode != OMP_TGT_EXEC_MODE_GENERIC &&
      Traits->ResidentThreads >= Device.MaxThreadsPerMultiprocessor / 2;
  uint32_t Threads =
      std::max(PrefersLargeBlocks ? 2 * DefaultThreads : DefaultThreads,
               positiveOr(Kernel.MinThreads, 0));
  if (has(Traits, KernelDescriptorTy::SplitsBlocks))
    return Threads;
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

/// The number of blocks for a kernel that cannot observe it.
static uint64_t tuneTeams(uint64_t TripCount,
                          const KernelConfigurationTy &Kernel, uint32_t Threads,
                          const DeviceInfoTy &Device,
                          const KernelTraitsTy &Traits) {
  uint64_t Resident = uint64_t{Device.NumMultiprocessors} *
                      std::max(Traits.ResidentThreads / Threads, 1U);
  const KernelDescriptorTy &Descriptor = Traits.Descriptor;
  bool IsLoopOverThreads = Kernel.Mode == OMP_TGT_EXEC_MODE_SPMD &&
                           !Descriptor.has(KernelDescriptorTy::SplitsBlocks);
  uint64_t Needed =
      IsLoopOverThreads ? llvm::divideCeil(TripCount, Threads) : TripCount;
  // Each block of a reduction has a fixed cost, so it gets only the blocks that
  // run at once.
  if (Descriptor.ReductionRecordSize ||
      Descriptor.has(KernelDescriptorTy::ReducesArrays))
    return std::min(Needed, Resident);
  // Otherwise more blocks are better, as the GPU balances its load with them.
  // But a kernel that splits its blocks may need far fewer than its trip count.
  if (Descriptor.has(KernelDescriptorTy::SplitsBlocks))
    return std::min(Needed, std::max(Resident, TripCount / Threads));
  if (Descriptor.has(KernelDescriptorTy::HasCostlySetUp))
    return std::min(Needed, std::max(Resident, Needed / IterationsPerSetUp));
  return IsLoopOverThreads ? Needed : std::min(Needed, MaxWaves * Resident);
}

static uint64_t chooseTeams(const KernelArgumentsTy &Request,
                            const KernelConfigurationTy &Kernel,
                            uint32_t Threads, const DeviceInfoTy &Device,
                            const SettingsTy &Settings,
                            const std::optional<KernelTraitsTy> &Traits) {
  if (Request.Teams[0] != 0)
    return positiveOr(Request.Teams[0], 1);
  if (has(Traits, KernelDescriptorTy::HidesGeometry) && Request.TripCount &&
      !Settings.NumTeams)
    return tuneTeams(Request.TripCount, Kernel, Threads, Device, *Traits);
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
                                const SettingsTy &Settings,
                                const std::optional<KernelTraitsTy> &Traits) {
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
      std::min({chooseThreads(Request, Kernel, Device, Settings, Traits),
                positiveOr(Kernel.MaxThreads, MaxThreads), MaxThreads});
  if (has(Traits, KernelDescriptorTy::SplitsBlocks))
    Geometry.Threads[0] = std::bit_floor(Geometry.Threads[0]);
  if (Kernel.Mode == NoLoopMode && Request.TripCount) {
    Geometry.Blocks[0] = std::min<uint64_t>(
        llvm::divideCeil(Request.TripCount, Geometry.Threads[0]), UINT32_MAX);
    return Geometry;
  }
  Geometry.Blocks[0] = std::min<uint64_t>(
      chooseTeams(Request, Kernel, Geometry.Threads[0], Device, Settings,
                  Traits),
      std::min(Device.MaxBlocks, positiveOr(Settings.TeamsLimit, UINT32_MAX)));
  return Geometry;
}

bool maySplitBlocks(const KernelArgumentsTy &Request,
                    const KernelConfigurationTy &Kernel,
                    const SettingsTy &Settings) {
  // In SPMD mode a group stands for a thread, and otherwise for a team.
  return Kernel.Mode == OMP_TGT_EXEC_MODE_SPMD ||
         !limitsTeams(Request, Settings);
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
