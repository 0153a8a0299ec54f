//===- SpinLock.h - A lock for a few instructions ---------------*- C++ -*-===//

#ifndef BACKHAUL_COMMON_SUPPORT_SPINLOCK_H
#define BACKHAUL_COMMON_SUPPORT_SPINLOCK_H

#include "common/support/Backoff.h"

#include <atomic>

namespace backhaul {

/// A lock for very short critical sections. It costs half as much as a mutex,
/// since unlocking never has to wake a thread. Its holder must not block.
class SpinLockTy {
public:
  void lock() {
    while (IsHeld.exchange(true, std::memory_order_acquire))
      waitUntil([this] { return !IsHeld.load(std::memory_order_relaxed); });
  }

  void unlock() { IsHeld.store(false, std::memory_order_release); }

private:
  std::atomic<bool> IsHeld = false;
};

} // namespace backhaul

#endif // BACKHAUL_COMMON_SUPPORT_SPINLOCK_H
