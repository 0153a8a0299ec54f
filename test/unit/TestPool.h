//===- TestPool.h - Host memory for pools under test ------------*- C++ -*-===//

#ifndef BACKHAUL_TEST_UNIT_TESTPOOL_H
#define BACKHAUL_TEST_UNIT_TESTPOOL_H

#include "common/device/KernelGate.h"
#include "common/device/MemoryPool.h"

#include <cstdlib>

namespace backhaul {

/// A pool over a limited amount of the C heap, which keeps an account.
class TestPoolTy {
public:
  explicit TestPoolTy(size_t Capacity,
                      MemoryPoolTy::LimitsTy Limits = {SIZE_MAX, SIZE_MAX})
      : Capacity(Capacity),
        Pool({"test memory", [this](size_t Size) { return take(Size); },
              [this](void *Block, size_t Size) { giveBack(Block, Size); }},
             Limits, Gate) {}

  AllocationTy allocate(size_t Size) {
    return llvm::cantFail(Pool.allocate(Size));
  }

  const size_t Capacity;
  std::atomic<size_t> TakenBytes = 0;
  std::atomic<unsigned> NumTaken = 0;
  KernelGateTy Gate;
  MemoryPoolTy Pool;

private:
  void *take(size_t Size) {
    void *Block = nullptr;
    if (Size > Capacity - TakenBytes || posix_memalign(&Block, 4 * KiB, Size))
      return nullptr;
    TakenBytes += Size;
    ++NumTaken;
    return Block;
  }

  void giveBack(void *Block, size_t Size) {
    TakenBytes -= Size;
    std::free(Block);
  }
};

} // namespace backhaul

#endif // BACKHAUL_TEST_UNIT_TESTPOOL_H
