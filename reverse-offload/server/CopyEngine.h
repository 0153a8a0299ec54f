//===- CopyEngine.h - DMA that a request can do without ---------*- C++ -*-===//
//
// A GPU's copy engine works even while kernels fill the GPU. But using it takes
// a driver call, which may block until the calling kernel has ended, and a copy
// cannot be cancelled. So a dedicated thread calls the driver, and a request
// waits for it only for a limited time. A copy that misses this deadline is
// "late". Each copy writes only to a buffer of this class, and the buffers are
// not reused before the copy has ended.
//
// A late copy must not read freed memory either, which would make the context
// unusable. The driver does not prevent that: cudaFree on another thread may
// overtake a copy that it has blocked. So the engine reads only memory from the
// runtime's pool, and keeps the pool from freeing it meanwhile.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_SERVER_COPYENGINE_H
#define BACKHAUL_REVERSE_OFFLOAD_SERVER_COPYENGINE_H

#include "reverse-offload/server/Transport.h"

namespace backhaul::reverse {

/// Makes one copy at a time, for the request that holds its bulk job. Never
/// destroyed once started, since its thread never ends.
class CopyEngineTy {
public:
  /// \p HostBuffers must be pinned host memory.
  Error start(GenericDeviceTy &Device,
              SharedMemoryTy::BufferRingTy &HostBuffers);

  /// False if there is no engine, and while a copy is late.
  bool isIdle() const {
    return Staging && State.load(std::memory_order_acquire) != StateTy::Busy;
  }

  /// The host and the device each have at least two buffers, which successive
  /// pieces of a transfer use in rotation.
  char *getHostBuffer(unsigned Index) const {
    return (*HostBuffers)[Index % HostBuffers->size()].Bytes;
  }
  uintptr_t getDeviceBuffer(unsigned Index) const {
    return toAddress(Staging.get()) + Index % 2 * SharedMemoryTy::BulkPieceSize;
  }

  /// Whether the range lies in one block of the device's pool.
  bool canDownload(uintptr_t Begin, size_t Size) const;

  /// Copies the program's memory at \p Device to a host buffer.
  void beginDownload(char *Buffer, uintptr_t Device, size_t Size) {
    begin({Buffer, toPointer(Device), Size, /*IsDownload=*/true});
  }
  /// Copies a host buffer to a device buffer.
  void beginUpload(uintptr_t Device, const char *Buffer, size_t Size) {
    begin({toPointer(Device), Buffer, Size, /*IsDownload=*/false});
  }

  /// Waits a limited time for the copy. Returns false if it is late or was
  /// refused.
  bool await();
  bool hasRefused() const {
    return State.load(std::memory_order_acquire) == StateTy::Refused;
  }

private:
  enum class StateTy : uint32_t { Done, Refused, Busy };

  struct OrderTy {
    void *To;
    const void *From;
    size_t Size;
    bool IsDownload;
  };

  void begin(OrderTy Next);
  [[noreturn]] void serveOrders();
  bool carryOut() const;

  GenericDeviceTy *Owner = nullptr;
  SharedMemoryTy::BufferRingTy *HostBuffers = nullptr;
  AllocationTy Staging;
  /// While State is Busy, the engine's thread owns Order and the buffers that
  /// it names. Both sides write State with release order, and read it with
  /// acquire order.
  OrderTy Order = {};
  std::atomic<StateTy> State = StateTy::Done;
};

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_COPYENGINE_H
