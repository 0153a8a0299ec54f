//===- Lock.h - Mutual exclusion --------------------------------*- C++ -*-===//

#ifndef BACKHAUL_DEVICE_RUNTIME_GPU_LOCK_H
#define BACKHAUL_DEVICE_RUNTIME_GPU_LOCK_H

#include "device-runtime/gpu/Hardware.h"

namespace backhaul::device {

/// A ticket lock in device or shared memory; all zeros is unlocked. A waiter
/// sleeps in proportion to its place in the queue. So even when a whole GPU
/// waits, few threads poll, and they do not slow down the holder.
struct LockTy {
  BACKHAUL_INLINE void acquire() {
    constexpr uint32_t NanosecondsPerWaiter = 64;
    constexpr uint32_t MaxWaiters = 8192;
    uint32_t Ticket = hardware::add(Counters, OneTicket) >> 32;
    while (uint32_t Ahead =
               Ticket - static_cast<uint32_t>(hardware::load(Counters)))
      hardware::sleep(min(Ahead, MaxWaiters) * NanosecondsPerWaiter);
    hardware::fence();
  }

  BACKHAUL_INLINE bool tryAcquire() {
    uint64_t Old = hardware::load(Counters);
    if (Old >> 32 != static_cast<uint32_t>(Old) ||
        hardware::compareAndSwap(Counters, Old, Old + OneTicket) != Old) {
      hardware::sleep(0);
      return false;
    }
    hardware::fence();
    return true;
  }

  BACKHAUL_INLINE void release() {
    // Only the holder changes the low half. When that wraps around, the carry
    // must not count as a ticket.
    bool Carries = static_cast<uint32_t>(hardware::load(Counters)) == ~0U;
    hardware::fence();
    hardware::add(Counters, Carries ? 1 - OneTicket : 1);
  }

  static constexpr uint64_t OneTicket = uint64_t{1} << 32;

  /// The next ticket in the high half, and the one being served in the low.
  uint64_t Counters;
};

} // namespace backhaul::device

#endif // BACKHAUL_DEVICE_RUNTIME_GPU_LOCK_H
