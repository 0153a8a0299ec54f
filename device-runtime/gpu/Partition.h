//===- Partition.h - Dividing iterations among threads ----------*- C++ -*-===//

#ifndef BACKHAUL_DEVICE_RUNTIME_GPU_PARTITION_H
#define BACKHAUL_DEVICE_RUNTIME_GPU_PARTITION_H

#include "abi/DeviceCalls.h"
#include "device-runtime/gpu/Hardware.h"

namespace backhaul::device {

template <typename T> struct RangeTy {
  T Begin;
  T Length;
};

/// Divides \p Count iterations into \p Size blocks whose lengths differ by at
/// most one, and returns the block \p Rank.
template <typename T>
BACKHAUL_INLINE RangeTy<T> getBlock(T Count, T Rank, T Size) {
  T Share = Count / Size;
  T NumLonger = Count - Share * Size;
  return {Rank * Share + min(Rank, NumLonger), Share + (Rank < NumLonger)};
}

/// Clang has each loop function for four types of index. \p Define gets the
/// suffix of its name, the type, and that type's signed and unsigned forms.
#define BACKHAUL_FOR_EACH_INDEX(Define)                                        \
  Define(4, int32_t, int32_t, uint32_t)                                        \
      Define(4u, uint32_t, int32_t, uint32_t)                                  \
          Define(8, int64_t, int64_t, uint64_t)                                \
              Define(8u, uint64_t, int64_t, uint64_t)

} // namespace backhaul::device

#endif // BACKHAUL_DEVICE_RUNTIME_GPU_PARTITION_H
