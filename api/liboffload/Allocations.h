//===- Allocations.h - The memory from olMemAlloc ---------------*- C++ -*-===//

#ifndef BACKHAUL_API_LIBOFFLOAD_ALLOCATIONS_H
#define BACKHAUL_API_LIBOFFLOAD_ALLOCATIONS_H

#include "api/liboffload/Queue.h"
#include "common/support/SpinLock.h"

#include <deque>
#include <map>

namespace backhaul::liboffload {

struct ExtentTy {
  GenericDeviceTy *Device;
  ol_alloc_type_t Type;
  void *Base;
  size_t Size;
};

/// Safe from any thread.
///
/// The driver's own free waits for the device, so programs free memory that
/// queued work still uses. Here such memory stays out of its pool until that
/// work is done.
class AllocationsTy {
public:
  explicit AllocationsTy(QueueSetTy &Queues) : Queues(Queues) {}

  /// \p Device has been started.
  Expected<void *> allocate(GenericDeviceTy &Device, ol_alloc_type_t Type,
                            size_t Size);
  Error free(void *Base);

  /// The allocation that holds \p Address.
  std::optional<ExtentTy> find(const void *Address);

private:
  struct LiveTy {
    ExtentTy Extent;
    AllocationTy Storage;
  };

  struct FreedTy {
    size_t Size;
    AllocationTy Storage;
    TicketsTy Users;
  };

  /// What may be done to learn whether freed memory is still in use.
  enum class EffortTy : uint8_t { None, Probe, Wait };

  EffortTy setAside(FreedTy Memory);
  void reclaim(EffortTy Effort);

  QueueSetTy &Queues;

  /// Guards all below. Memory goes back to its pool without it.
  SpinLockTy Lock;
  std::map<uintptr_t, LiveTy> Live;
  /// Oldest first.
  std::deque<FreedTy> Freed;
  size_t FreedBytes = 0;
};

} // namespace backhaul::liboffload

#endif // BACKHAUL_API_LIBOFFLOAD_ALLOCATIONS_H
