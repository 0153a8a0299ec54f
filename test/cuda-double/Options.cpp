//===- Options.cpp - The double's environment variables -------------------===//

#include "test/cuda-double/Options.h"

#include <cstdio>
#include <cstdlib>

namespace backhaul::cuda_double {

static void readNumber(const char *Name, uint64_t &Field) {
  const char *Text = std::getenv(Name);
  if (Text && StringRef(Text).getAsInteger(10, Field)) {
    std::fprintf(stderr, "cuda-double: %s='%s' is not a number\n", Name, Text);
    std::abort();
  }
}

OptionsTy::OptionsTy() {
  readNumber("CUDA_DOUBLE_DEVICES", NumDevices);
  readNumber("CUDA_DOUBLE_MEMORY_MIB", MemoryMiB);
  readNumber("CUDA_DOUBLE_CAPABILITY", Capability);
  readNumber("CUDA_DOUBLE_PAGEABLE_ACCESS", HasPageableAccess);
  readNumber("CUDA_DOUBLE_DELAY_US", DelayMicroseconds);
  readNumber("CUDA_DOUBLE_FULL", DoKernelsFillDevice);
  readNumber("CUDA_DOUBLE_READS_EARLY", ReadsEarly);

  FailFunction = StringRef(std::getenv("CUDA_DOUBLE_FAIL_FUNCTION"));
  FailAt = !FailFunction.empty();
  readNumber("CUDA_DOUBLE_FAIL_AT", FailAt);
  readNumber("CUDA_DOUBLE_FAIL_COUNT", FailCount);
  readNumber("CUDA_DOUBLE_FAIL_ERROR", FailError);

  readNumber("CUDA_DOUBLE_LOG", Logs);
  readNumber("CUDA_DOUBLE_REPORT", Reports);
}

} // namespace backhaul::cuda_double
