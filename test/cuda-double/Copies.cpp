//===- Copies.cpp - The copy engines --------------------------------------===//

#include "test/cuda-double/Memory.h"
#include "test/cuda-double/Options.h"
#include "test/cuda-double/Streams.h"

#include <cstring>

using namespace backhaul;
using namespace backhaul::cuda_double;

/// Whether a range is valid for a copy. One that begins in an allocation that
/// the driver knows must end in the same allocation.
static bool isWhole(CUdeviceptr Begin, size_t Size) {
  const RangeTy *Range = findRange(Begin);
  return Range ? Range->holds(Begin, Size) : Begin != 0;
}

static bool isOnHost(const void *Begin) {
  const RangeTy *Range = findRange(toAddress(Begin));
  return !Range || !Range->isOnDevice();
}

/// Queues a copy. A copy to pageable memory is complete when this returns. By
/// default, a pageable source is read as late as cuda.h allows.
static CUresult copy(CallTy &Call, CUdeviceptr To, CUdeviceptr From,
                     size_t Size, CUstream Stream) {
  if (!isWhole(To, Size) || !isWhole(From, Size))
    return CUDA_ERROR_INVALID_VALUE;
  const char *Source = toPointer<char>(From);
  std::vector<char> Snapshot;
  if (options().ReadsEarly && findRange(To) && !findRange(From)) {
    Call.unlocked([&] { Snapshot.assign(Source, Source + Size); });
    Source = Snapshot.data();
  }
  return submit(
      Call, Stream,
      [To, Source, Size, Kept = std::move(Snapshot)] {
        std::copy_n(Source, Size, toPointer<char>(To));
        return CUDA_SUCCESS;
      },
      findRange(To) ? WaitTy::No : WaitTy::UntilDone);
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *Copy, CUstream Stream) {
  return serve(__func__, [&](CallTy &Call) {
    CUdeviceptr To = Copy->dstMemoryType == CU_MEMORYTYPE_HOST
                         ? toAddress(Copy->dstHost)
                         : Copy->dstDevice;
    CUdeviceptr From = Copy->srcMemoryType == CU_MEMORYTYPE_HOST
                           ? toAddress(Copy->srcHost)
                           : Copy->srcDevice;
    for (auto [Begin, Pitch] :
         {std::pair(To, Copy->dstPitch), {From, Copy->srcPitch}})
      if (Pitch < Copy->WidthInBytes ||
          !isWhole(Begin, (Copy->Height - 1) * Pitch + Copy->WidthInBytes))
        return CUDA_ERROR_INVALID_VALUE;
    for (size_t Row = 0; Row < Copy->Height; ++Row)
      if (CUresult Result =
              copy(Call, To + Row * Copy->dstPitch, From + Row * Copy->srcPitch,
                   Copy->WidthInBytes, Stream))
        return Result;
    return CUDA_SUCCESS;
  });
}

CUresult cuMemcpyAsync(CUdeviceptr To, CUdeviceptr From, size_t Size,
                       CUstream Stream) {
  return serve(__func__, [&](CallTy &Call) {
    return copy(Call, To, From, Size, Stream);
  });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr To, const void *From, size_t Size,
                           CUstream Stream) {
  return serve(__func__, [&](CallTy &Call) {
    if (!isReachable(*Call.Context, To, Size) || !isOnHost(From))
      return CUDA_ERROR_INVALID_VALUE;
    return copy(Call, To, toAddress(From), Size, Stream);
  });
}

CUresult cuMemcpyDtoHAsync(void *To, CUdeviceptr From, size_t Size,
                           CUstream Stream) {
  return serve(__func__, [&](CallTy &Call) {
    if (!isOnHost(To) || !isReachable(*Call.Context, From, Size))
      return CUDA_ERROR_INVALID_VALUE;
    return copy(Call, toAddress(To), From, Size, Stream);
  });
}

template <typename T>
static CUresult fill(StringRef Name, CUdeviceptr To, size_t Pitch, T Value,
                     size_t Width, size_t Height, CUstream Stream) {
  return serve(Name, [&](CallTy &Call) {
    if (!Width || !Height)
      return CUDA_SUCCESS;
    if ((To | Pitch) % sizeof(T) ||
        !isReachable(*Call.Context, To,
                     (Height - 1) * Pitch + Width * sizeof(T)))
      return CUDA_ERROR_INVALID_VALUE;
    auto Fill = [=] {
      for (size_t Row = 0; Row < Height; ++Row)
        std::fill_n(toPointer<T>(To + Row * Pitch), Width, Value);
      return CUDA_SUCCESS;
    };
    constexpr size_t LargestEngineFill = 4 * KiB;
    return Width * Height * sizeof(T) > LargestEngineFill
               ? submitKernel(Call, Stream, Fill)
               : submit(Call, Stream, Fill);
  });
}

#define DEFINE_FILLS(Bits)                                                     \
  CUresult cuMemsetD##Bits##Async(CUdeviceptr To, uint##Bits##_t Value,        \
                                  size_t Count, CUstream Stream) {             \
    return fill(__func__, To, 0, Value, Count, 1, Stream);                     \
  }                                                                            \
  CUresult cuMemsetD2D##Bits##Async(CUdeviceptr To, size_t Pitch,              \
                                    uint##Bits##_t Value, size_t Width,        \
                                    size_t Height, CUstream Stream) {          \
    return fill(__func__, To, Pitch, Value, Width, Height, Stream);            \
  }
DEFINE_FILLS(8)
DEFINE_FILLS(16)
DEFINE_FILLS(32)
