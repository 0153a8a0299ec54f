//===- TransferBatch.cpp - Small copies, collected ------------------------===//

#include "plugin-nvptx/TransferBatch.h"

#include <cstring>

namespace backhaul::nvptx {

uint32_t SegmentLayoutTy::append(uint64_t Device, uint32_t Size) {
  uint32_t End =
      Segments.empty() ? 0 : Segments.back().Offset + Segments.back().Size;
  uint32_t Offset = End + (Device - End) % SegmentAlignment;
  Segments.push_back({Device, Offset, Size});
  return Offset;
}

void UploadBatchTy::add(void *Device, const void *Host, size_t Size) {
  charge(Size);
  Items.push_back({toAddress(Device), static_cast<uint32_t>(Snapshots.size()),
                   static_cast<uint32_t>(Size)});
  const auto *Bytes = static_cast<const char *>(Host);
  Snapshots.insert(Snapshots.end(), Bytes, Bytes + Size);
}

ArrayRef<SegmentTy> UploadBatchTy::drainInto(char *Buffer) {
  SmallVector<SegmentTy, 8> ByAddress = Items;
  llvm::sort(ByAddress, [](const SegmentTy &A, const SegmentTy &B) {
    return A.Device < B.Device;
  });
  Layout.clear();
  uint64_t Covered = 0;
  for (const SegmentTy &Item : ByAddress) {
    if (Item.Device < Covered)
      Layout.extendTo(Item.Device + Item.Size);
    else
      Layout.append(Item.Device, Item.Size);
    Covered = std::max(Item.Device + Item.Size, Covered);
  }

  ArrayRef<SegmentTy> Segments = Layout.getSegments();
  for (const SegmentTy &Item : Items) {
    const SegmentTy &Home =
        *llvm::partition_point(Segments, [&](const SegmentTy &Segment) {
          return Segment.Device + Segment.Size <= Item.Device;
        });
    std::memcpy(Buffer + Home.Offset + (Item.Device - Home.Device),
                Snapshots.data() + Item.Offset, Item.Size);
  }
  Items.clear();
  Snapshots.clear();
  resetBudget();
  return Segments;
}

void DownloadBatchTy::add(void *Host, const void *Device, size_t Size) {
  charge(Size);
  Destinations.push_back({Host, Layout.append(toAddress(Device), Size),
                          static_cast<uint32_t>(Size)});
}

void DownloadBatchTy::deliverFrom(const char *Buffer) {
  for (const DestinationTy &Destination : Destinations)
    std::memcpy(Destination.Host, Buffer + Destination.Offset,
                Destination.Size);
  clear();
}

void DownloadBatchTy::clear() {
  Destinations.clear();
  Layout.clear();
  resetBudget();
}

} // namespace backhaul::nvptx
