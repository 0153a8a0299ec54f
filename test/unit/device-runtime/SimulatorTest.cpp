//===- SimulatorTest.cpp - The simulator finds what it should -------------===//

#include "test/unit/device-runtime/Harness.h"

namespace backhaul::device {
namespace {

TEST(Simulator, ReportsDeadlocks) {
  simulator::GridTy Grid = {.NumBlocks = 2, .BlockSize = 40};
  EXPECT_EQ(simulator::launch(Grid,
                              [] {
                                if (hardware::threadId())
                                  hardware::barrier();
                                else
                                  hardware::syncLanes(~0U);
                              }),
            "deadlock: 39 in barrier 1 in syncLanes");

  // The second block cannot start while the first waits for it.
  uint32_t NumStarted = 0;
  auto AwaitAll = [&] {
    hardware::add(NumStarted, 1);
    while (hardware::load(NumStarted) != 80)
      hardware::sleep(1);
  };
  EXPECT_EQ(simulator::launch(Grid, AwaitAll), "deadlock: 40 in sleep");
  NumStarted = 0;
  Grid.MaxResidentBlocks = 2;
  EXPECT_EQ(simulator::launch(Grid, AwaitAll), "");
}

TEST(Simulator, ExposesRacesAndRepeatsThem) {
  auto Count = [](uint64_t Seed) {
    uint32_t Total = 0;
    EXPECT_EQ(simulator::launch(
                  {.BlockSize = 200, .Seed = Seed},
                  [&] { hardware::store(Total, hardware::load(Total) + 1); }),
              "");
    return Total;
  };
  for (uint64_t Seed = 0; Seed < 10; ++Seed) {
    EXPECT_LT(Count(Seed), 200U);
    EXPECT_EQ(Count(Seed), Count(Seed));
  }
}

TEST(Simulator, LanesMeetByMask) {
  EXPECT_EQ(
      simulator::launch(
          {.BlockSize = 64},
          [] {
            uint32_t Id = hardware::threadId();
            uint32_t Mask = 0x55555555U << Id % 2;
            KERNEL_ASSERT(hardware::shuffle(Mask, Id, Id ^ 2) == (Id ^ 2));
            KERNEL_ASSERT(hardware::ballot(Mask, Id % 32 < 8) == (Mask & 0xff));
          }),
      "");
  EXPECT_EQ(simulator::launch({}, [] { hardware::syncLanes(2); }),
            "thread 0 of block 0: a lane is not in its own mask");
}

} // namespace
} // namespace backhaul::device
