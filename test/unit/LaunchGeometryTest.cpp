//===- LaunchGeometryTest.cpp - How many teams and threads ----------------===//

#include "api/openmp/launch/LaunchGeometry.h"

#include "test/unit/Property.h"

#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"

using namespace backhaul;
using namespace backhaul::omptarget;
using namespace llvm::omp;

namespace {

/// Teams and threads.
using ShapeTy = std::pair<uint32_t, uint32_t>;

struct LaunchGeometryTest : testing::Test {
  LaunchGeometryTest() {
    Kernel.Mode = OMP_TGT_EXEC_MODE_SPMD;
    Device.NumMultiprocessors = 132;
    Device.WarpSize = 32;
    Device.MaxThreadsPerMultiprocessor = 2048;
    Device.MaxBlocks = INT32_MAX;
  }

  LaunchGeometryTy choose() const {
    return chooseGeometry(Request, Kernel, MaxThreads, Device, Settings,
                          Traits);
  }
  ShapeTy shapeFor(uint64_t TripCount) {
    Request.TripCount = TripCount;
    return {choose().Blocks[0], choose().Threads[0]};
  }

  /// Gives the kernel a descriptor, and lets the host tune its grid.
  void tune(uint32_t Flags = 0) {
    Traits = {{DescriptorVersion, KernelDescriptorTy::HidesGeometry | Flags, 0},
              Device.MaxThreadsPerMultiprocessor};
  }

  std::optional<KernelTraitsTy> Traits;
  KernelArgumentsTy Request = {};
  KernelConfigurationTy Kernel = {};
  uint32_t MaxThreads = 1024;
  DeviceInfoTy Device;
  SettingsTy Settings{[](const char *) { return nullptr; }};
};

TEST_F(LaunchGeometryTest, FitsTheGridToTheLoop) {
  EXPECT_EQ(shapeFor(0), ShapeTy(3200, 128));
  EXPECT_EQ(shapeFor(1000), ShapeTy(32, 32));
  EXPECT_EQ(shapeFor(128001), ShapeTy(1001, 128));
  EXPECT_EQ(shapeFor(1 << 30), ShapeTy(3200, 128));
  Settings.ReuseBlocksForHighTripCount = false;
  EXPECT_EQ(shapeFor(1 << 30), ShapeTy(1 << 23, 128));
  EXPECT_EQ(shapeFor(UINT64_MAX), ShapeTy(INT32_MAX, 128));
}

TEST_F(LaunchGeometryTest, TheTeamLimitBindsClausesToo) {
  Settings.TeamsLimit = 9;
  EXPECT_EQ(shapeFor(1 << 20), ShapeTy(9, 128));
  Request.Teams[0] = 5000;
  EXPECT_EQ(shapeFor(1 << 20), ShapeTy(9, 128));
}

TEST_F(LaunchGeometryTest, AKernelWithoutALoopGetsAThreadForEachIteration) {
  Kernel.Mode = NoLoopMode;
  Settings.NumTeams = Settings.TeamsLimit = 9;
  EXPECT_EQ(shapeFor((1 << 30) + 1), ShapeTy((1 << 23) + 1, 128));
}

TEST_F(LaunchGeometryTest, ClausesComeBeforeSettings) {
  Settings.NumTeams = 7;
  Settings.TeamsThreadLimit = 64;
  EXPECT_EQ(shapeFor(1 << 20), ShapeTy(7, 64));
  Request.Teams[0] = 5000;
  Request.Threads[0] = 96;
  EXPECT_EQ(shapeFor(1), ShapeTy(5000, 96));
  Request.Teams[0] = -1;
  EXPECT_EQ(shapeFor(1 << 20), ShapeTy(1, 96));
}

TEST_F(LaunchGeometryTest, GenericModeHasATeamPerIterationAndAMainWarp) {
  Kernel.Mode = OMP_TGT_EXEC_MODE_GENERIC;
  Request.Threads[0] = 64;
  EXPECT_EQ(shapeFor(10), ShapeTy(10, 96));
  Kernel.Mode = OMP_TGT_EXEC_MODE_GENERIC_SPMD;
  EXPECT_EQ(shapeFor(10), ShapeTy(10, 64));
}

TEST_F(LaunchGeometryTest, BareKernelsGetWhatTheyAskFor) {
  Kernel.Mode = 0;
  llvm::copy(std::array{2, 3, 0}, Request.Teams);
  llvm::copy(std::array{8, 4, 2}, Request.Threads);
  Request.DynamicSharedMemory = 100;
  EXPECT_EQ(choose(), (LaunchGeometryTy{{2, 3, 1}, {8, 4, 2}, 100}));
}

TEST_F(LaunchGeometryTest, AKernelThatSeesItsGridKeepsTheDefaults) {
  Traits = {{DescriptorVersion, 0, 0}, 2048};
  EXPECT_EQ(shapeFor(1 << 30), ShapeTy(3200, 128));
}

TEST_F(LaunchGeometryTest, ATunedLoopGetsAThreadForEachIteration) {
  tune();
  EXPECT_EQ(shapeFor(1 << 30), ShapeTy(1 << 22, 256));
  EXPECT_EQ(shapeFor(1000), ShapeTy(32, 32));
  tune(KernelDescriptorTy::HasCostlySetUp);
  EXPECT_EQ(shapeFor(1 << 30), ShapeTy(1 << 20, 256));
}

TEST_F(LaunchGeometryTest, ATunedReductionGetsTheBlocksThatRunAtOnce) {
  tune(KernelDescriptorTy::ReducesArrays);
  EXPECT_EQ(shapeFor(1 << 30), ShapeTy(132 * 8, 256));
  Traits = {{DescriptorVersion, KernelDescriptorTy::HidesGeometry, 8}, 640};
  EXPECT_EQ(shapeFor(1 << 30), ShapeTy(132 * 5, 128));
}

TEST_F(LaunchGeometryTest, ClausesAndSettingsComeBeforeTuning) {
  tune();
  Settings.TeamsLimit = 50;
  EXPECT_EQ(shapeFor(1 << 30), ShapeTy(50, 256));
  Settings.NumTeams = 7;
  EXPECT_EQ(shapeFor(1 << 30), ShapeTy(7, 256));
  Request.Teams[0] = 9;
  Request.Threads[0] = 33;
  EXPECT_EQ(shapeFor(1 << 30), ShapeTy(9, 33));
}

TEST_F(LaunchGeometryTest, ThreadsAreTeamsOnlyIfAnyNumberOfTeamsWillDo) {
  tune(KernelDescriptorTy::RunsTeamsAsThreads);
  Request.Threads[0] = 1;
  EXPECT_EQ(shapeFor(1 << 20), ShapeTy(1 << 12, 256));
  Settings.TeamsLimit = 50;
  EXPECT_EQ(shapeFor(1 << 20), ShapeTy(50, 1));
  Settings.TeamsLimit = 0;
  Request.Teams[0] = 9;
  EXPECT_EQ(shapeFor(1 << 20), ShapeTy(9, 1));
}

TEST_F(LaunchGeometryTest, BlocksThatSplitHaveAPowerOfTwoThreads) {
  tune(KernelDescriptorTy::SplitsBlocks);
  EXPECT_EQ(shapeFor(10), ShapeTy(10, 256));
  Request.Threads[0] = 50;
  EXPECT_EQ(shapeFor(10), ShapeTy(10, 32));
}

TEST_F(LaunchGeometryTest, GroupsAreTeamsOnlyIfAnyNumberOfTeamsWillDo) {
  Kernel.Mode = OMP_TGT_EXEC_MODE_GENERIC_SPMD;
  EXPECT_TRUE(maySplitBlocks(Request, Kernel, Settings));
  Settings.NumTeams = 9;
  EXPECT_FALSE(maySplitBlocks(Request, Kernel, Settings));
  std::swap(Settings.NumTeams, Settings.TeamsLimit);
  EXPECT_FALSE(maySplitBlocks(Request, Kernel, Settings));
  Settings.TeamsLimit = 0;
  Request.Teams[0] = 9;
  EXPECT_FALSE(maySplitBlocks(Request, Kernel, Settings));
  Kernel.Mode = OMP_TGT_EXEC_MODE_SPMD;
  EXPECT_TRUE(maySplitBlocks(Request, Kernel, Settings));
}

RC_GTEST_FIXTURE_PROP(LaunchGeometryTest, IsAlwaysOneThatCanLaunch, ()) {
  auto PickOrZero = [](unsigned Bits) {
    return pick(0, 1) ? pickSize(Bits) - 1 : 0;
  };
  Kernel.Mode = pick(1, 3);
  Kernel.MinThreads = PickOrZero(10);
  Kernel.MaxThreads = PickOrZero(10);
  Kernel.ReductionElementSize = PickOrZero(4);
  MaxThreads = 32 * pick(1, 32);
  Request.Teams[0] = static_cast<int32_t>(PickOrZero(32));
  Request.Threads[0] = static_cast<int32_t>(PickOrZero(32));
  Settings.NumTeams = PickOrZero(31);
  Settings.TeamsThreadLimit = PickOrZero(31);
  Settings.ReuseBlocksForHighTripCount = pick(0, 1);
  if (pick(0, 1))
    Traits = {{DescriptorVersion, static_cast<uint32_t>(pick(0, 63)),
               static_cast<uint32_t>(PickOrZero(4))},
              static_cast<uint32_t>(32 * pick(1, 64))};

  auto [Teams, Threads] = shapeFor(PickOrZero(63));
  RC_ASSERT(Teams >= 1 && Teams <= Device.MaxBlocks);
  RC_ASSERT(Threads >= 1 && Threads <= MaxThreads);
  RC_ASSERT(!Kernel.MaxThreads ||
            std::cmp_less_equal(Threads, Kernel.MaxThreads));
  RC_ASSERT(!Traits ||
            !Traits->Descriptor.has(KernelDescriptorTy::SplitsBlocks) ||
            std::has_single_bit(Threads));
}

} // namespace
