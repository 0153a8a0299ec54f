//===- Allocations.h - The memory from olMemAlloc ---------------*- C++ -*-===//

#ifndef BACKHAUL_API_LIBOFFLOAD_ALLOCATIONS_H
#define BACKHAUL_API_LIBOFFLOAD_ALLOCATIONS_H

#include "api/liboffload/Queue.h"
#include "common/support/SpinLock.h"

#include <deque>
#include <map>

namespace backhaul::liboffload {

/// Describes one allocation, as olGetMemInfo reports it.
struct ExtentTy {
  GenericDeviceTy *Device;
  ol_alloc_type_t Type;
  void *Base;
  size_t Size;
};

/// The table of allocations from olMemAlloc. Thread-safe.
///
/// The driver's own free waits for the device, so programs get away with
/// freeing memory that queued work still uses. This class keeps such memory out
/// of its pool until that work is done.
class AllocationsTy {
public:
  explicit AllocationsTy(QueueSetTy &Queues) : Queues(Queues) {}

  /// \p Device must have been started.
  Expected<void *> allocate(GenericDeviceTy &Device, ol_alloc_type_t Type,
                            size_t Size);
  Error free(void *Base);

  /// Returns the live allocation that contains \p Address, if any.
  std::optional<ExtentTy> find(const void *Address);

private:
  struct LiveTy {
    ExtentTy Extent;
    AllocationTy Storage;
  };

  /// Memory that the user has freed, and the queued work that may still use it.
  struct FreedTy {
    ExtentTy Extent;
    AllocationTy Storage;
    TicketsTy Users;
  };

  /// How reclaim() learns whether freed memory is still in use: from what is
  /// already known, by polling the queues, or by waiting for them.
  enum class EffortTy : uint8_t { None, Probe, Wait };

  EffortTy setAside(FreedTy Memory);
  void reclaim(EffortTy Effort);

  QueueSetTy &Queues;

  /// Guards the fields below. Not held while memory is returned to its pool.
  SpinLockTy Lock;
  std::map<uintptr_t, LiveTy> Live;
  /// Oldest first.
  std::deque<FreedTy> Freed;
  size_t FreedBytes = 0;
};

} // namespace backhaul::liboffload

#endif // BACKHAUL_API_LIBOFFLOAD_ALLOCATIONS_H
