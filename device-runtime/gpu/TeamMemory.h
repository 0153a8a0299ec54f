//===- TeamMemory.h - Heap memory for a whole team --------------*- C++ -*-===//

#ifndef BACKHAUL_DEVICE_RUNTIME_GPU_TEAMMEMORY_H
#define BACKHAUL_DEVICE_RUNTIME_GPU_TEAMMEMORY_H

#include "device-runtime/gpu/Heap.h"
#include "device-runtime/gpu/Team.h"

namespace backhaul::device {

/// All threads of the team call these, and all get the same memory.
BACKHAUL_INLINE void *allocateFor(const TeamTy &Team, size_t Size,
                                  size_t Alignment) {
  return Team.broadcast(Team.Rank ? nullptr
                                  : __backhaul_heap_allocate(Size, Alignment),
                        !Team.Rank);
}

BACKHAUL_INLINE void releaseFor(const TeamTy &Team, void *Memory, size_t Size) {
  Team.barrier();
  if (!Team.Rank)
    __backhaul_heap_release(Memory, Size);
}

} // namespace backhaul::device

#endif // BACKHAUL_DEVICE_RUNTIME_GPU_TEAMMEMORY_H
