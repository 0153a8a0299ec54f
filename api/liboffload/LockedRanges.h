//===- LockedRanges.h - The memory given to olMemRegister -------*- C++ -*-===//

#ifndef BACKHAUL_API_LIBOFFLOAD_LOCKEDRANGES_H
#define BACKHAUL_API_LIBOFFLOAD_LOCKEDRANGES_H

#include "api/liboffload/Device.h"

#include <condition_variable>
#include <map>

namespace backhaul::liboffload {

/// The reference-counted host ranges that olMemRegister has pinned. Memory that
/// one GPU has pinned serves all GPUs, so they share one table. Thread-safe.
class LockedRangesTy {
public:
  ~LockedRangesTy();

  /// Registers a range and returns the address that kernels use. \p Device must
  /// have been started.
  Expected<void *> add(GenericDeviceTy &Device, void *Begin, size_t Size);

  /// Undoes one add() of the range that holds \p Address.
  Error remove(void *Address);

private:
  struct RangeTy {
    size_t Size;
    void *DeviceAddress;
    /// The device that pinned the range, or null if none has had to.
    GenericDeviceTy *Locker = nullptr;
    /// The reference count. Zero while the range is being unpinned.
    size_t NumUsers = 0;
  };

  /// Held while the driver pins a range, but not while it unpins one, since
  /// unpinning waits for kernels. Only add() and remove() take it.
  std::mutex Lock;
  std::condition_variable RangeRemoved;
  std::map<uintptr_t, RangeTy> Ranges;
};

} // namespace backhaul::liboffload

#endif // BACKHAUL_API_LIBOFFLOAD_LOCKEDRANGES_H
