//===- ScratchPolicyTest.cpp - Shared memory for a kernel's bulk copies ---===//

#include "reverse-offload/server/ScratchPolicy.h"

#include "reverse-offload/protocol/Channel.h"
#include "test/unit/Testing.h"

namespace {

using namespace backhaul;
using namespace backhaul::reverse;

/// A multiprocessor of 2,048 threads and 228 KiB.
struct SizedKernelTy final : GenericKernelTy {
  explicit SizedKernelTy(size_t StaticSize)
      : GenericKernelTy(1024), StaticSize(StaticSize) {}

  Expected<uint32_t> queryResidentBlocks(uint32_t Threads,
                                         size_t Dynamic) override {
    return std::min<size_t>(
        {32, 2048 / Threads, 228 * KiB / (KiB + StaticSize + Dynamic)});
  }

  size_t StaticSize;
};

/// Its one kernel that borrows is called "borrower".
struct BorrowingImageTy final : DeviceImageTy {
  BorrowingImageTy() : DeviceImageTy(makeSymbols()) {}

  static ImageSymbolsTy makeSymbols() {
    ImageSymbolsTy Symbols;
    Symbols[std::string("borrower") + BorrowerSuffix].IsDefined = true;
    return Symbols;
  }

  Expected<DeviceGlobalTy> getGlobal(StringRef) override {
    return makeError("no globals");
  }
  Expected<std::unique_ptr<GenericKernelTy>> getKernel(StringRef) override {
    return makeError("no kernels");
  }
  Error launchConstructors(GenericStreamTy &) override {
    return Error::success();
  }
  Error launchDestructors(GenericStreamTy &) override {
    return Error::success();
  }
  bool hasDestructors() const override { return false; }
};

ScratchPolicyTy makeLoanPolicy(StringRef Architecture, StringRef Kernel) {
  DeviceInfoTy Device;
  Device.Architecture = Architecture;
  return {Device, BorrowingImageTy(), Kernel};
}

uint32_t getDynamicSize(const ScratchPolicyTy &Policy, uint32_t Threads,
                        size_t StaticSize = 0, uint32_t Requested = 0) {
  SizedKernelTy Kernel(StaticSize);
  LaunchGeometryTy Geometry = {{1, 1, 1}, {Threads, 1, 1}, Requested};
  Policy.apply(Kernel, Geometry);
  return Geometry.DynamicSharedMemory;
}

TEST(ScratchPolicyTest, GoesOnlyToBorrowersOnHopperAndLater) {
  EXPECT_TRUE(isLoan(getDynamicSize(makeLoanPolicy("sm_90", "borrower"), 128)));
  EXPECT_TRUE(
      isLoan(getDynamicSize(makeLoanPolicy("sm_100", "borrower"), 128)));
  EXPECT_EQ(getDynamicSize(makeLoanPolicy("sm_80", "borrower"), 128), 0U);
  EXPECT_EQ(getDynamicSize(makeLoanPolicy("x86-64", "borrower"), 128), 0U);
  EXPECT_EQ(getDynamicSize(makeLoanPolicy("sm_90", "other"), 128), 0U);
}

TEST(ScratchPolicyTest, SmallerBlocksGetLessEach) {
  ScratchPolicyTy Policy = makeLoanPolicy("sm_90", "borrower");
  EXPECT_EQ(getDynamicSize(Policy, 256) / KiB, 8U);
  EXPECT_EQ(getDynamicSize(Policy, 128) / KiB, 4U);
  EXPECT_EQ(getDynamicSize(Policy, 32) / KiB, 2U);
}

TEST(ScratchPolicyTest, NeverCostsABlock) {
  auto SizeBeside = [](size_t StaticSize) {
    return getDynamicSize(makeLoanPolicy("sm_90", "borrower"), 256, StaticSize);
  };
  EXPECT_EQ(SizeBeside(25 * KiB) / KiB, 2U);
  EXPECT_EQ(SizeBeside(27 * KiB), 0U);
}

TEST(ScratchPolicyTest, TheProgramsOwnMemoryNeverLooksLikeOne) {
  for (StringRef Kernel : {"borrower", "other"}) {
    ScratchPolicyTy Policy = makeLoanPolicy("sm_90", Kernel);
    EXPECT_EQ(getDynamicSize(Policy, 128, 0, 4113), 4114U);
    EXPECT_EQ(getDynamicSize(Policy, 128, 0, 64), 64U);
  }
}

} // namespace
