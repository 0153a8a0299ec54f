//===- Locks.cpp - Critical regions and the lock routines -----------------===//
//
// Locks and critical regions exclude all threads of the device, and not only
// those of one team. No other thread can reach a lock that is on a thread's
// stack.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/gpu/Lock.h"

namespace backhaul::device {

/// Clang gives each name 32 bytes. The plugin aligns them for this.
BACKHAUL_ENTRY void __kmpc_critical(void *, int32_t, LockTy &Lock) {
  Lock.acquire();
}
BACKHAUL_ENTRY void __kmpc_critical_with_hint(void *, int32_t, LockTy &Lock,
                                              uint32_t) {
  Lock.acquire();
}
BACKHAUL_ENTRY void __kmpc_end_critical(void *, int32_t, LockTy &Lock) {
  Lock.release();
}

BACKHAUL_ENTRY void omp_init_lock(LockTy &Lock) { Lock.Counters = 0; }
BACKHAUL_ENTRY void omp_init_lock_with_hint(LockTy &Lock, int32_t) {
  omp_init_lock(Lock);
}
BACKHAUL_ENTRY void omp_destroy_lock(LockTy &) {}

BACKHAUL_ENTRY int32_t omp_test_lock(LockTy &Lock) {
  if (!hardware::isOnStack(&Lock))
    return Lock.tryAcquire();
  bool WasFree = !Lock.Counters;
  Lock.Counters = 1;
  return WasFree;
}

BACKHAUL_ENTRY void omp_set_lock(LockTy &Lock) {
  if (hardware::isOnStack(&Lock))
    Lock.Counters = 1;
  else
    Lock.acquire();
}

BACKHAUL_ENTRY void omp_unset_lock(LockTy &Lock) {
  if (hardware::isOnStack(&Lock))
    Lock.Counters = 0;
  else
    Lock.release();
}

/// An omp_nest_lock_t has eight bytes too, which leaves no room for a queue. It
/// is zero when free, and otherwise holds the owner above the depth.
using NestLockTy = uint64_t;
static constexpr unsigned DepthBits = 22;
static constexpr uint64_t DepthMask = (uint64_t{1} << DepthBits) - 1;

BACKHAUL_ENTRY void omp_init_nest_lock(NestLockTy &Lock) { Lock = 0; }
BACKHAUL_ENTRY void omp_init_nest_lock_with_hint(NestLockTy &Lock, int32_t) {
  Lock = 0;
}
BACKHAUL_ENTRY void omp_destroy_nest_lock(NestLockTy &) {}

BACKHAUL_ENTRY int32_t omp_test_nest_lock(NestLockTy &Lock) {
  if (hardware::isOnStack(&Lock))
    return ++Lock;
  uint64_t Self = uint64_t{hardware::blockId()} * hardware::MaxBlockSize +
                  hardware::threadId();
  uint64_t Old = hardware::load(Lock);
  if (Old && Old >> DepthBits == Self) {
    hardware::store(Lock, Old + 1);
    return (Old + 1) & DepthMask;
  }
  if (Old || hardware::compareAndSwap(Lock, 0, Self << DepthBits | 1)) {
    hardware::sleep(0);
    return 0;
  }
  hardware::fence();
  return 1;
}

BACKHAUL_ENTRY void omp_set_nest_lock(NestLockTy &Lock) {
  constexpr uint32_t MaxPause = 1 << 18;
  for (uint32_t Pause = 64; !omp_test_nest_lock(Lock);
       Pause = min(2 * Pause, MaxPause))
    hardware::sleep(Pause);
}

BACKHAUL_ENTRY void omp_unset_nest_lock(NestLockTy &Lock) {
  if (hardware::isOnStack(&Lock)) {
    --Lock;
    return;
  }
  uint64_t Old = hardware::load(Lock);
  hardware::fence();
  hardware::store(Lock, (Old & DepthMask) == 1 ? 0 : Old - 1);
}

} // namespace backhaul::device
