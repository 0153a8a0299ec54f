//===- Locks.cpp - Critical regions and the lock routines -----------------===//
//
// Locks and critical regions exclude all threads of the device, and not only
// those of one team. No other thread can reach a lock that is on a thread's
// stack.
//
//===----------------------------------------------------------------------===//

#include "device-runtime/gpu/Lock.h"
#include "device-runtime/gpu/State.h"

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
/// is zero when free. Otherwise it holds, from the top, the thread that runs
/// the owning task, that task, and how often the task has set the lock.
using NestLockTy = uint64_t;
static constexpr unsigned DepthBits = 14;
static constexpr unsigned TaskBits = 9;
static constexpr uint64_t DepthMask = (uint64_t{1} << DepthBits) - 1;

/// Returns the current task as the owner of a nest lock. The unfinished tasks
/// of a thread lie one inside the other, so their number tells them apart.
[[gnu::noinline]] static uint64_t getOwner() {
  uint32_t NumTasks = 0;
  for (const TaskTy *Task = &currentTask(); Task; Task = Task->Parent)
    NumTasks += 1 + Task->NumOpenTasks;
  uint64_t Thread = uint64_t{hardware::blockId()} * hardware::MaxBlockSize +
                    hardware::threadId();
  return Thread << TaskBits | NumTasks % (1U << TaskBits);
}

static BACKHAUL_INLINE uint64_t readNestLock(NestLockTy &Lock) {
  return hardware::isOnStack(&Lock) ? Lock : hardware::load(Lock);
}

static BACKHAUL_INLINE void writeNestLock(NestLockTy &Lock, uint64_t Value) {
  if (hardware::isOnStack(&Lock))
    Lock = Value;
  else
    hardware::store(Lock, Value);
}

BACKHAUL_ENTRY void omp_init_nest_lock(NestLockTy &Lock) { Lock = 0; }
BACKHAUL_ENTRY void omp_init_nest_lock_with_hint(NestLockTy &Lock, int32_t) {
  Lock = 0;
}
BACKHAUL_ENTRY void omp_destroy_nest_lock(NestLockTy &) {}

BACKHAUL_ENTRY int32_t omp_test_nest_lock(NestLockTy &Lock) {
  uint64_t Self = getOwner();
  uint64_t Old = readNestLock(Lock);
  if (Old ? Old >> DepthBits == Self : hardware::isOnStack(&Lock)) {
    uint64_t Depth = (Old & DepthMask) + 1;
    if (Depth > DepthMask)
      fail("a task has set a nestable lock more than 16383 times without "
           "unsetting it");
    writeNestLock(Lock, Self << DepthBits | Depth);
    return Depth;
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
       Pause = min(2 * Pause, MaxPause)) {
    uint64_t Owner = readNestLock(Lock) >> DepthBits;
    if (Owner && Owner >> TaskBits == getOwner() >> TaskBits)
      fail("a task waits for a nestable lock that an enclosing task holds. "
           "Tasks run when they are created, so unset the lock first");
    hardware::sleep(Pause);
  }
}

BACKHAUL_ENTRY void omp_unset_nest_lock(NestLockTy &Lock) {
  uint64_t Old = readNestLock(Lock);
  if (!hardware::isOnStack(&Lock))
    hardware::fence();
  writeNestLock(Lock, (Old & DepthMask) == 1 ? 0 : Old - 1);
}

} // namespace backhaul::device
