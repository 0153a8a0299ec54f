//===- Driver.h - libcuda, opened on demand ---------------------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_NVPTX_DRIVER_H
#define BACKHAUL_PLUGIN_NVPTX_DRIVER_H

#include "common/support/Support.h"

#include <cuda.h>

namespace backhaul::nvptx {

/// Pointers to the driver's functions.
struct DriverTy {
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CUDA_FUNCTION(Name) decltype(&::Name) Name;
#include "plugin-nvptx/Driver.def"

  /// Null before CUDA 12.4, whose header is also the first to declare it.
  // NOLINTNEXTLINE(readability-identifier-naming)
  CUresult (*cuFuncGetParamInfo)(CUfunction Function, size_t Index,
                                 size_t *Offset, size_t *Size);

  /// The first version of cuEventElapsedTime, which every driver has. CUDA 13's
  /// header gives that name to a version that only drivers since 12.8 have.
  // NOLINTNEXTLINE(readability-identifier-naming)
  CUresult (*cuEventElapsedTimeV1)(float *Milliseconds, CUevent Begin,
                                   CUevent End);
};

/// Filled once, by loadDriver().
inline constinit DriverTy Driver{};

/// Loads libcuda, if that has not been done, and defers the exit handlers that
/// it will register. The driver is not initialised, so the process can still
/// fork or choose its GPUs.
Error loadDriver();

/// As loadDriver(), and initialises the driver. The caller holds the dynamic
/// loader's lock.
Error openDriver();

/// Returns a text such as "invalid argument (CUDA_ERROR_INVALID_VALUE)".
std::string describe(CUresult Result);

Error makeDriverError(CUresult Result, const char *Function);

inline Error check(CUresult Result, const char *Function) {
  return Result == CUDA_SUCCESS ? Error::success()
                                : makeDriverError(Result, Function);
}

} // namespace backhaul::nvptx

/// Calls a driver function, and expands to the two arguments of check(): the
/// result and the function's name.
#define CUDA_CALL(Function, ...)                                               \
  ::backhaul::nvptx::Driver.Function(__VA_ARGS__), #Function

#endif // BACKHAUL_PLUGIN_NVPTX_DRIVER_H
