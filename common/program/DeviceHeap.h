//===- DeviceHeap.h - The memory of the device runtime's heap ---*- C++ -*-===//
//
// The host's half of the heap that abi/DeviceHeap.h describes. The heap has no
// memory until a launch needs some. Each new segment suffices by itself for the
// launches in flight, so that a large block need not span segments. Sizes are
// powers of two, so the older segments together are smaller than the newest.
//
// Examples, on a device with 80 GiB that runs 270,000 threads at once:
//
//   Launch                                             Segment
//   one team, which shares 100 bytes                   2 MiB
//   a full device, each thread sharing 64 bytes        64 MiB
//   one team that calls omp_alloc                      512 MiB
//   a full device that calls omp_alloc                 2 GiB
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_COMMON_PROGRAM_DEVICEHEAP_H
#define BACKHAUL_COMMON_PROGRAM_DEVICEHEAP_H

#include "abi/DeviceHeap.h"
#include "common/device/GenericDevice.h"

namespace backhaul {

/// Adds up the needs of an image's modules. Returns nothing if the image does
/// not use the heap.
Expected<std::optional<HeapNeedTy>> readHeapNeed(const ImageSymbolsTy &Symbols);

/// The heap of one device. Thread-safe. It must outlive the images that use it.
class DeviceHeapTy {
  struct EndReservationTy {
    uint64_t Bytes;
    void operator()(DeviceHeapTy *Heap) const { Heap->Reserved -= Bytes; }
  };

public:
  /// Must be held until the kernel has ended, so that launches which overlap
  /// with it get room of their own.
  using ReservationTy = std::unique_ptr<DeviceHeapTy, EndReservationTy>;

  /// No segment is smaller than \p MinSize, unless memory is short.
  DeviceHeapTy(GenericDeviceTy &Device, size_t MinSize)
      : Device(Device), MinSize(MinSize) {}

  /// Returns the value for an image's variable HeapLinkName.
  Expected<HeapLinkTy> getLink();

  /// Makes room for the threads of a launch that can run at the same time. A
  /// lack of device memory is no error here, since the kernel may well allocate
  /// less than \p Need allows for.
  Expected<ReservationTy> reserve(const HeapNeedTy &Need,
                                  const LaunchGeometryTy &Geometry);

private:
  enum class StateTy : uint8_t { Empty, Filling, Ready };
  struct SlotTy {
    /// Only the thread that changes this to Filling may write Memory. It then
    /// stores another state with release order.
    std::atomic<StateTy> State = StateTy::Empty;
    AllocationTy Memory;
  };

  uint64_t estimate(const HeapNeedTy &Need, uint64_t NumTeams,
                    uint64_t TeamSize) const;
  uint64_t chooseSegmentSize(uint64_t Bytes) const;
  Error grow(uint64_t Size);
  /// Runs \p Prepare on \p Size bytes of new memory, unless \p Slot has memory
  /// already. Returns false if the device has no room.
  Expected<bool> fill(SlotTy &Slot, size_t Size,
                      function_ref<Error(void *Memory)> Prepare);
  Error publishSegment(size_t Index, void *Memory, uint64_t Size);

  GenericDeviceTy &Device;
  const uint64_t MinSize;
  SlotTy Table;
  std::array<SlotTy, NumHeapSlots> Segments;
  /// The sum of the estimates for the launches in flight.
  std::atomic<uint64_t> Reserved = 0;
  /// The largest estimate for a full device so far. Launches that overlap share
  /// the device, so they need no more than this together.
  std::atomic<uint64_t> FullDeviceBytes = 0;
  /// The largest size for which grow() has finished, even if it got less.
  std::atomic<uint64_t> GrownSize = 0;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_PROGRAM_DEVICEHEAP_H
