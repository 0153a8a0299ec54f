//===- ReductionBuffer.h - Device memory for team reductions ----*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_LAUNCH_REDUCTIONBUFFER_H
#define BACKHAUL_API_OPENMP_LAUNCH_REDUCTIONBUFFER_H

#include "abi/DeviceRuntime.h"
#include "common/device/GenericDevice.h"
#include "common/support/SpinLock.h"

namespace backhaul::omptarget {

/// A LaunchEnvironmentTy, followed by the records of a reduction across teams.
struct ReductionBufferTy {
  static constexpr size_t RecordsOffset = MemoryPoolTy::Alignment;

  /// Queues the upload of the launch environment, unless that is in place.
  Error prepare(GenericStreamTy &Stream) {
    if (std::exchange(IsPrepared, true))
      return Error::success();
    LaunchEnvironmentTy Environment = {{},
                                       advance(Memory.get(), RecordsOffset)};
    return Stream.upload(Memory.get(), &Environment, sizeof(Environment));
  }

  /// The same for a kernel of clang 23, whose buffer is never used twice.
  Error prepareForClang23(GenericStreamTy &Stream, uint32_t SharedMemory) {
    Clang23LaunchEnvironmentTy Environment = {};
    Environment.ReductionBuffer = advance(Memory.get(), RecordsOffset);
    Environment.DynamicSharedMemory = SharedMemory;
    return Stream.upload(Memory.get(), &Environment, sizeof(Environment));
  }

  AllocationTy Memory;
  size_t Capacity = 0;
  bool IsPrepared = false;
};

/// Keeps one buffer between launches, which saves each of them an upload. A
/// kernel with a descriptor leaves the launch environment as it found it.
/// Thread-safe.
class SpareReductionBufferTy {
public:
  /// Returns a buffer with room for \p Size bytes of records.
  Expected<ReductionBufferTy> take(GenericDeviceTy &Device, size_t Size) {
    {
      std::lock_guard Guard(Lock);
      if (Spare.Memory && Spare.Capacity >= Size)
        return std::exchange(Spare, {});
    }
    Expected<AllocationTy> Memory =
        Device.allocate(ReductionBufferTy::RecordsOffset + Size);
    if (!Memory)
      return Memory.takeError();
    return ReductionBufferTy{std::move(*Memory), Size};
  }

  /// Offers a buffer whose kernel has ended. The caller gets back the one that
  /// is not kept, and so frees it outside the lock.
  void offer(ReductionBufferTy &Buffer) {
    std::lock_guard Guard(Lock);
    if (Buffer.Capacity > Spare.Capacity && Buffer.Capacity <= MiB)
      std::swap(Buffer, Spare);
  }

private:
  SpinLockTy Lock;
  ReductionBufferTy Spare;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_LAUNCH_REDUCTIONBUFFER_H
