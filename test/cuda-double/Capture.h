//===- Capture.h - Capturing a graph ----------------------------*- C++ -*-===//

#ifndef BACKHAUL_TEST_CUDA_DOUBLE_CAPTURE_H
#define BACKHAUL_TEST_CUDA_DOUBLE_CAPTURE_H

#include "test/cuda-double/Driver.h"

namespace backhaul::cuda_double {

/// Fails, and invalidates the capture, if one is in progress and does not allow
/// the driver function \p Name. The caller must hold the driver's lock.
CUresult checkCapture(StringRef Name);

} // namespace backhaul::cuda_double

#endif // BACKHAUL_TEST_CUDA_DOUBLE_CAPTURE_H
