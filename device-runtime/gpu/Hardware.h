//===- Hardware.h - Threads, barriers and memory ----------------*- C++ -*-===//
//
// All that the device runtime needs of its GPU, which is sm_70 or later. For a
// CPU the functions are only declared. The tests define them, to run the
// runtime on a simulated GPU.
//
// Lanes of one warp may reach a barrier or a shuffle at different times and
// from different places, so none of the instructions here is of the `aligned`
// kind. Nor is there a `barrier.red`, which faults in such a warp if ptxas does
// not optimise.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_DEVICE_RUNTIME_GPU_HARDWARE_H
#define BACKHAUL_DEVICE_RUNTIME_GPU_HARDWARE_H

#include <stddef.h>
#include <stdint.h>

/// A function that the compiler or the program calls. Most are inlined, so that
/// what a kernel does not need folds away.
#define BACKHAUL_ENTRY extern "C" [[gnu::always_inline]]
#define BACKHAUL_OUTLINED_ENTRY extern "C" [[gnu::noinline]]
#define BACKHAUL_INLINE __attribute__((always_inline)) inline

#ifdef __NVPTX__

#define BACKHAUL_HARDWARE BACKHAUL_INLINE
#define BACKHAUL_CONSTANT [[clang::address_space(4)]]

/// Defines the function \p Getter, which returns the block's own instance of a
/// variable. Its value is undefined when the block starts.
#define BACKHAUL_TEAM_VARIABLE(Type, Getter, Symbol)                           \
  extern "C" {                                                                 \
  [[gnu::weak, gnu::visibility("protected"),                                   \
    clang::loader_uninitialized]] Type [[clang::address_space(3)]] Symbol;     \
  }                                                                            \
  BACKHAUL_INLINE auto &Getter() { return *(Type *)&Symbol; }

extern "C" [[noreturn]] void __assertfail(const char *Message, const char *File,
                                          unsigned Line, const char *Function,
                                          size_t CharacterSize);
extern "C" int vprintf(const char *Format, void *Arguments);
extern "C" char [[clang::address_space(3)]] __backhaul_dynamic_shared
    [[gnu::aligned(16)]][];

#else

#define BACKHAUL_HARDWARE
#define BACKHAUL_CONSTANT

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BACKHAUL_TEAM_VARIABLE(Type, Getter, Symbol)                           \
  inline auto &Getter() {                                                      \
    return *static_cast<Type *>(                                               \
        hardware::findTeamVariable(#Symbol, sizeof(Type)));                    \
  }
// NOLINTEND(bugprone-macro-parentheses)

#endif

namespace backhaul::device::hardware {

constexpr uint32_t WarpSize = 32;
constexpr uint32_t MaxBlockSize = 1024;

/// \p Axis is 0, 1 or 2. Only bare kernels use more than the first.
BACKHAUL_HARDWARE uint32_t threadId(int Axis = 0);
BACKHAUL_HARDWARE uint32_t blockSize(int Axis = 0);
BACKHAUL_HARDWARE uint32_t blockId(int Axis = 0);
BACKHAUL_HARDWARE uint32_t gridSize(int Axis = 0);

/// Waits for all threads of the block that have not ended, and orders their
/// memory accesses.
BACKHAUL_HARDWARE void barrier();

/// Each of these waits for the warp's lanes in \p Mask.
BACKHAUL_HARDWARE void syncLanes(uint32_t Mask);
BACKHAUL_HARDWARE uint32_t ballot(uint32_t Mask, bool Vote);
/// Returns the value of \p Lane, modulo WarpSize. It is undefined if that lane
/// is not in the mask.
BACKHAUL_HARDWARE uint32_t shuffle(uint32_t Mask, uint32_t Value,
                                   uint32_t Lane);

/// Atomic operations with relaxed order.
BACKHAUL_HARDWARE uint32_t load(const uint32_t &Word);
BACKHAUL_HARDWARE uint64_t load(const uint64_t &Word);
BACKHAUL_HARDWARE void store(uint32_t &Word, uint32_t Value);
BACKHAUL_HARDWARE void store(uint64_t &Word, uint64_t Value);
/// These return the old value.
BACKHAUL_HARDWARE uint32_t add(uint32_t &Word, uint32_t Value);
BACKHAUL_HARDWARE uint64_t add(uint64_t &Word, uint64_t Value);
BACKHAUL_HARDWARE uint64_t setBits(uint64_t &Word, uint64_t Bits);
BACKHAUL_HARDWARE uint64_t clearBits(uint64_t &Word, uint64_t Bits);
BACKHAUL_HARDWARE uint64_t compareAndSwap(uint64_t &Word, uint64_t Expected,
                                          uint64_t Value);

/// Fences with acquire and release order, for the block and for the device.
BACKHAUL_HARDWARE void fenceBlock();
BACKHAUL_HARDWARE void fence();
/// A sequentially consistent fence for the device.
BACKHAUL_HARDWARE void fenceInOrder();

/// Every loop that waits for another thread calls this, which lets the other
/// lanes of the warp run.
BACKHAUL_HARDWARE void sleep(uint32_t Nanoseconds);
BACKHAUL_HARDWARE uint64_t nanoseconds();

/// Whether \p Address is on the thread's stack, where atomic instructions
/// fault.
BACKHAUL_HARDWARE bool isOnStack(const void *Address);
BACKHAUL_HARDWARE void *dynamicSharedMemory();

/// A pointer that each thread sets to an address on its own stack.
BACKHAUL_HARDWARE void *&threadState();

BACKHAUL_HARDWARE void print(const char *Prefix, const char *Line);
/// Ends the kernel with a message.
[[noreturn]] BACKHAUL_HARDWARE void fail(const char *Message);

#ifdef __NVPTX__

#define BACKHAUL_AXIS(Name, Register)                                          \
  inline uint32_t Name(int Axis) {                                             \
    return Axis == 0   ? __nvvm_read_ptx_sreg_##Register##_x()                 \
           : Axis == 1 ? __nvvm_read_ptx_sreg_##Register##_y()                 \
                       : __nvvm_read_ptx_sreg_##Register##_z();                \
  }
BACKHAUL_AXIS(threadId, tid)
BACKHAUL_AXIS(blockSize, ntid)
BACKHAUL_AXIS(blockId, ctaid)
BACKHAUL_AXIS(gridSize, nctaid)
#undef BACKHAUL_AXIS

inline void barrier() { __nvvm_barrier_sync(0); }

inline void syncLanes(uint32_t Mask) { __nvvm_bar_warp_sync(Mask); }
inline uint32_t ballot(uint32_t Mask, bool Vote) {
  return __nvvm_vote_ballot_sync(Mask, Vote);
}
inline uint32_t shuffle(uint32_t Mask, uint32_t Value, uint32_t Lane) {
  return __nvvm_shfl_sync_idx_i32(Mask, Value, Lane, WarpSize - 1);
}

inline uint32_t load(const uint32_t &Word) {
  return __atomic_load_n(&Word, __ATOMIC_RELAXED);
}
inline uint64_t load(const uint64_t &Word) {
  return __atomic_load_n(&Word, __ATOMIC_RELAXED);
}
inline void store(uint32_t &Word, uint32_t Value) {
  __atomic_store_n(&Word, Value, __ATOMIC_RELAXED);
}
inline void store(uint64_t &Word, uint64_t Value) {
  __atomic_store_n(&Word, Value, __ATOMIC_RELAXED);
}
inline uint32_t add(uint32_t &Word, uint32_t Value) {
  return __atomic_fetch_add(&Word, Value, __ATOMIC_RELAXED);
}
inline uint64_t add(uint64_t &Word, uint64_t Value) {
  return __atomic_fetch_add(&Word, Value, __ATOMIC_RELAXED);
}
inline uint64_t setBits(uint64_t &Word, uint64_t Bits) {
  return __atomic_fetch_or(&Word, Bits, __ATOMIC_RELAXED);
}
inline uint64_t clearBits(uint64_t &Word, uint64_t Bits) {
  return __atomic_fetch_and(&Word, ~Bits, __ATOMIC_RELAXED);
}
inline uint64_t compareAndSwap(uint64_t &Word, uint64_t Expected,
                               uint64_t Value) {
  __atomic_compare_exchange_n(&Word, &Expected, Value, /*weak=*/false,
                              __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return Expected;
}

inline void fenceBlock() { asm volatile("fence.acq_rel.cta;" ::: "memory"); }
inline void fence() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }
inline void fenceInOrder() { asm volatile("fence.sc.gpu;" ::: "memory"); }

inline void sleep(uint32_t Nanoseconds) {
  asm volatile("nanosleep.u32 %0;" ::"r"(Nanoseconds));
}

inline uint64_t nanoseconds() {
  uint64_t Time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(Time));
  return Time;
}

inline bool isOnStack(const void *Address) {
  return __nvvm_isspacep_local(Address);
}
inline void *dynamicSharedMemory() { return (char *)__backhaul_dynamic_shared; }

// A variable of the kernel has the same address in every thread, and each
// thread finds its own copy there. So one shared word serves all threads, and
// as they all store the same value in it, they need no barrier.
using PointerTy = void *;
BACKHAUL_TEAM_VARIABLE(PointerTy, sharedThreadState, __backhaul_thread_state)
inline void *&threadState() { return sharedThreadState(); }

inline void print(const char *Prefix, const char *Line) {
  const char *Arguments[] = {Prefix, Line};
  vprintf("%s%s\n", Arguments);
}

inline void fail(const char *Message) {
  __assertfail(Message, "", 0, "OpenMP device runtime", 1);
}

#else

void *findTeamVariable(const char *Name, size_t Size);

#endif

} // namespace backhaul::device::hardware

namespace backhaul::device {

using hardware::fail;

template <typename T> BACKHAUL_INLINE T min(T A, T B) { return A < B ? A : B; }
template <typename T> BACKHAUL_INLINE T max(T A, T B) { return A < B ? B : A; }

} // namespace backhaul::device

#endif // BACKHAUL_DEVICE_RUNTIME_GPU_HARDWARE_H
