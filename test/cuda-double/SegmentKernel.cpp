//===- SegmentKernel.cpp - backhaul_copy_segments on the host -------------===//

#include "plugin-nvptx/SegmentKernel.h"
#include "test/cuda-double/Memory.h"
#include "test/cuda-double/Module.h"

#include <cstring>

namespace backhaul::cuda_double {

using nvptx::SegmentCopyTy;
using nvptx::SegmentTy;

static ArrayRef<SegmentTy> getSegments(const SegmentCopyTy &Copy) {
  return {Copy.Segments ? Copy.Segments : Copy.Inline, Copy.NumSegments};
}

/// Returns the error that a GPU would or might raise for the accesses of
/// \p Copy.
static CUresult checkAccesses(ContextTy &Context, const SegmentCopyTy &Copy) {
  std::lock_guard Guard(driver().Lock);
  auto Reaches = [&](const void *Begin, size_t Size) {
    return isReachable(Context, toAddress(Begin), Size);
  };
  if (Copy.Segments
          ? !Reaches(Copy.Segments, Copy.NumSegments * sizeof(SegmentTy))
          : Copy.NumSegments > SegmentCopyTy::MaxInline)
    return CUDA_ERROR_ILLEGAL_ADDRESS;
  if (Copy.IsGather && !Reaches(Copy.Done, sizeof(*Copy.Done)))
    return CUDA_ERROR_ILLEGAL_ADDRESS;
  for (const SegmentTy &Segment : getSegments(Copy)) {
    const char *Host = Copy.Buffer + Segment.Offset;
    if (!Reaches(Host, Segment.Size) ||
        !Reaches(toPointer(Segment.Device), Segment.Size))
      return CUDA_ERROR_ILLEGAL_ADDRESS;
    if ((toAddress(Host) - Segment.Device) % nvptx::SegmentAlignment)
      return CUDA_ERROR_MISALIGNED_ADDRESS;
  }
  return CUDA_SUCCESS;
}

CUresult copySegments(LaunchTy &Launch) {
  constexpr unsigned WarpSize = 32;
  SegmentCopyTy Copy;
  if (Launch.Parameters.size() != sizeof(Copy))
    return CUDA_ERROR_LAUNCH_FAILED;
  std::memcpy(&Copy, Launch.Parameters.data(), sizeof(Copy));
  if (Launch.NumThreads % WarpSize || (Copy.IsGather && Launch.NumBlocks != 1))
    return CUDA_ERROR_LAUNCH_FAILED;
  if (CUresult Result = checkAccesses(Launch.Context, Copy))
    return Result;

  // Warps may run in any order, so copy in reverse to expose code that relies
  // on the order.
  for (const SegmentTy &Segment : llvm::reverse(getSegments(Copy))) {
    void *Device = toPointer(Segment.Device);
    void *Host = Copy.Buffer + Segment.Offset;
    std::memcpy(Copy.IsGather ? Host : Device, Copy.IsGather ? Device : Host,
                Segment.Size);
  }
  if (Copy.IsGather)
    std::atomic_ref(*Copy.Done).store(Copy.IsGather, std::memory_order_release);
  return CUDA_SUCCESS;
}

} // namespace backhaul::cuda_double
