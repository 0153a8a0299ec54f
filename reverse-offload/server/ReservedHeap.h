//===- ReservedHeap.h - Memory for host functions ---------------*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_SERVER_RESERVEDHEAP_H
#define BACKHAUL_REVERSE_OFFLOAD_SERVER_RESERVEDHEAP_H

#include "common/device/MemoryPool.h"

namespace backhaul::reverse {

/// Device memory that was set aside so that a host function can allocate
/// without the driver. First fit; safe from any thread.
class ReservedHeapTy {
public:
  /// Gives the heap its memory. Call it once, before any other member function.
  void reserve(AllocationTy Block, size_t Size);

  /// Null if no gap is large enough.
  void *allocate(size_t Size);

  /// Returns false unless \p Pointer is a live result of allocate().
  bool free(void *Pointer);

private:
  AllocationTy Memory;
  std::mutex Lock;
  /// The free and the allocated ranges, as sizes by address. No two gaps touch.
  std::map<uintptr_t, size_t> Gaps;
  std::map<uintptr_t, size_t> Used;
};

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_RESERVEDHEAP_H
