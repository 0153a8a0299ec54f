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
  /// The host works on one while the device has the other.
  using BufferPairTy = std::array<BulkBufferTy, 2>;
  /// DMA into lines that the cores still cache from their last use runs at half
  /// the rate. Four buffers, with ordinary stores behind them, push those out.
  using BufferRingTy = std::array<BulkBufferTy, 4>;

  WindowTy Window;
  /// For each bulk job: those that its lane reaches, and its copy engine's.
  BufferPairTy LaneBuffers[NumBulkJobs];
  BufferRingTy EngineBuffers[NumBulkJobs];
};

/// The server works on a host view of the shared memory, and says which parts
/// have to agree with the device's. Safe from any thread, for distinct parts.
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

  /// Whether the view is page-locked, and the device works on it directly.
  bool isMapped() const { return IsMapped; }

  /// Returns the doorbells, which may be in \p Scratch, for atomic reads.
  virtual Expected<uint32_t *> readDoorbells(DoorbellsTy &Scratch) = 0;

  /// Brings the device's stores into the view.
  virtual Error pull(void *InView, size_t Size) = 0;

  /// Has the device see the view, before any later push.
  virtual Error push(const void *InView, size_t Size) = 0;

protected:
  SharedMemoryTy *View = nullptr;
  void *DeviceBase = nullptr;
  bool IsMapped = false;
};

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_TRANSPORT_H
