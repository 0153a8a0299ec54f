//===- DeviceHeap.h - The heap of the device runtime ------------*- C++ -*-===//
//
// The heap holds the variables that threads share, and the memory that
// omp_alloc returns. The compiler says how much each module may need, the host
// provides the memory, and device code allocates from it.
//
// A device has one heap, which all of its images share. The heap is a table of
// segments. The host adds a segment before a launch that needs more room, and
// never removes one. Other kernels may be running meanwhile, and a copy to the
// device may arrive byte by byte, so the host takes three steps and waits for
// each:
//
// 1. It writes the segment's header and clears its bitmap.
// 2. It writes the segment's address into a slot of the table.
// 3. It sets the slot's SegmentIsReady bit, which changes only one byte.
//
// Device code reads a slot with one load, and ignores it unless the bit is set.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_ABI_DEVICEHEAP_H
#define BACKHAUL_ABI_DEVICEHEAP_H

#include <stdint.h>

namespace backhaul {

/// The version of every layout in this file.
constexpr uint32_t HeapVersion = 1;

/// Every block takes a multiple of this many bytes, and is aligned to it.
constexpr uint32_t HeapGranule = 32;

/// Each module that uses the heap has a weak constant of type HeapNeedTy, named
/// with this prefix and a suffix that is unique to the module.
constexpr const char *HeapNeedPrefix = "__backhaul_heap_need_";

/// How much of the heap a module's code may hold at once. Each block counts
/// with its size rounded up to HeapGranule.
struct HeapNeedTy {
  uint32_t Version;
  /// Whether the module also allocates amounts that the compiler does not know,
  /// through omp_alloc, arrays of variable length or recursion.
  uint32_t IsUnbounded;
  /// The bytes that any thread may hold.
  uint64_t ThreadBytes;
  /// The further bytes that a team's main thread may hold.
  uint64_t TeamBytes;
};
static_assert(sizeof(HeapNeedTy) == 24);

/// The start of a segment. A bitmap of 64-bit words follows it, with a bit for
/// each granule. The bit is set while the granule is in use.
struct HeapSegmentTy {
  /// The address of the first granule.
  uint64_t Begin;
  uint64_t NumGranules;
};
static_assert(sizeof(HeapSegmentTy) == 16);

/// With this limit, the sum of two granule numbers fits into 32 bits.
constexpr uint32_t MaxSegmentGranules = (1U << 31) - 64;

constexpr uint32_t NumHeapSlots = 16;
constexpr uint64_t SegmentIsReady = 1;

struct HeapTableTy {
  /// The slot to try first. This is only a hint.
  uint64_t FirstSlot;
  /// The address of a HeapSegmentTy, plus SegmentIsReady.
  uint64_t Slots[NumHeapSlots];
};

/// The weak device variable of type HeapLinkTy.
constexpr const char *HeapLinkName = "__backhaul_heap";

/// Connects an image to its device's heap. The host sets it on loading.
struct HeapLinkTy {
  uint32_t Version;
  /// Null under a host runtime that provides no heap.
  HeapTableTy *Table;
};
static_assert(sizeof(HeapLinkTy) == 16);

} // namespace backhaul

#endif // BACKHAUL_ABI_DEVICEHEAP_H
