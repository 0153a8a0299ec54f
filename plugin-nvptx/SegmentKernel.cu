//===- SegmentKernel.cu - Many small copies in one launch -----------------===//

#include "plugin-nvptx/SegmentKernel.h"

using namespace backhaul::nvptx;

/// The whole warp copies one segment.
static __device__ void copySegment(char *__restrict__ To,
                                   const char *__restrict__ From,
                                   uint32_t Size) {
  uint32_t Lane = threadIdx.x % warpSize;
  uint32_t Head =
      min(Size, static_cast<uint32_t>(-reinterpret_cast<uintptr_t>(To) %
                                      SegmentAlignment));
  uint32_t Tail = Size - (Size - Head) % SegmentAlignment;
  // Lanes 0 to 15 copy the unaligned head, and the others the unaligned tail.
  uint32_t Edge =
      Lane < SegmentAlignment ? Lane : Tail + Lane - SegmentAlignment;
  if (Edge < (Lane < SegmentAlignment ? Head : Size))
    To[Edge] = From[Edge];
#pragma unroll 4
  for (uint32_t At = Head + Lane * SegmentAlignment; At < Tail;
       At += 32 * SegmentAlignment)
    *reinterpret_cast<uint4 *>(To + At) =
        *reinterpret_cast<const uint4 *>(From + At);
}

extern "C" __global__ void __launch_bounds__(1024)
    backhaul_copy_segments(const SegmentCopyTy Copy) {
#if __CUDA_ARCH__ >= 900
  // The launch may overlap the end of the preceding kernel, so wait for that
  // kernel's results.
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  uint32_t NumWarps = gridDim.x * blockDim.x / warpSize;
  for (uint32_t Index = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
       Index < Copy.NumSegments; Index += NumWarps) {
    SegmentTy Segment =
        Copy.Segments ? Copy.Segments[Index] : Copy.Inline[Index];
    char *Device = reinterpret_cast<char *>(Segment.Device);
    char *Host = Copy.Buffer + Segment.Offset;
    copySegment(Copy.IsGather ? Host : Device, Copy.IsGather ? Device : Host,
                Segment.Size);
  }
  if (!Copy.IsGather)
    return;
  __syncthreads();
  if (threadIdx.x == 0) {
    // Releases the whole block's stores to the host.
    __threadfence_system();
    *static_cast<volatile uint32_t *>(Copy.Done) = Copy.IsGather;
  }
}
