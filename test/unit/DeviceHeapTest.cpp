//===- DeviceHeapTest.cpp - How the host sizes the device heap ------------===//

#include "common/program/DeviceHeap.h"

#include "test/unit/FakeDevice.h"

#include <thread>

namespace backhaul {
namespace {

/// A device with 1 GiB that runs 4096 threads at once.
struct DeviceHeapTestTy : testing::Test {
  using SizesTy = std::vector<size_t>;

  static DeviceInfoTy describe() {
    DeviceInfoTy Info;
    Info.MemorySize = 1024 * MiB;
    Info.NumMultiprocessors = 2;
    Info.MaxThreadsPerMultiprocessor = 2048;
    return Info;
  }

  static DeviceHeapTy::ReservationTy reserve(DeviceHeapTy &Heap,
                                             HeapNeedTy Need, uint32_t Teams,
                                             uint32_t Threads) {
    return llvm::cantFail(Heap.reserve(Need, {{Teams, 1, 1}, {Threads, 1, 1}}));
  }
  static HeapNeedTy perThread(uint64_t Bytes) {
    return {HeapVersion, /*IsUnbounded=*/false, Bytes, 0};
  }

  /// The segments that device code would find, in MiB and rounded up.
  static SizesTy listSegments(DeviceHeapTy &Heap) {
    SizesTy Sizes;
    for (uint64_t Slot : llvm::cantFail(Heap.getLink()).Table->Slots) {
      if (!(Slot & SegmentIsReady))
        continue;
      auto *Header = toPointer<HeapSegmentTy>(Slot - SegmentIsReady);
      ArrayRef Bitmap(reinterpret_cast<uint64_t *>(Header + 1),
                      llvm::divideCeil(Header->NumGranules, 64));
      EXPECT_EQ(size_t(llvm::count(Bitmap, 0)), Bitmap.size());
      EXPECT_LE(toAddress(Bitmap.end()), Header->Begin);
      Sizes.push_back(llvm::divideCeil(Header->NumGranules * HeapGranule, MiB));
    }
    return Sizes;
  }

  TalliesTy Tallies;
  FakeDeviceTy Device{Tallies, describe()};
  DeviceHeapTy Heap{Device, /*MinSize=*/0};
};

TEST_F(DeviceHeapTestTy, GrowsForTheResidentThreads) {
  EXPECT_EQ(listSegments(Heap), SizesTy{});
  reserve(Heap, perThread(KiB), 1, 128);
  EXPECT_EQ(listSegments(Heap), SizesTy{2});
  reserve(Heap, perThread(KiB), 1000000, 128);
  EXPECT_EQ(listSegments(Heap), (SizesTy{2, 16}));
  EXPECT_EQ(llvm::cantFail(Heap.getLink()).Table->FirstSlot, 3U);

  unsigned NumUploads = Tallies.Uploads;
  reserve(Heap, perThread(KiB), 1000000, 128);
  EXPECT_EQ(Tallies.Uploads, NumUploads);
}

TEST_F(DeviceHeapTestTy, LaunchesInFlightAddUpToAFullDevice) {
  for (int Launch = 0; Launch < 100; ++Launch)
    reserve(Heap, perThread(KiB), 1, 128);
  EXPECT_EQ(listSegments(Heap), SizesTy{2});
  std::array<DeviceHeapTy::ReservationTy, 100> InFlight;
  for (DeviceHeapTy::ReservationTy &Reservation : InFlight)
    Reservation = reserve(Heap, perThread(KiB), 1, 128);
  EXPECT_EQ(listSegments(Heap), (SizesTy{2, 4, 8, 16}));
}

TEST_F(DeviceHeapTestTy, OnlyTheSettingPassesAnEighthOfTheDevice) {
  reserve(Heap, {HeapVersion, /*IsUnbounded=*/true, UINT64_MAX, UINT64_MAX},
          UINT32_MAX, 1024);
  EXPECT_EQ(listSegments(Heap), SizesTy{128});
  DeviceHeapTy Raised(Device, 200 * MiB);
  reserve(Raised, perThread(1), 1, 1);
  EXPECT_EQ(listSegments(Raised), SizesTy{202});
}

TEST_F(DeviceHeapTestTy, TakesLessWhenMemoryIsShort) {
  EXPECT_EQ(listSegments(Heap), SizesTy{});
  Tallies.LargestAllocation = 0;
  reserve(Heap, perThread(MiB), 32, 128);
  EXPECT_EQ(listSegments(Heap), SizesTy{});
  Tallies.LargestAllocation = 100 * MiB;
  reserve(Heap, perThread(MiB), 32, 128);
  EXPECT_EQ(listSegments(Heap), SizesTy{32});
}

TEST_F(DeviceHeapTestTy, ThreadsThatGrowItAtOnceShareOneSegment) {
  std::array<std::thread, 8> Threads;
  for (std::thread &Thread : Threads)
    Thread = std::thread([&] { reserve(Heap, perThread(KiB), 32, 128); });
  for (std::thread &Thread : Threads)
    Thread.join();
  EXPECT_EQ(listSegments(Heap), SizesTy{16});
}

TEST_F(DeviceHeapTestTy, AFailedUploadPublishesNothing) {
  EXPECT_EQ(listSegments(Heap), SizesTy{});
  Tallies.FailsUploads = true;
  EXPECT_FAILURE(Heap.reserve(perThread(1), {}), "the bus is down");
  EXPECT_EQ(listSegments(Heap), SizesTy{});
}

TEST(HeapNeed, ModulesAddUpAndVersionsAreChecked) {
  HeapNeedTy Needs[] = {{HeapVersion, 0, 32, 64}, {HeapVersion, 1, 96, 0}};
  ImageSymbolsTy Symbols;
  ImageSymbolTy &Link = Symbols[HeapLinkName];
  Link.IsDefined = true;
  Link.IsUsed = false;
  EXPECT_FALSE(llvm::cantFail(readHeapNeed(Symbols)));

  for (auto [Index, Need] : llvm::enumerate(Needs)) {
    ImageSymbolTy &Symbol = Symbols[HeapNeedPrefix + std::to_string(Index)];
    Symbol.IsDefined = true;
    Symbol.Contents = asBytes(ArrayRef(Need));
  }
  HeapNeedTy Sum = llvm::cantFail(readHeapNeed(Symbols)).value();
  EXPECT_TRUE(Sum.IsUnbounded);
  EXPECT_EQ(Sum.ThreadBytes, 128U);
  EXPECT_EQ(Sum.TeamBytes, 64U);

  ++Needs[1].Version;
  EXPECT_FAILURE(readHeapNeed(Symbols), "another release of Backhaul");
}

} // namespace
} // namespace backhaul
