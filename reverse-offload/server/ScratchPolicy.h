//===- ScratchPolicy.h - Sizes a kernel's scratch memory --------*- C++ -*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_SERVER_SCRATCHPOLICY_H
#define BACKHAUL_REVERSE_OFFLOAD_SERVER_SCRATCHPOLICY_H

#include "common/device/GenericDevice.h"

namespace backhaul::reverse {

/// Decides how much scratch memory one kernel gets; see isLoan() in
/// protocol/Channel.h. Every launch of a kernel from an image that has the
/// client must go through apply().
class ScratchPolicyTy {
public:
  ScratchPolicyTy() = default;
  ScratchPolicyTy(const DeviceInfoTy &Device, const DeviceImageTy &Image,
                  StringRef KernelName);

  /// Adjusts the dynamic shared memory of \p Geometry. Scratch memory never
  /// lowers the number of blocks that run at once.
  void apply(GenericKernelTy &Kernel, LaunchGeometryTy &Geometry) const;

private:
  bool IsWanted = false;
  /// Caches the last choice: the block size in the upper half, and the size of
  /// the scratch memory in the lower. Accessed atomically, with relaxed order.
  mutable uint64_t LastChoice = 0;
};

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_SCRATCHPOLICY_H
