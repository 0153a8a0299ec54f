//===- EngineCopies.cpp - Small copies by the copy engines ----------------===//

#include "plugin-nvptx/EngineCopies.h"

#include "plugin-nvptx/CUDAEvent.h"

namespace backhaul::nvptx {

/// Fewer rows are faster to copy one by one.
static constexpr size_t MinRowsPerCall = 4;

/// Returns how many of the leading segments have the same size and stride, and
/// so could be the rows of one 2D copy.
static size_t countRows(ArrayRef<SegmentTy> Segments) {
  if (Segments.size() < MinRowsPerCall)
    return 1;
  auto StepTo = [&](size_t Row) {
    const SegmentTy &Before = Segments[Row - 1];
    return std::tuple(Segments[Row].Device - Before.Device,
                      Segments[Row].Offset - Before.Offset, Segments[Row].Size);
  };
  auto [Pitch, HostPitch, Width] = StepTo(1);
  if (Width != Segments[0].Size || Pitch < Width || Pitch > INT32_MAX)
    return 1;
  size_t Count = 2;
  while (Count < Segments.size() && StepTo(Count) == StepTo(1))
    ++Count;
  return Count;
}

static Error copyRows(ContextTy &Context, CUstream Stream,
                      DirectionTy Direction, char *Buffer,
                      ArrayRef<SegmentTy> Rows) {
  char *Host = Buffer + Rows[0].Offset;
  bool IsUpload = Direction == DirectionTy::ToDevice;
  if (Rows.size() == 1)
    return IsUpload
               ? Context.check(CUDA_CALL(cuMemcpyHtoDAsync, Rows[0].Device,
                                         Host, Rows[0].Size, Stream))
               : Context.check(CUDA_CALL(cuMemcpyDtoHAsync, Host,
                                         Rows[0].Device, Rows[0].Size, Stream));
  CUDA_MEMCPY2D Copy = {};
  Copy.srcHost = Copy.dstHost = Host;
  Copy.srcDevice = Copy.dstDevice = Rows[0].Device;
  (IsUpload ? Copy.srcMemoryType : Copy.dstMemoryType) = CU_MEMORYTYPE_HOST;
  (IsUpload ? Copy.dstMemoryType : Copy.srcMemoryType) = CU_MEMORYTYPE_UNIFIED;
  (IsUpload ? Copy.srcPitch : Copy.dstPitch) = Rows[1].Offset - Rows[0].Offset;
  (IsUpload ? Copy.dstPitch : Copy.srcPitch) = Rows[1].Device - Rows[0].Device;
  Copy.WidthInBytes = Rows[0].Size;
  Copy.Height = Rows.size();
  return Context.check(CUDA_CALL(cuMemcpy2DAsync, &Copy, Stream));
}

Error copyWithEngines(GenericDeviceTy &Device, ContextTy &Context,
                      CUstream Stream, DirectionTy Direction, char *Buffer,
                      ArrayRef<SegmentTy> Segments) {
  // One call cannot span two of the driver's allocations.
  auto IsOneAllocation = [&](ArrayRef<SegmentTy> Rows) {
    return Device.isPageLocked(toPointer(Rows.front().Device),
                               Rows.back().Device + Rows.back().Size -
                                   Rows.front().Device);
  };
  while (!Segments.empty()) {
    ArrayRef<SegmentTy> Run = Segments.take_front(countRows(Segments));
    for (Segments = Segments.drop_front(Run.size()); !Run.empty();) {
      size_t Count = Run.size();
      while (Count >= MinRowsPerCall && !IsOneAllocation(Run.take_front(Count)))
        Count /= 2;
      Count = Count < MinRowsPerCall ? 1 : Count;
      if (Error Err = copyRows(Context, Stream, Direction, Buffer,
                               Run.take_front(Count)))
        return Err;
      Run = Run.drop_front(Count);
    }
  }
  return Error::success();
}

Expected<char *> UploadBuffersTy::take(size_t Size, CUstream Stream) {
  if (Used + Size > BatchCapacity) {
    Expected<EventLoanTy> End = Device.acquireEvent();
    if (!End)
      return End.takeError();
    if (Error Err = static_cast<CUDAEventTy &>(**End).record(Stream))
      return Err;
    BytesTy Next;
    if (!Full.empty() &&
        llvm::expectedToOptional(Full.front().second->isReached())
            .value_or(false)) {
      Next = std::move(Full.front().first);
      Full.pop_front();
    } else {
      Next = std::make_unique_for_overwrite<char[]>(BatchCapacity);
    }
    Full.emplace_back(std::exchange(Current, std::move(Next)), std::move(*End));
    Used = 0;
  }
  return &Current[std::exchange(Used, Used + Size)];
}

} // namespace backhaul::nvptx
