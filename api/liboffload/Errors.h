//===- Errors.h - Errors with the header's codes ----------------*- C++ -*-===//

#ifndef BACKHAUL_API_LIBOFFLOAD_ERRORS_H
#define BACKHAUL_API_LIBOFFLOAD_ERRORS_H

#include "common/support/Support.h"

#include <OffloadAPI.h>

namespace backhaul::liboffload {

/// Gives \p Err, which is a failure, a code. Errors without one are
/// OL_ERRC_UNKNOWN, as a driver's are in LLVM.
Error withCode(ol_errc_t Code, Error Err);

template <typename... ArgsTy>
[[gnu::cold]] Error fail(ol_errc_t Code, const char *Format,
                         const ArgsTy &...Args) {
  return withCode(Code, makeError(Format, Args...));
}

/// \p Err is a failure. The result stays valid for the life of the process.
ol_result_t toResult(Error Err);

} // namespace backhaul::liboffload

#endif // BACKHAUL_API_LIBOFFLOAD_ERRORS_H
