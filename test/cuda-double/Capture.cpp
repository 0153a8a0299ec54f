//===- Capture.cpp - Capturing a graph ------------------------------------===//
//
// The double records no work during a stream capture. It models only which
// other calls invalidate the capture.
//
//===----------------------------------------------------------------------===//

#include "test/cuda-double/Capture.h"

#include "test/cuda-double/Call.h"

using namespace backhaul;
using namespace backhaul::cuda_double;

static thread_local CUstreamCaptureMode ThreadMode =
    CU_STREAM_CAPTURE_MODE_GLOBAL;

static bool isAllowedOnlyIfRelaxed(StringRef Name) {
  return Name.ends_with("Query") || Name.ends_with("Synchronize") ||
         Name.starts_with("cuMemAlloc") || Name.starts_with("cuMemFree") ||
         Name.starts_with("cuMemHost") || Name.starts_with("cuModule");
}

CUresult cuda_double::checkCapture(StringRef Name) {
  if (driver().Capture == CU_STREAM_CAPTURE_STATUS_NONE ||
      (Name != "cuCtxSynchronize" &&
       (ThreadMode == CU_STREAM_CAPTURE_MODE_RELAXED ||
        !isAllowedOnlyIfRelaxed(Name))))
    return CUDA_SUCCESS;
  driver().Capture = CU_STREAM_CAPTURE_STATUS_INVALIDATED;
  return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *Mode) {
  std::swap(*Mode, ThreadMode);
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream, CUstreamCaptureMode Mode) {
  return serve(__func__, [&](CallTy &) {
    if (Mode != CU_STREAM_CAPTURE_MODE_GLOBAL ||
        driver().Capture != CU_STREAM_CAPTURE_STATUS_NONE)
      return CUDA_ERROR_NOT_SUPPORTED;
    driver().Capture = CU_STREAM_CAPTURE_STATUS_ACTIVE;
    return CUDA_SUCCESS;
  });
}

CUresult cuStreamEndCapture(CUstream, CUgraph *Graph) {
  return serve(__func__, [&](CallTy &Call) {
    *Graph = Call.Context->Graphs.add({});
    return std::exchange(driver().Capture, CU_STREAM_CAPTURE_STATUS_NONE) ==
                   CU_STREAM_CAPTURE_STATUS_ACTIVE
               ? CUDA_SUCCESS
               : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
  });
}
