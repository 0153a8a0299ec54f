//===- ReductionBufferTest.cpp - Device memory for team reductions --------===//

#include "api/openmp/launch/ReductionBuffer.h"

#include "test/unit/FakeDevice.h"

using namespace backhaul;
using namespace backhaul::omptarget;

namespace {

struct ReductionBufferTest : FakeDeviceTestTy {
  /// Takes a buffer and prepares it, as a launch does.
  ReductionBufferTy take(size_t Size) {
    ReductionBufferTy Buffer = llvm::cantFail(Spare.take(Generic, Size));
    llvm::cantFail(Buffer.prepare(Stream));
    return Buffer;
  }

  FakeStreamTy Stream{Tallies};
  SpareReductionBufferTy Spare;
};

TEST_F(ReductionBufferTest, StartsWithTheLaunchEnvironment) {
  ReductionBufferTy Buffer = take(100);
  auto &Environment = *static_cast<LaunchEnvironmentTy *>(Buffer.Memory.get());
  EXPECT_EQ(Environment.ReductionCounters[0], 0U);
  EXPECT_EQ(Environment.ReductionBuffer,
            advance(Buffer.Memory.get(), ReductionBufferTy::RecordsOffset));
}

TEST_F(ReductionBufferTest, ServesOneLaunchAtATimeWithoutAnotherUpload) {
  ReductionBufferTy First = take(100);
  void *Address = First.Memory.get();
  Spare.offer(First);
  ReductionBufferTy Second = take(60);
  EXPECT_EQ(Second.Memory.get(), Address);
  EXPECT_EQ(Tallies.Uploads, 1U);
  EXPECT_NE(take(60).Memory.get(), Address);
  EXPECT_EQ(Tallies.Uploads, 2U);
}

TEST_F(ReductionBufferTest, TheLargestIsKeptUnlessItIsHuge) {
  ReductionBufferTy Buffers[] = {take(100), take(5000), take(200),
                                 take(MiB + 1)};
  for (ReductionBufferTy &Buffer : Buffers)
    Spare.offer(Buffer);
  EXPECT_EQ(take(5001).Capacity, 5001U);
  EXPECT_EQ(take(1).Capacity, 5000U);
}

TEST_F(ReductionBufferTest, ALackOfMemoryIsAnError) {
  Tallies.LargestAllocation = 0;
  EXPECT_FAILURE(Spare.take(Generic, 100), "memory");
}

} // namespace
