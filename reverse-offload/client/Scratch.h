//===- Scratch.h - Copies through shared memory -----------------*- C++ -*-===//
//
// One thread's stores move 1.6 GB/s at most. From sm_90 on, one instruction can
// move kilobytes between global and shared memory, so a thread that has some
// shared memory to itself copies many times faster.
//
//===----------------------------------------------------------------------===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_CLIENT_SCRATCH_H
#define BACKHAUL_REVERSE_OFFLOAD_CLIENT_SCRATCH_H

#include "Copy.h"

namespace backhaul::reverse::client {

/// Shared memory that a call may overwrite.
struct ScratchTy {
  /// In the shared address space, and a multiple of CellSize.
  uint32_t Address = 0;
  /// A multiple of CellSize. Zero if there is none.
  uint32_t Size = 0;
  /// Null if the thread has the memory to itself. Otherwise the whole block
  /// shares it, and this points to the ControlTy::LockTy::Loan that guards it.
  uint32_t *Lock = nullptr;
};

/// With less scratch memory, a copy through registers is as fast.
constexpr uint32_t MinScratchSize = 512;

#if defined(__CUDACC__) || defined(__NVPTX__)

#ifndef __CUDACC__
/// Declared under another name, since clang 19 treats the builtin
/// __nvvm_reflect as noreturn.
int askBackend(const char *Question) noexcept asm("__nvvm_reflect");
#endif

/// Whether the bulk copy instructions exist, which need sm_90 and PTX 8.0. Each
/// use must be under a branch on this in the same function, so that it is
/// removed for other targets.
BACKHAUL_DEVICE bool hasBulkInstructions() {
#ifndef __CUDACC__
  // The clang plugin answers zero where the module's PTX is too old.
  return askBackend("__CUDA_ARCH") >= 900;
#elif !defined(__CUDA_ARCH__) || __CUDA_ARCH__ < 900
  return false;
#elif defined(__clang__) || __CUDACC_VER_MAJOR__ >= 12
  return true;
#else
  return false;
#endif
}

/// The usable part of the \p Size bytes at the generic address \p Begin.
BACKHAUL_DEVICE ScratchTy makeScratch(const void *Begin, uint64_t Size) {
  // More scratch memory gains next to nothing.
  constexpr uint64_t MaxSize = 8192 + ScratchOverhead;
  uint32_t IsShared = 0;
  uint64_t Address = 0;
  asm("{ .reg .pred p; isspacep.shared p, %2; selp.u32 %0, 1, 0, p;"
      "  cvta.to.shared.u64 %1, %2; }"
      : "=&r"(IsShared), "=l"(Address)
      : "l"(Begin));
  RangeTy Usable =
      RangeTy{Address, Address,
              static_cast<uint32_t>(Size < MaxSize ? Size : MaxSize)}
          .getWholeCells();
  if (!IsShared || Usable.Size < MinScratchSize)
    return {};
  return {static_cast<uint32_t>(Usable.To), Usable.Size};
}

/// Copies whole cells between two places in global memory, through the
/// ScratchTy that the last two arguments describe.
BACKHAUL_OUT_OF_LINE void copyThroughShared(uint64_t To, uint64_t From,
                                            uint32_t Size, uint32_t Scratch,
                                            uint32_t ScratchSize) {
  platform::limitRegisters();
  if (!hasBulkInstructions())
    return;
  // The barrier comes first, and whole 128-byte lines after it hold the data.
  constexpr uint32_t LineSize = 128;
  uint32_t Barrier = Scratch;
  uint32_t Buffer = (Scratch + ScratchOverhead + LineSize - 1) & -LineSize;
  uint32_t Capacity = (Scratch + ScratchSize - Buffer) & -LineSize;
  // Only a proxy fence orders bulk copies with ordinary accesses.
  asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;"
               :
               : "r"(Barrier)
               : "memory");
  RangeTy Left = {To, From, Size};
#pragma unroll 1
  for (uint32_t Phase = 0; Left.Size; Phase ^= 1) {
    uint32_t Length = Left.Size < Capacity ? Left.Size : Capacity;
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%3], %2;"
                 "cp.async.bulk.shared::cluster.global"
                 ".mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                 :
                 : "r"(Buffer), "l"(Left.From), "r"(Length), "r"(Barrier)
                 : "memory");
    for (uint32_t HasArrived = 0; !HasArrived;)
      asm volatile("{ .reg .pred p;"
                   "  mbarrier.try_wait.parity.shared.b64 p, [%1], %2;"
                   "  selp.u32 %0, 1, 0, p; }"
                   : "=r"(HasArrived)
                   : "r"(Barrier), "r"(Phase)
                   : "memory");
    // The buffer is free once it has been read, before the data has landed.
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
                 "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;"
                 :
                 : "l"(Left.To), "r"(Buffer), "r"(Length)
                 : "memory");
    Left.dropFront(Length);
  }
  asm volatile("cp.async.bulk.wait_group 0; fence.proxy.async;"
               "mbarrier.inval.shared.b64 [%0];"
               :
               : "r"(Barrier)
               : "memory");
}

#else

inline bool hasBulkInstructions() { return false; }
inline ScratchTy makeScratch(const void *, uint64_t) { return {}; }
inline void copyThroughShared(uint64_t, uint64_t, uint32_t, uint32_t,
                              uint32_t) {}

#endif

/// Gives this thread exclusive use of \p Scratch. Returns false if the runtime
/// does not provide scratch memory, in which case the memory is the program's.
BACKHAUL_DEVICE bool lockScratch(const ScratchTy &Scratch) {
  if (!Scratch.Lock)
    return true;
  if (!(platform::loadRelaxed(Scratch.Lock) & LoansAreMade))
    return false;
  for (uint32_t Tries = 0;
       platform::fetchOrAcquire(Scratch.Lock, LoanLocked) & LoanLocked; ++Tries)
    platform::relax(8 * Tries);
  return true;
}

BACKHAUL_DEVICE void unlockScratch(const ScratchTy &Scratch) {
  if (Scratch.Lock)
    platform::storeRelease(Scratch.Lock, LoansAreMade);
}

} // namespace backhaul::reverse::client

#endif // BACKHAUL_REVERSE_OFFLOAD_CLIENT_SCRATCH_H
