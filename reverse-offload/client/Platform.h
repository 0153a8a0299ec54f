//===- Platform.h - Warps and atomics ---------------------------*- C++ -*-===//
//
// What the client needs of its device: inline PTX for sm_70 and later, which
// clang and nvcc both take, or a CPU thread as a warp of one lane.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_CLIENT_PLATFORM_H
#define BACKHAUL_REVERSE_OFFLOAD_CLIENT_PLATFORM_H

#include "RegisterLimit.h"

#include <stdint.h>

#ifdef __CUDACC__
#define BACKHAUL_DEVICE __device__ __forceinline__
#define BACKHAUL_OUT_OF_LINE [[maybe_unused]] static __device__ __noinline__
#else
#define BACKHAUL_DEVICE [[gnu::always_inline]] inline
#define BACKHAUL_OUT_OF_LINE [[gnu::noinline]] inline
#endif

// The client must use few registers. How it does so depends on the build.
//
// In relocatable code, which OpenMP's always is, each out-of-line function
// begins with limitRegisters(). The phases of a call are inlined, for speed.
//
// When nvcc compiles a whole program, such limits are not available, and a
// function's registers add to those that its callers hold. So each phase is a
// small function, the state stays on the stack, and one function calls them
// all.
#if defined(__CUDACC__) && !defined(__CUDACC_RDC__)
#define BACKHAUL_WHOLE_PROGRAM
#define BACKHAUL_PHASE BACKHAUL_OUT_OF_LINE
#define BACKHAUL_RARE_PHASES BACKHAUL_DEVICE
#else
#define BACKHAUL_PHASE BACKHAUL_DEVICE
#define BACKHAUL_RARE_PHASES BACKHAUL_OUT_OF_LINE
#endif

#if !defined(__CUDACC__) && !defined(__NVPTX__)
#include <sched.h>
#include <unistd.h>
#endif

namespace backhaul::reverse::platform {

/// The unit in which a GPU's cache is filled.
constexpr uint32_t CacheSectorSize = 32;

#if defined(__CUDACC__) || defined(__NVPTX__)

constexpr bool HasHelperKernels = true;

BACKHAUL_DEVICE void limitRegisters() {
#ifndef BACKHAUL_WHOLE_PROGRAM
  asm volatile(BACKHAUL_REGISTER_LIMIT);
#endif
}

/// The group of lanes that were converged when the object was constructed.
class WarpTy {
public:
  /// The lane's own bit is already in the active mask. Adding it again makes
  /// ptxas treat the mask as a per-lane value; Channel.h says why it must.
  BACKHAUL_DEVICE WarpTy() {
    asm volatile("{ .reg .b32 own; mov.u32 own, %%lanemask_eq;"
                 "  activemask.b32 %0; or.b32 %0, %0, own; }"
                 : "=r"(Mask));
  }

  BACKHAUL_DEVICE uint32_t size() const { return countBits(Mask); }

  BACKHAUL_DEVICE uint32_t rank() const {
    uint32_t Below = 0;
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(Below));
    return countBits(Mask & Below);
  }

  /// Also orders the lanes' memory accesses.
  BACKHAUL_DEVICE void sync() const {
    if (!isAlone())
      asm volatile("bar.warp.sync %0;" ::"r"(Mask) : "memory");
  }

  /// Returns the value of the lane with rank 0.
  BACKHAUL_DEVICE uint32_t broadcast(uint32_t Value) const {
    if (!isAlone())
      asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;"
                   : "+r"(Value)
                   : "r"(countBits(~Mask & (Mask - 1))), "r"(Mask));
    return Value;
  }

  BACKHAUL_DEVICE bool all(bool Condition) const {
    uint32_t Value = Condition;
    if (!isAlone())
      asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0;"
                   "  vote.sync.all.pred p, p, %1; selp.u32 %0, 1, 0, p; }"
                   : "+r"(Value)
                   : "r"(Mask));
    return Value;
  }

private:
  BACKHAUL_DEVICE bool isAlone() const { return (Mask & (Mask - 1)) == 0; }

  BACKHAUL_DEVICE static uint32_t countBits(uint32_t Value) {
    asm("popc.b32 %0, %0;" : "+r"(Value));
    return Value;
  }

  uint32_t Mask = 0;
};

/// Returns a number that tends to differ between concurrent warps.
BACKHAUL_DEVICE uint32_t getWarpHint() {
  uint32_t Multiprocessor = 0;
  uint32_t Warp = 0;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(Multiprocessor));
  asm volatile("mov.u32 %0, %%warpid;" : "=r"(Warp));
  return Multiprocessor + Warp * 131;
}

BACKHAUL_DEVICE bool isOnChip(uint64_t Address) {
  uint32_t IsGlobal = 0;
  asm("{ .reg .pred p; isspacep.global p, %1; selp.u32 %0, 1, 0, p; }"
      : "=r"(IsGlobal)
      : "l"(Address));
  return !IsGlobal;
}

/// If \p IsWanted, reads a byte by way of the multiprocessor's cache, which
/// then holds the CacheSectorSize bytes around it. The prefetch instruction
/// does not do that.
BACKHAUL_DEVICE uint32_t loadIntoCache(uint64_t Address, bool IsWanted) {
  uint32_t Byte = 0;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.ca.u8 %0, [%1]; }"
               : "+r"(Byte)
               : "l"(Address), "r"(uint32_t{IsWanted}));
  return Byte;
}

/// Stores four results of loadIntoCache(), so that ptxas does not drop the
/// loads. Unlike arithmetic on the results, a store stays behind all the loads.
BACKHAUL_DEVICE void discard(void *Cell, const uint32_t *Bytes) {
  asm volatile("st.volatile.v4.u32 [%0], {%1, %2, %3, %4};"
               :
               : "l"(Cell), "r"(Bytes[0]), "r"(Bytes[1]), "r"(Bytes[2]),
                 "r"(Bytes[3])
               : "memory");
}

BACKHAUL_DEVICE void sleep(uint32_t Nanoseconds) {
  asm volatile("nanosleep.u32 %0;" ::"r"(Nanoseconds));
}

BACKHAUL_DEVICE void idle(uint32_t Cycles) {
  auto ReadClock = [] {
    uint32_t Clock = 0;
    asm volatile("mov.u32 %0, %%clock;" : "=r"(Clock) : : "memory");
    return Clock;
  };
  for (uint32_t Start = ReadClock(); ReadClock() - Start < Cycles;) {
  }
}

/// Paces a loop that has polled \p Polls times.
BACKHAUL_DEVICE void relax(uint32_t Polls) {
  if (Polls > 16)
    sleep(Polls < 256 ? 8 * Polls : 2048);
}

BACKHAUL_DEVICE uint64_t loadFromHost(const void *Word) {
  uint64_t Value = 0;
  asm volatile("ld.acquire.sys.u64 %0, [%1];"
               : "=l"(Value)
               : "l"(Word)
               : "memory");
  return Value;
}

/// A relaxed load. Unlike loadFromHost(), it does not invalidate the cache that
/// the multiprocessor's other warps use.
BACKHAUL_DEVICE uint64_t peekAtHost(const void *Word) {
  uint64_t Value = 0;
  asm volatile("ld.relaxed.sys.u64 %0, [%1];" : "=l"(Value) : "l"(Word));
  return Value;
}

BACKHAUL_DEVICE void storeForHost(uint32_t *Word, uint32_t Value) {
  asm volatile("st.release.sys.u32 [%0], %1;" ::"l"(Word), "r"(Value)
               : "memory");
}

BACKHAUL_DEVICE void storeForHost(void *Word, uint64_t Value) {
  asm volatile("st.release.sys.u64 [%0], %1;" ::"l"(Word), "l"(Value)
               : "memory");
}

BACKHAUL_DEVICE void fenceForHost() {
  asm volatile("membar.sys;" ::: "memory");
}

// The remaining operations have device scope.

BACKHAUL_DEVICE uint32_t loadAcquire(const void *Word) {
  uint32_t Value = 0;
  asm volatile("ld.acquire.gpu.u32 %0, [%1];"
               : "=r"(Value)
               : "l"(Word)
               : "memory");
  return Value;
}

BACKHAUL_DEVICE uint32_t loadRelaxed(const void *Word) {
  uint32_t Value = 0;
  asm volatile("ld.relaxed.gpu.u32 %0, [%1];" : "=r"(Value) : "l"(Word));
  return Value;
}

BACKHAUL_DEVICE void storeRelease(void *Word, uint32_t Value) {
  asm volatile("st.release.gpu.u32 [%0], %1;" ::"l"(Word), "r"(Value)
               : "memory");
}

BACKHAUL_DEVICE void storeRelaxed(void *Word, uint32_t Value) {
  asm volatile("st.relaxed.gpu.u32 [%0], %1;" ::"l"(Word), "r"(Value)
               : "memory");
}

BACKHAUL_DEVICE uint32_t fetchOrAcquire(uint32_t *Word, uint32_t Bits) {
  asm volatile("atom.acquire.gpu.or.b32 %0, [%1], %0;"
               : "+r"(Bits)
               : "l"(Word)
               : "memory");
  return Bits;
}

/// Has acquire and release order.
BACKHAUL_DEVICE int32_t fetchSubtract(int32_t *Word, int32_t Amount) {
  int32_t Old = 0;
  asm volatile("atom.acq_rel.gpu.add.s32 %0, [%1], %2;"
               : "=r"(Old)
               : "l"(Word), "r"(-Amount)
               : "memory");
  return Old;
}

#else

constexpr bool HasHelperKernels = false;

inline void limitRegisters() {}

// NOLINTBEGIN(readability-convert-member-functions-to-static)
class WarpTy {
public:
  uint32_t size() const { return 1; }
  uint32_t rank() const { return 0; }
  void sync() const {}
  uint32_t broadcast(uint32_t Value) const { return Value; }
  bool all(bool Condition) const { return Condition; }
};
// NOLINTEND(readability-convert-member-functions-to-static)

inline uint32_t getWarpHint() { return sched_getcpu(); }
inline bool isOnChip(uint64_t) { return false; }
inline uint32_t loadIntoCache(uint64_t, bool) { return 0; }
inline void discard(void *, const uint32_t *) {}
inline void sleep(uint32_t Nanoseconds) { usleep(Nanoseconds / 1000); }

inline void idle(uint32_t) {}

inline void relax(uint32_t Polls) {
  if (Polls < 32)
    __builtin_ia32_pause();
  else if (Polls < 1024)
    sched_yield();
  else
    sleep(100000);
}

inline uint64_t loadFromHost(const void *Word) {
  return __atomic_load_n(static_cast<const uint64_t *>(Word), __ATOMIC_ACQUIRE);
}
inline uint64_t peekAtHost(const void *Word) { return loadFromHost(Word); }
inline void storeForHost(uint32_t *Word, uint32_t Value) {
  __atomic_store_n(Word, Value, __ATOMIC_RELEASE);
}
inline void storeForHost(void *Word, uint64_t Value) {
  __atomic_store_n(static_cast<uint64_t *>(Word), Value, __ATOMIC_RELEASE);
}
// A CPU warp has one lane, so the release that follows covers all its stores.
inline void fenceForHost() {}
inline uint32_t loadAcquire(const void *Word) {
  return __atomic_load_n(static_cast<const uint32_t *>(Word), __ATOMIC_ACQUIRE);
}
inline uint32_t loadRelaxed(const void *Word) { return loadAcquire(Word); }
inline void storeRelease(void *Word, uint32_t Value) {
  __atomic_store_n(static_cast<uint32_t *>(Word), Value, __ATOMIC_RELEASE);
}
// Release order costs nothing on x86-64.
inline void storeRelaxed(void *Word, uint32_t Value) {
  storeRelease(Word, Value);
}
inline uint32_t fetchOrAcquire(uint32_t *Word, uint32_t Bits) {
  return __atomic_fetch_or(Word, Bits, __ATOMIC_ACQUIRE);
}
inline int32_t fetchSubtract(int32_t *Word, int32_t Amount) {
  return __atomic_fetch_sub(Word, Amount, __ATOMIC_ACQ_REL);
}

#endif

} // namespace backhaul::reverse::platform

#endif // BACKHAUL_REVERSE_OFFLOAD_CLIENT_PLATFORM_H
