//===- Streams.h - Asynchronous work ----------------------------*- C++ -*-===//

#ifndef BACKHAUL_TEST_CUDA_DOUBLE_STREAMS_H
#define BACKHAUL_TEST_CUDA_DOUBLE_STREAMS_H

#include "test/cuda-double/Call.h"

namespace backhaul::cuda_double {

enum class WaitTy : bool { No, UntilDone };

/// Queues \p Work on a stream of the current context. First waits until no call
/// is draining the context.
CUresult submit(CallTy &Call, CUstream Handle, WorkTy Work,
                WaitTy Wait = WaitTy::No);

/// As submit(), for work that needs a multiprocessor. A kernel that \p IsBrief
/// never waits for anything once it runs.
CUresult submitKernel(CallTy &Call, CUstream Handle, WorkTy Work,
                      bool IsBrief = false);

CUresult record(CallTy &Call, CUevent Handle, CUstream Stream);

} // namespace backhaul::cuda_double

#endif // BACKHAUL_TEST_CUDA_DOUBLE_STREAMS_H
