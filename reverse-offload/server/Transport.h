//===- Transport.h - Access to the window -----------------------*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_SERVER_TRANSPORT_H
#define BACKHAUL_REVERSE_OFFLOAD_SERVER_TRANSPORT_H

#include "common/device/GenericDevice.h"
#include "common/support/Settings.h"
#include "reverse-offload/protocol/Channel.h"

namespace backhaul::reverse {

/// Everything that the server shares with the device.
struct SharedMemoryTy {
  static constexpr size_t BulkPieceSize = 4 * MiB;

  struct alignas(4 * KiB) BulkBufferTy {
    char Bytes[BulkPieceSize];
  };
  /// The host works on one buffer while the device works on the other.
  using BufferPairTy = std::array<BulkBufferTy, 2>;
  /// DMA into lines that are still in the CPU caches runs at half the rate.
  /// Cycling through four buffers, with ordinary stores in between, evicts
  /// them.
  using BufferRingTy = std::array<BulkBufferTy, 4>;

  WindowTy Window;
  /// For each bulk job, the buffers of its lane and those of its copy engine.
  BufferPairTy LaneBuffers[NumBulkJobs];
  BufferRingTy EngineBuffers[NumBulkJobs];
};

/// The server works on a host view of SharedMemoryTy, and calls pull() and
/// push() to keep parts of it consistent with the device's. Safe from any
/// thread, for distinct parts.
class TransportTy {
public:
  using DoorbellsTy = std::array<uint32_t, NumSlots>;

  static Expected<std::unique_ptr<TransportTy>> create(GenericDeviceTy &Device,
                                                       ReverseTransportTy Kind);
  virtual ~TransportTy();

  SharedMemoryTy &getView() const { return *View; }

  /// The device's address for something in the view.
  void *toDevice(const void *InView) const {
    return advance(DeviceBase, toAddress(InView) - toAddress(View));
  }

  /// Whether the view is pinned host memory that the device accesses directly.
  bool isMapped() const { return IsMapped; }

  /// Returns the doorbells, to be read atomically. They may be a copy in \p
  /// Scratch.
  virtual Expected<uint32_t *> readDoorbells(DoorbellsTy &Scratch) = 0;

  /// Brings the device's stores into the view.
  virtual Error pull(void *InView, size_t Size) = 0;

  /// Makes the range visible to the device, ahead of any later push.
  virtual Error push(const void *InView, size_t Size) = 0;

protected:
  SharedMemoryTy *View = nullptr;
  void *DeviceBase = nullptr;
  bool IsMapped = false;
};

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_TRANSPORT_H
