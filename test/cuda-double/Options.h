//===- Options.h - The double's environment variables -----------*- C++ -*-===//

#ifndef BACKHAUL_TEST_CUDA_DOUBLE_OPTIONS_H
#define BACKHAUL_TEST_CUDA_DOUBLE_OPTIONS_H

#include "common/support/Support.h"

#include <cuda.h>

namespace backhaul::cuda_double {

/// Each field is set by an environment variable: CUDA_DOUBLE_ followed by the
/// name in its comment. Numbers are decimal, and switches are 0 or 1.
struct OptionsTy {
  OptionsTy();

  /// DEVICES: the number of devices before CUDA_VISIBLE_DEVICES applies.
  uint64_t NumDevices = 2;
  /// MEMORY_MIB: the memory of each device.
  uint64_t MemoryMiB = 8192;
  /// CAPABILITY: the compute capability, such as 90 for sm_90.
  uint64_t Capability = 90;
  /// PAGEABLE_ACCESS: whether devices reach all host memory.
  uint64_t HasPageableAccess = 0;
  /// DELAY_US: a pause before each piece of work on a stream.
  uint64_t DelayMicroseconds = 0;
  /// FULL: each kernel fills its device, so that others have to wait for it.
  /// Only then can the runtime see a gather start late.
  uint64_t DoKernelsFillDevice = 0;
  /// READS_EARLY: an upload reads its pageable source before the call returns.
  /// NVIDIA's driver does that, and LLVM's runtime relies on it.
  uint64_t ReadsEarly = 0;

  /// FAIL_FUNCTION: the function whose calls FAIL_AT counts, without its
  /// version suffix. By default all calls count, except those that polling
  /// repeats.
  std::string FailFunction;
  /// FAIL_AT: the first call to fail, counting from 1, or 0 for none. The
  /// default is 1 if FAIL_FUNCTION is set.
  uint64_t FailAt = 0;
  /// FAIL_COUNT: how many calls in a row fail.
  uint64_t FailCount = 1;
  /// FAIL_ERROR: the CUresult of the failing calls. 700, an illegal address,
  /// also becomes the context's sticky error.
  uint64_t FailError = CUDA_ERROR_UNKNOWN;

  /// LOG: print each call and launch to stderr.
  uint64_t Logs = 0;
  /// REPORT: print all tallies to stderr when the process ends.
  uint64_t Reports = 0;
};

inline const OptionsTy &options() { return immortal<OptionsTy>(); }

} // namespace backhaul::cuda_double

#endif // BACKHAUL_TEST_CUDA_DOUBLE_OPTIONS_H
