//===- DataEnvironmentTest.cpp - A construct's maps -----------------------===//

#include "api/openmp/mapping/Downloader.h"
#include "api/openmp/mapping/Uploader.h"

#include "test/unit/FakeDevice.h"

using namespace backhaul;
using namespace backhaul::omptarget;

namespace {

struct DataEnvironmentTest : FakeDeviceTestTy {
  static constexpr MapFlags To = MapFlags::OMP_MAP_TO;
  static constexpr MapFlags From = MapFlags::OMP_MAP_FROM;

  /// For `Values[First : Count]`.
  MapItemTy section(size_t First, size_t Count, MapFlags Type) {
    return {toAddress(Values), toAddress(Values + First), Count * sizeof(int),
            Type, nullptr};
  }

  Error enter(MapItemsTy Items) {
    DataEnvironmentTy Data(Device, std::move(Items));
    TransfersTy Transfers(Device);
    Error Err = Data.acquire();
    return Err ? std::move(Err) : UploaderTy(Data, Transfers).finish();
  }

  Error exit(MapItemsTy Items) {
    DataEnvironmentTy Data(Device, std::move(Items));
    TransfersTy Transfers(Device);
    Error Err = Data.findMapped();
    return Err ? std::move(Err) : DownloaderTy(Data, Transfers).finish();
  }

  /// Null if \p Host is not mapped.
  template <typename T> T *findOnDevice(T &Host) {
    MappingRefTy Mapping =
        Device.getMappings().findPresent(toAddress(static_cast<void *>(&Host)));
    if (!Mapping)
      return nullptr;
    llvm::cantFail(Device.awaitData(*Mapping));
    return toPointer<T>(toAddress(static_cast<void *>(&Host)) +
                        Mapping->getShift());
  }

  int Values[4] = {1, 2, 3, 4};
};

TEST_F(DataEnvironmentTest, CopiesOnlyWhenAMappingIsMadeOrRemoved) {
  ASSERT_SUCCESS(enter({section(0, 4, To)}));
  Values[0] = 10;
  ASSERT_SUCCESS(enter({section(0, 4, To)}));
  EXPECT_EQ(std::exchange(*findOnDevice(Values[0]), 20), 1);
  ASSERT_SUCCESS(exit({section(0, 4, From)}));
  EXPECT_EQ(Values[0], 10);
  ASSERT_SUCCESS(exit({section(0, 4, From)}));
  EXPECT_EQ(Values[0], 20);
  EXPECT_FALSE(findOnDevice(Values[0]));
}

TEST_F(DataEnvironmentTest, CountsAConstructOnceHoweverManyItsItems) {
  ASSERT_SUCCESS(
      enter({section(0, 4, To), section(1, 1, To), section(2, 2, To)}));
  ASSERT_SUCCESS(exit({section(3, 1, From)}));
  EXPECT_FALSE(findOnDevice(Values[0]));
}

TEST_F(DataEnvironmentTest, AFailureLeavesTheTableAsItWas) {
  ASSERT_SUCCESS(enter({section(0, 2, To)}));
  EXPECT_FAILURE(
      enter({section(3, 1, To), section(0, 1, To), section(1, 2, To)}),
      "extends beyond its mapping");
  EXPECT_FALSE(findOnDevice(Values[3]));
  ASSERT_SUCCESS(exit({section(0, 2, From)}));
  EXPECT_FALSE(findOnDevice(Values[0]));
}

TEST_F(DataEnvironmentTest, AnAttachedPointerKeepsItsValueOnBothSides) {
  int *Pointer = Values;
  uintptr_t Address = toAddress(static_cast<void *>(&Pointer));
  MapItemTy Holder = {Address, Address, sizeof(void *), From, nullptr};
  MapItemTy Pointee = section(0, 4, To);
  Pointee.Pointer = Address;
  ASSERT_SUCCESS(enter({Holder, Pointee}));
  EXPECT_EQ(*findOnDevice(Pointer), findOnDevice(Values[0]));
  ASSERT_SUCCESS(exit({Holder, Pointee}));
  EXPECT_EQ(Pointer, Values);
}

TEST_F(DataEnvironmentTest, APrefetchIsUsedUnlessAnotherConstructCameBetween) {
  for (bool IsDisturbed : {false, true}) {
    Tallies.Downloads = 0;
    DataEnvironmentTy Data(Device, {section(0, 4, From)});
    TransfersTy Transfers(Device);
    UploaderTy Uploader(Data, Transfers);
    DownloaderTy Downloader(Data, Transfers);
    ASSERT_SUCCESS(Data.acquire());
    ASSERT_SUCCESS(Uploader.queue());
    *findOnDevice(Values[0]) = 5;
    ASSERT_SUCCESS(Downloader.prefetch());
    if (IsDisturbed) {
      ASSERT_SUCCESS(enter({section(0, 4, To)}));
      *findOnDevice(Values[0]) = 6;
      ASSERT_SUCCESS(exit({section(0, 4, From)}));
    }
    ASSERT_SUCCESS(Downloader.finish());
    EXPECT_EQ(Values[0], 5 + IsDisturbed);
    EXPECT_EQ(Tallies.Downloads, 1U + IsDisturbed);
  }
}

TEST_F(DataEnvironmentTest, DefersNoUploadWhileAKernelMayCallTheHost) {
  ASSERT_SUCCESS(enter({section(0, 1, To)}));
  EXPECT_EQ(Tallies.Uploads, 0U);
  KernelGateTy::CallingKernelTy Kernel(Generic.getGate());
  ASSERT_SUCCESS(enter({section(2, 1, To)}));
  EXPECT_EQ(Tallies.Uploads, 1U);
}

} // namespace
