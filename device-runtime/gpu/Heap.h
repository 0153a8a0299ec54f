//===- Heap.h - Memory that any thread can reach ----------------*- C++ -*-===//
//
// None of these functions uses the thread's OpenMP state or waits for another
// thread, so any code may call them.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_DEVICE_RUNTIME_GPU_HEAP_H
#define BACKHAUL_DEVICE_RUNTIME_GPU_HEAP_H

#include "abi/DeviceHeap.h"
#include "device-runtime/gpu/Hardware.h"

namespace backhaul::device {

extern "C" {
extern HeapLinkTy __backhaul_heap;

/// Ends the kernel with a message if the heap has no room. \p Alignment is a
/// power of two. The block outlives the kernel, and any thread may release it.
[[gnu::returns_nonnull]] void *__backhaul_heap_allocate(size_t Size,
                                                        size_t Alignment);

/// \p Size must be the size that the block was allocated with.
void __backhaul_heap_release(void *Block, size_t Size);
}

/// Like __backhaul_heap_allocate(), but returns null if the heap has no room.
void *tryAllocateOnHeap(size_t Size, size_t Alignment);

/// Says why tryAllocateOnHeap() has returned null, and what to do about it.
const char *explainFullHeap();

} // namespace backhaul::device

#endif // BACKHAUL_DEVICE_RUNTIME_GPU_HEAP_H
