//===- StackLimitTest.cpp - How far the stack limit is raised -------------===//

#include "plugin-nvptx/StackLimit.h"

#include "test/unit/FakeDevice.h"

using namespace backhaul;
using namespace backhaul::nvptx;

namespace {

size_t CurrentLimit;
size_t LargestLimit;

struct StackLimitTest : FakeDeviceTestTy {
  StackLimitTest() {
    CurrentLimit = KiB;
    LargestLimit = SIZE_MAX;
    Driver.cuCtxGetLimit = [](size_t *Limit, CUlimit) {
      *Limit = CurrentLimit;
      return CUDA_SUCCESS;
    };
    Driver.cuCtxSetLimit = [](CUlimit, size_t Limit) {
      if (Limit > LargestLimit)
        return CUDA_ERROR_OUT_OF_MEMORY;
      CurrentLimit = Limit;
      return CUDA_SUCCESS;
    };
  }
  ~StackLimitTest() override { Driver = {}; }

  /// The device has 320 KiB for each thread.
  size_t raise(size_t Wanted) {
    DeviceInfoTy Info;
    Info.MemorySize = 640 * MiB;
    Info.NumMultiprocessors = 2;
    Info.MaxThreadsPerMultiprocessor = 1024;
    llvm::cantFail(Stack.raise(Wanted, Info));
    return CurrentLimit;
  }

  ContextTy Context{Generic};
  StackLimitTy Stack{Context};
};

TEST_F(StackLimitTest, OnlyRises) {
  EXPECT_EQ(raise(5000), 5 * KiB);
  EXPECT_EQ(raise(2000), 5 * KiB);
  // Other code has raised the limit.
  CurrentLimit = 20 * KiB;
  EXPECT_EQ(raise(9000), 20 * KiB);
}

TEST_F(StackLimitTest, TakesAtMostATenthOfTheMemory) {
  EXPECT_EQ(raise(MiB), 32 * KiB);
}

TEST_F(StackLimitTest, SettlesForLessIfMemoryIsShort) {
  LargestLimit = KiB;
  EXPECT_EQ(raise(16 * KiB), KiB);
  LargestLimit = 5 * KiB;
  EXPECT_EQ(raise(16 * KiB), 4 * KiB);
}

} // namespace
