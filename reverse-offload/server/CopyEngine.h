//===- CopyEngine.h - DMA that a request can do without ---------*- C++ -*-===//
//
// A GPU's copy engine works while kernels fill the GPU. But asking for it is a
// driver call, which may not return until the calling kernel has ended, and a
// copy cannot be taken back. So a thread of its own asks, a request waits for
// it only so long, and each copy writes only to a buffer that belongs to this
// class. Nobody uses the buffers again before that copy has ended.
//
// A late copy must not read freed memory either, which would ruin the context.
// The driver does not see to that: cudaFree on another thread may overtake a
// copy that it has held up. So the engine reads only the runtime's own memory,
// and keeps that from being given back meanwhile.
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
  /// \p HostBuffers are page-locked.
  Error start(GenericDeviceTy &Device,
              SharedMemoryTy::BufferRingTy &HostBuffers);

  /// False if there is no engine, and while a copy is late.
  bool isIdle() const {
    return Staging && State.load(std::memory_order_acquire) != StateTy::Busy;
  }

  /// Each side has at least two buffers, which \p Turn takes in turn.
  char *getHostBuffer(unsigned Turn) const {
    return (*HostBuffers)[Turn % HostBuffers->size()].Bytes;
  }
  uintptr_t getDeviceBuffer(unsigned Turn) const {
    return toAddress(Staging.get()) + Turn % 2 * SharedMemoryTy::BulkPieceSize;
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

  /// Returns whether the copy was made. If not, it is late or was refused.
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
  /// The order and the buffers that it names are the thread's while State is
  /// Busy. Both sides change State with release order, and read it with
  /// acquire order.
  OrderTy Order = {};
  std::atomic<StateTy> State = StateTy::Done;
};

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_COPYENGINE_H
