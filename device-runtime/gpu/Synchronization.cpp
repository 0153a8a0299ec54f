//===- Synchronization.cpp - Barriers, single and cancellation ------------===//

#include "device-runtime/gpu/Dispatch.h"

namespace backhaul::device {

BACKHAUL_ENTRY void __kmpc_barrier(void *, int32_t) {
  TaskTy &Task = currentTask();
  awaitEvents(Task);
  Task.Team.barrier();
  ++Task.NumBarriers;
}

BACKHAUL_ENTRY void __kmpc_flush(void *) { hardware::fenceInOrder(); }

BACKHAUL_ENTRY int32_t __kmpc_masked(void *, int32_t, uint32_t Filter) {
  return currentTask().Team.Rank == Filter;
}
BACKHAUL_ENTRY int32_t __kmpc_master(void *, int32_t) {
  return !currentTask().Team.Rank;
}
BACKHAUL_ENTRY int32_t __kmpc_single(void *, int32_t) {
  return !currentTask().Team.Rank;
}
BACKHAUL_ENTRY void __kmpc_end_masked(void *, int32_t) {}
BACKHAUL_ENTRY void __kmpc_end_master(void *, int32_t) {}
BACKHAUL_ENTRY void __kmpc_end_single(void *, int32_t) {}

/// \p List holds the addresses of the thread's variables. The plugin keeps both
/// off the stack, so that other threads can read them.
BACKHAUL_ENTRY void __kmpc_copyprivate(void *, int32_t, size_t, void *List,
                                       void (*Copy)(void *To, void *From),
                                       int32_t IsSource) {
  void *Source = currentTask().Team.broadcast(List, IsSource);
  if (!IsSource)
    Copy(List, Source);
  __kmpc_barrier(nullptr, 0);
}

enum CancelKindTy : int32_t {
  CancelRegion = 1,
  CancelLoop,
  CancelSections,
  CancelTaskgroup
};

BACKHAUL_ENTRY int32_t __kmpc_cancellationpoint(void *, int32_t,
                                                CancelKindTy Kind) {
  TaskTy &Task = currentTask();
  if (Kind == CancelTaskgroup)
    return Task.CancelledGroup != 0;
  if (!__backhaul_device_settings.IsCancellationEnabled || Task.Team.Size == 1)
    return false;
  if (Kind == CancelRegion)
    return hardware::load(teamCounters().IsRegionCancelled);
  // A loop that may be cancelled ends in a barrier, so the number of barriers
  // tells it from the loops after it.
  if (hardware::load(teamCounters().CancelledLoop) != Task.NumBarriers + 1)
    return false;
  abandonLoop(Task);
  return true;
}

BACKHAUL_ENTRY int32_t __kmpc_cancel(void *, int32_t, CancelKindTy Kind) {
  if (!__backhaul_device_settings.IsCancellationEnabled)
    return false;
  TaskTy &Task = currentTask();
  if (Kind == CancelTaskgroup) {
    if (!Task.CancelledGroup)
      Task.CancelledGroup = Task.GroupDepth;
    return true;
  }
  if (Task.Team.Size > 1 && Kind == CancelRegion)
    hardware::store(teamCounters().IsRegionCancelled, 1);
  else if (Task.Team.Size > 1)
    hardware::store(teamCounters().CancelledLoop, Task.NumBarriers + 1);
  abandonLoop(Task);
  return true;
}

BACKHAUL_ENTRY int32_t __kmpc_cancel_barrier(void *, int32_t) {
  __kmpc_barrier(nullptr, 0);
  return __kmpc_cancellationpoint(nullptr, 0, CancelRegion);
}

} // namespace backhaul::device
