//===- TransferBatchTest.cpp - Batches against plain memcpy ---------------===//

#include "plugin-nvptx/TransferBatch.h"

#include "test/unit/Property.h"

#include <cstring>
#include <numeric>

using namespace backhaul;
using namespace backhaul::nvptx;

namespace {

struct TransferBatchTest : testing::Test {
  TransferBatchTest() { std::iota(Device.begin(), Device.end(), 0); }

  /// Offers ranges until the batch is full or chance ends it. A small window
  /// makes them touch and overlap.
  void fill(const BatchBudgetTy &Batch,
            function_ref<void(size_t At, size_t Size)> Add) {
    size_t Window = pickSize(16);
    for (size_t Count = pickSize(6); Count; --Count) {
      size_t At = pick(0, Window - 1);
      size_t Size = std::min(pickSize(15), Window - At);
      if (Batch.hasRoomFor(Size))
        Add(At, Size);
    }
  }

  /// Does what the copy kernel does, and insists on what it needs.
  void runKernel(ArrayRef<SegmentTy> Segments, bool ToDevice) {
    for (const SegmentTy &Segment : Segments) {
      RC_ASSERT((Segment.Device - Segment.Offset) % SegmentAlignment == 0U);
      RC_ASSERT(Segment.Offset + Segment.Size <= BatchCapacity);
      void *Ends[] = {&Buffer[Segment.Offset], toPointer(Segment.Device)};
      std::memcpy(Ends[ToDevice], Ends[!ToDevice], Segment.Size);
    }
  }

  std::vector<uint8_t> Device = std::vector<uint8_t>(64 * KiB);
  std::vector<char> Buffer = std::vector<char>(BatchCapacity);
};

RC_GTEST_FIXTURE_PROP(TransferBatchTest, UploadsAsMemcpyInOrderWould, ()) {
  UploadBatchTy Batch;
  std::vector<uint8_t> Model = Device;
  uint8_t First = 0;
  for (int Round = 0; Round < 2; ++Round) {
    fill(Batch, [&](size_t At, size_t Size) {
      std::vector<uint8_t> Host(Size);
      std::iota(Host.begin(), Host.end(), First += 37);
      Batch.add(&Device[At], Host.data(), Size);
      llvm::copy(Host, &Model[At]);
    });
    ArrayRef<SegmentTy> Segments = Batch.drainInto(Buffer.data());
    for (auto [Before, After] : llvm::zip(Segments, Segments.drop_front()))
      RC_ASSERT(Before.Device + Before.Size <= After.Device);
    runKernel(Segments, /*ToDevice=*/true);
    RC_ASSERT(Batch.isEmpty() && Device == Model);
  }
}

RC_GTEST_FIXTURE_PROP(TransferBatchTest, DownloadsAsMemcpyInOrderWould, ()) {
  DownloadBatchTy Batch;
  std::vector<uint8_t> Host(Device.size() + 64);
  std::vector<uint8_t> Model = Host;
  for (int Round = 0; Round < 2; ++Round) {
    fill(Batch, [&](size_t At, size_t Size) {
      size_t To = At + pick(0, 64);
      Batch.add(&Host[To], &Device[At], Size);
      std::memcpy(&Model[To], &Device[At], Size);
    });
    runKernel(Batch.getSegments(), /*ToDevice=*/false);
    Batch.deliverFrom(Buffer.data());
    RC_ASSERT(Batch.isEmpty() && Host == Model);
  }
}

TEST_F(TransferBatchTest, AFullBatchFitsDespiteTheWorstPadding) {
  for (size_t Size : {1, 81, 1025}) {
    DownloadBatchTy Batch;
    for (size_t At = 15; Batch.hasRoomFor(Size); At += Size + 15)
      Batch.add(nullptr, toPointer(At), Size);
    EXPECT_LE(Batch.getSegments().size(), MaxBatchItems);
    EXPECT_LE(Batch.getSegments().back().Offset + Size, BatchCapacity);
  }
}

} // namespace
