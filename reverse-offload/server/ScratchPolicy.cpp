//===- ScratchPolicy.cpp - Shared memory for a kernel's bulk copies -------===//

#include "reverse-offload/server/ScratchPolicy.h"

#include "reverse-offload/protocol/Channel.h"

namespace backhaul::reverse {

/// The bounds on a block's scratch memory. A thread copies about 3 GB/s for
/// each KiB of it, up to the upper bound.
static constexpr size_t SmallestScratch = KiB;
static constexpr size_t LargestScratch = 8 * KiB;

/// Shared memory is taken from the L1 cache. This limit leaves the cache three
/// quarters of its size.
static constexpr size_t ScratchPerMultiprocessor = 64 * KiB;

ScratchPolicyTy::ScratchPolicyTy(const DeviceInfoTy &Device,
                                 const DeviceImageTy &Image,
                                 StringRef KernelName) {
  StringRef Architecture = Device.Architecture;
  unsigned Number = 0;
  IsWanted = Architecture.consume_front("sm_") &&
             !Architecture.consumeInteger(10, Number) && Number >= 90 &&
             Image.findSymbol((KernelName + BorrowerSuffix).str());
}

static uint32_t chooseScratchSize(GenericKernelTy &Kernel,
                                  uint32_t NumThreads) {
  // If the query fails, add no scratch memory. The launch will report the
  // error.
  auto CountBlocks = [&](size_t SharedMemory) {
    return llvm::expectedToStdOptional(
               Kernel.queryResidentBlocks(NumThreads, SharedMemory))
        .value_or(0);
  };
  uint32_t NumBlocks = CountBlocks(0);
  for (size_t Size = LargestScratch; NumBlocks && Size >= SmallestScratch;
       Size /= 2)
    if (size_t OddSize = Size + ScratchOverhead + SharedMemoryUnit + 1;
        Size * NumBlocks <= ScratchPerMultiprocessor &&
        CountBlocks(OddSize) == NumBlocks)
      return OddSize;
  return 0;
}

void ScratchPolicyTy::apply(GenericKernelTy &Kernel,
                            LaunchGeometryTy &Geometry) const {
  uint32_t &Size = Geometry.DynamicSharedMemory;
  // Round the program's own odd size up, so that it is not taken for scratch
  // memory. UINT32_MAX would wrap to zero, and no device grants it anyway.
  if (isLoan(Size) && Size != UINT32_MAX)
    ++Size;
  if (Size || !IsWanted)
    return;

  auto [X, Y, Z] = Geometry.Threads;
  uint32_t NumThreads = X * Y * Z;
  std::atomic_ref Remembered(LastChoice);
  uint64_t Choice = Remembered.load(std::memory_order_relaxed);
  if (Choice >> 32 != NumThreads) {
    Choice = uint64_t{NumThreads} << 32 | chooseScratchSize(Kernel, NumThreads);
    Remembered.store(Choice, std::memory_order_relaxed);
  }
  Size = static_cast<uint32_t>(Choice);
}

} // namespace backhaul::reverse
