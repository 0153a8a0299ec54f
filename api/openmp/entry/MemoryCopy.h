//===- MemoryCopy.h - Copies between any two devices ------------*- C++ -*-===//

#ifndef BACKHAUL_API_OPENMP_ENTRY_MEMORYCOPY_H
#define BACKHAUL_API_OPENMP_ENTRY_MEMORYCOPY_H

#include "api/openmp/Device.h"
#include "api/openmp/tools/Observation.h"

namespace backhaul::omptarget {

/// A copy of a contiguous range, or of a rectangular subvolume (a box), as
/// nested loops over contiguous rows. The object keeps no pointer to the
/// caller's offset and extent arrays, so a deferred task can run it.
class MemoryCopyTy {
public:
  static constexpr int MaxDimensions = 64;

  struct SideTy {
    const void *Array;
    int Device;
    /// Where the box begins and how large the array is, in elements for each
    /// dimension, outermost first.
    const size_t *Offsets;
    const size_t *Extents;
  };

  static Expected<MemoryCopyTy> ofBox(SideTy To, SideTy From,
                                      size_t ElementSize, int NumDimensions,
                                      const size_t *Volume);
  static Expected<MemoryCopyTy> ofRange(void *To, int ToDevice, size_t ToOffset,
                                        const void *From, int FromDevice,
                                        size_t FromOffset, size_t Size);

  /// Fails if either device number is invalid.
  Error checkDevices() const;

  Error run() const;

  /// As run(), for a host function: the device thread that is waiting for the
  /// call makes the copy, so that no driver call is needed.
  Error runThroughCaller(const reverse::CurrentCallTy &Call) const;

private:
  struct LoopTy {
    size_t Count;
    size_t ToStride;
    size_t FromStride;
  };
  using RowCopierTy =
      function_ref<Error(void *To, const void *From, size_t Size)>;

  Error forEachRow(RowCopierTy Copy) const {
    return forEachRow(Loops, To, From, Copy);
  }
  Error forEachRow(ArrayRef<LoopTy> Left, uintptr_t RowTo, uintptr_t RowFrom,
                   RowCopierTy Copy) const;
  DataOperationTy observeRow(void *RowTo, const void *RowFrom,
                             size_t Size) const;
  /// Copies through a host buffer, for two sides that cannot reach one another.
  Error copyThroughHost(RowCopierTy Read, RowCopierTy Write) const;

  uintptr_t To = 0;
  uintptr_t From = 0;
  int ToDevice = 0;
  int FromDevice = 0;
  size_t RowSize = 0;
  /// The innermost loop comes first.
  SmallVector<LoopTy, 2> Loops;
};

} // namespace backhaul::omptarget

#endif // BACKHAUL_API_OPENMP_ENTRY_MEMORYCOPY_H
