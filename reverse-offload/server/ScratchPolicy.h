//===- ScratchPolicy.h - Shared memory for a kernel's bulk copies -*- C++
//-*-===//

#ifndef BACKHAUL_REVERSE_OFFLOAD_SERVER_SCRATCHPOLICY_H
#define BACKHAUL_REVERSE_OFFLOAD_SERVER_SCRATCHPOLICY_H

#include "common/device/GenericDevice.h"

namespace backhaul::reverse {

/// Decides on one kernel's loan, which protocol/Channel.h describes. Every
/// launch of a kernel from an image that has the client has to pass apply().
class ScratchPolicyTy {
public:
  ScratchPolicyTy() = default;
  ScratchPolicyTy(const DeviceInfoTy &Device, const DeviceImageTy &Image,
                  StringRef KernelName);

  /// Changes the dynamic shared memory of \p Geometry. A loan never lowers the
  /// number of blocks that run at once.
  void apply(GenericKernelTy &Kernel, LaunchGeometryTy &Geometry) const;

private:
  bool IsWanted = false;
  /// The latest block size that had a loan chosen, above that loan's size. Any
  /// thread reads and writes it atomically, and it orders nothing.
  mutable uint64_t LastChoice = 0;
};

} // namespace backhaul::reverse

#endif // BACKHAUL_REVERSE_OFFLOAD_SERVER_SCRATCHPOLICY_H
