//===- Options.h - The double's environment variables -----------*- C++ -*-===//

#ifndef BACKHAUL_TEST_CUDA_DOUBLE_OPTIONS_H
#define BACKHAUL_TEST_CUDA_DOUBLE_OPTIONS_H

#include "common/support/Support.h"

#include <cuda.h>

namespace backhaul::cuda_double {

/// Each field is set by CUDA_DOUBLE_ and the name in its comment. Numbers are
/// decimal, and switches are 0 or 1.
struct OptionsTy {
  OptionsTy();

  /// DEVICES: how many there are before CUDA_VISIBLE_DEVICES applies.
  uint64_t NumDevices = 2;
  /// MEMORY_MIB: of each device.
  uint64_t MemoryMiB = 8192;
  /// CAPABILITY: 90 for sm_90.
  uint64_t Capability = 90;
  /// PAGEABLE_ACCESS: whether devices reach all host memory.
  uint64_t HasPageableAccess = 0;
  /// DELAY_US: a pause before each piece of work on a stream.
  uint64_t DelayMicroseconds = 0;
  /// FULL: each kernel fills its device, so that others have to wait for it.
  uint64_t DoKernelsFillDevice = 0;
  /// READS_EARLY: an upload has read pageable memory when it returns. NVIDIA's
  /// driver does that, and LLVM's runtime relies on it.
  uint64_t ReadsEarly = 0;

  /// FAIL_FUNCTION: whose calls FAIL_AT counts, without the version suffix. By
  /// default all calls count, except those that polling repeats.
  std::string FailFunction;
  /// FAIL_AT: the first call to fail, from 1; that if only a function is named.
  uint64_t FailAt = 0;
  /// FAIL_COUNT: how many calls in a row fail.
  uint64_t FailCount = 1;
  /// FAIL_ERROR: their CUresult. 700, an illegal address, ruins the context.
  uint64_t FailError = CUDA_ERROR_UNKNOWN;

  /// LOG: print each call and launch to stderr.
  uint64_t Logs = 0;
  /// REPORT: print all tallies to stderr when the process ends.
  uint64_t Reports = 0;
};

inline const OptionsTy &options() { return immortal<OptionsTy>(); }

} // namespace backhaul::cuda_double

#endif // BACKHAUL_TEST_CUDA_DOUBLE_OPTIONS_H
