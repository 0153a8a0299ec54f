//===- TransferBatch.h - Small copies, collected ----------------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_NVPTX_TRANSFERBATCH_H
#define BACKHAUL_PLUGIN_NVPTX_TRANSFERBATCH_H

#include "common/support/Support.h"
#include "plugin-nvptx/SegmentKernel.h"

#include <vector>

namespace backhaul::nvptx {

/// The most bytes, padding included, and the most copies in one batch.
constexpr size_t BatchCapacity = 96 * KiB;
constexpr size_t MaxBatchItems = 1024;

enum class DirectionTy : bool { ToDevice, ToHost };

/// Lays ranges of device memory out in a buffer.
class SegmentLayoutTy {
public:
  /// Adds a segment and returns its offset. Adjacent ranges are not merged, as
  /// they may be two allocations, which one driver copy cannot span.
  uint32_t append(uint64_t Device, uint32_t Size);

  /// Extends the last segment to the device address \p End, if it ends earlier.
  void extendTo(uint64_t End) {
    SegmentTy &Last = Segments.back();
    Last.Size = std::max<uint64_t>(Last.Size, End - Last.Device);
  }

  ArrayRef<SegmentTy> getSegments() const { return Segments; }
  void clear() { Segments.clear(); }

private:
  SmallVector<SegmentTy, 8> Segments;
};

/// Keeps a batch within its limits, however its ranges are laid out.
class BatchBudgetTy {
public:
  bool isEmpty() const { return NumItems == 0; }
  size_t getNumItems() const { return NumItems; }
  /// An upper bound on the batch's size in any layout, including padding.
  size_t getNumBytes() const { return NumBytes; }
  bool hasRoomFor(size_t Size) const {
    return NumItems < MaxBatchItems &&
           NumBytes + Size + SegmentAlignment <= BatchCapacity;
  }

protected:
  void charge(size_t Size) {
    ++NumItems;
    NumBytes += Size + SegmentAlignment;
  }
  void resetBudget() { NumItems = NumBytes = 0; }

private:
  size_t NumItems = 0;
  size_t NumBytes = 0;
};

/// Small uploads that have not been sent yet, with copies of their data.
class UploadBatchTy : public BatchBudgetTy {
public:
  /// Takes a snapshot of \p Host.
  void add(void *Device, const void *Host, size_t Size);

  /// Empties the batch into \p Buffer, and returns segments that do not overlap
  /// and so may be copied in any order. Where uploads overlap, the later one
  /// wins. For example, a 24-byte structure and then an attached pointer at its
  /// offset 8 become one 24-byte segment that holds the new pointer.
  ArrayRef<SegmentTy> drainInto(char *Buffer);

private:
  /// The uploads in the order given, with offsets into Snapshots.
  SmallVector<SegmentTy, 8> Items;
  std::vector<char> Snapshots;
  SegmentLayoutTy Layout;
};

/// Small downloads that arrive in one buffer, and their host destinations.
class DownloadBatchTy : public BatchBudgetTy {
public:
  void add(void *Host, const void *Device, size_t Size);

  ArrayRef<SegmentTy> getSegments() const { return Layout.getSegments(); }

  /// Empties the batch, copying from \p Buffer, which holds the segments, to
  /// the destinations.
  void deliverFrom(const char *Buffer);
  void clear();

private:
  struct DestinationTy {
    void *Host;
    uint32_t Offset;
    uint32_t Size;
  };

  SmallVector<DestinationTy, 8> Destinations;
  SegmentLayoutTy Layout;
};

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_TRANSFERBATCH_H
