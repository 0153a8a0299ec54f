//===- Copies.cpp - The copy engines --------------------------------------===//

#include "test/cuda-double/Memory.h"
#include "test/cuda-double/Streams.h"

#include <cstring>

using namespace backhaul;
using namespace backhaul::cuda_double;

/// A range that begins in memory that the driver knows has to end there too.
static bool isWhole(CUdeviceptr Begin, size_t Size) {
  const RangeTy *Range = findRange(Begin);
  return Range ? Range->holds(Begin, Size) : Begin != 0;
}

static bool isOnHost(const void *Begin) {
  const RangeTy *Range = findRange(toAddress(Begin));
  return !Range || !Range->isOnDevice();
}

/// Pageable memory is no longer in use when this returns; all other memory is.
static CUresult copy(CallTy &Call, CUdeviceptr To, CUdeviceptr From,
                     size_t Size, CUstream Stream) {
  if (!isWhole(To, Size) || !isWhole(From, Size))
    return CUDA_ERROR_INVALID_VALUE;
  WaitTy Wait = findRange(To) ? WaitTy::No : WaitTy::UntilDone;
  const char *Source = toPointer<char>(From);
  std::vector<char> Snapshot;
  if (Wait == WaitTy::No && !findRange(From)) {
    Call.unlocked([&] { Snapshot.assign(Source, Source + Size); });
    Source = Snapshot.data();
  }
  return submit(
      Call, Stream,
      [To, Source, Size, Kept = std::move(Snapshot)] {
        std::copy_n(Source, Size, toPointer<char>(To));
        return CUDA_SUCCESS;
      },
      Wait);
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
    return submit(Call, Stream, [=] {
      for (size_t Row = 0; Row < Height; ++Row)
        std::fill_n(toPointer<T>(To + Row * Pitch), Width, Value);
      return CUDA_SUCCESS;
    });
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
