//===- Errors.h - Errors with ol_errc_t codes -------------------*- C++ -*-===//

#ifndef BACKHAUL_API_LIBOFFLOAD_ERRORS_H
#define BACKHAUL_API_LIBOFFLOAD_ERRORS_H

#include "common/support/Support.h"

#include <OffloadAPI.h>

namespace backhaul::liboffload {

/// Attaches \p Code to \p Err, which must be a failure. Errors without a code
/// become OL_ERRC_UNKNOWN, as driver errors do in LLVM.
Error withCode(ol_errc_t Code, Error Err);

template <typename... ArgsTy>
[[gnu::cold]] Error fail(ol_errc_t Code, const char *Format,
                         const ArgsTy &...Args) {
  return withCode(Code, makeError(Format, Args...));
}

/// Converts \p Err, which must be a failure. The result stays valid for the
/// life of the process.
ol_result_t toResult(Error Err);

} // namespace backhaul::liboffload

#endif // BACKHAUL_API_LIBOFFLOAD_ERRORS_H
