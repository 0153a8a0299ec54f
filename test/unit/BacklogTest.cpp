//===- BacklogTest.cpp - Deferred uploads ---------------------------------===//

#include "api/openmp/mapping/Backlog.h"

#include "test/unit/FakeDevice.h"

#include <thread>

using namespace backhaul;
using namespace backhaul::omptarget;

namespace {

struct BacklogTest : FakeDeviceTestTy {
  Error add(BacklogTy::EpochTy Epoch, int &OnDevice, int Value) {
    HeldUploadsTy Uploads;
    Uploads.add(&OnDevice, &Value, sizeof(Value));
    return Backlog.add(Epoch, Uploads);
  }

  BacklogTy &Backlog = Device.getBacklog();
};

TEST_F(BacklogTest, SendsInOrderWhenAMappingOfTheEpochIsUsed) {
  int OnDevice = 0;
  MappingTy Older(MappingTy::KindTy::Global, 8, 8, 4, 0, nullptr);
  MappingTy Deferred(MappingTy::KindTy::Counted, 16, 16, 4, 0, nullptr);
  Deferred.DeferredIn = Backlog.getOpenEpoch();
  ASSERT_SUCCESS(add(Deferred.DeferredIn, OnDevice, 1));
  ASSERT_SUCCESS(add(Deferred.DeferredIn, OnDevice, 2));
  ASSERT_SUCCESS(Backlog.flushFor(Older));
  EXPECT_EQ(OnDevice, 0);
  ASSERT_SUCCESS(Backlog.flushFor(Deferred));
  EXPECT_EQ(OnDevice, 2);
  ASSERT_SUCCESS(Backlog.flushFor(Deferred));
  EXPECT_EQ(Tallies.Uploads, 2U);
}

TEST_F(BacklogTest, SendsAtOnceForAnEpochThatHasEnded) {
  int OnDevice = 0;
  BacklogTy::EpochTy Ended = Backlog.getOpenEpoch();
  ASSERT_SUCCESS(Backlog.flushAll());
  ASSERT_SUCCESS(add(Ended, OnDevice, 3));
  EXPECT_EQ(OnDevice, 3);
}

TEST_F(BacklogTest, HoldsABoundedAmount) {
  int OnDevice = 0;
  for (int Value = 1; Value <= 100000; ++Value)
    ASSERT_SUCCESS(add(Backlog.getOpenEpoch(), OnDevice, Value));
  EXPECT_GT(OnDevice, 80000);
}

TEST_F(BacklogTest, ALostUploadMakesTheDeviceUnusable) {
  int OnDevice = 0;
  ASSERT_SUCCESS(add(Backlog.getOpenEpoch(), OnDevice, 1));
  Tallies.FailsUploads = true;
  EXPECT_FAILURE(Backlog.flushAll(), "the bus is down");
  EXPECT_FAILURE(Generic.checkUsable(), "the bus is down");
}

TEST_F(BacklogTest, EachThreadFindsItsUploadDoneAfterAFlush) {
  std::vector<std::jthread> Threads;
  for (int Thread = 0; Thread < 4; ++Thread)
    Threads.emplace_back([this] {
      for (int OnDevice = 0, Value = 1; Value <= 500; ++Value) {
        MappingTy Mapping(MappingTy::KindTy::Counted, 8, 8, 4, 0, nullptr);
        Mapping.DeferredIn = Backlog.getOpenEpoch();
        ASSERT_SUCCESS(add(Mapping.DeferredIn, OnDevice, Value));
        ASSERT_SUCCESS(Backlog.flushFor(Mapping));
        ASSERT_EQ(OnDevice, Value);
      }
    });
}

} // namespace
