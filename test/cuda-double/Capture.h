//===- Capture.h - Capturing a graph ----------------------------*- C++ -*-===//

#ifndef BACKHAUL_TEST_CUDA_DOUBLE_CAPTURE_H
#define BACKHAUL_TEST_CUDA_DOUBLE_CAPTURE_H

#include "test/cuda-double/Driver.h"

namespace backhaul::cuda_double {

/// Fails, and ruins the capture, if the driver function \p Name is not allowed
/// during a capture that is in progress. Needs the driver's lock.
CUresult checkCapture(StringRef Name);

} // namespace backhaul::cuda_double

#endif // BACKHAUL_TEST_CUDA_DOUBLE_CAPTURE_H
