//===- LockedRanges.h - The memory given to olMemRegister -------*- C++ -*-===//

#ifndef BACKHAUL_API_LIBOFFLOAD_LOCKEDRANGES_H
#define BACKHAUL_API_LIBOFFLOAD_LOCKEDRANGES_H

#include "api/liboffload/Device.h"

#include <condition_variable>
#include <map>

namespace backhaul::liboffload {

/// Memory that one GPU has page-locked serves them all, so there is one table.
/// Safe from any thread.
class LockedRangesTy {
public:
  ~LockedRangesTy();

  /// Returns the address for kernels. \p Device has been started.
  Expected<void *> add(GenericDeviceTy &Device, void *Begin, size_t Size);

  /// Undoes one add() of the range that holds \p Address.
  Error remove(void *Address);

private:
  struct RangeTy {
    size_t Size;
    void *DeviceAddress;
    /// Null if no device has had to page-lock the memory.
    GenericDeviceTy *Locker = nullptr;
    /// Zero while the range is being unlocked.
    size_t NumUsers = 0;
  };

  /// Held while the driver locks a range, but not while it unlocks one, which
  /// waits for kernels. No other call of the interface takes it.
  std::mutex Lock;
  std::condition_variable RangeRemoved;
  std::map<uintptr_t, RangeTy> Ranges;
};

} // namespace backhaul::liboffload

#endif // BACKHAUL_API_LIBOFFLOAD_LOCKEDRANGES_H
