//===- Call.h - What every driver call goes through -------------*- C++ -*-===//

#ifndef BACKHAUL_TEST_CUDA_DOUBLE_CALL_H
#define BACKHAUL_TEST_CUDA_DOUBLE_CALL_H

#include "test/cuda-double/Driver.h"
#include "test/cuda-double/Tallies.h"

namespace backhaul::cuda_double {

/// One driver call in progress. Holds the driver's lock, except while it waits
/// or is in unlocked().
class CallTy {
public:
  /// Waits until \p IsDone holds or the context has a sticky error, and returns
  /// that error, if any.
  CUresult await(function_ref<bool()> IsDone);

  /// Waits for all of the context's work, and lets no thread add any meanwhile.
  CUresult drain();

  /// Runs \p Action, which may use the dynamic loader, without the lock.
  void unlocked(function_ref<void()> Action);

  /// The current context, or null if the call needs none.
  ContextTy *Context = nullptr;

private:
  std::unique_lock<std::mutex> Guard{driver().Lock};
};

/// The state that a driver function requires: none, cuInit or a current
/// context.
enum class NeedsTy : uint8_t { Nothing, Init, Context };

/// Runs \p Body as the driver function \p Name, unless the state in \p Needs is
/// missing or the options inject a failure. Counts and logs the call.
CUresult serve(StringRef Name, NeedsTy Needs,
               function_ref<CUresult(CallTy &)> Body);

/// The most common form: the call needs a current context without a sticky
/// error.
inline CUresult serve(StringRef Name, function_ref<CUresult(CallTy &)> Body) {
  return serve(Name, NeedsTy::Context, Body);
}

/// The form for a call about the device \p Ordinal.
CUresult serve(StringRef Name, CUdevice Ordinal,
               function_ref<CUresult(CallTy &, CUctx_st &)> Body);

inline CUresult validIf(bool Condition) {
  return Condition ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

} // namespace backhaul::cuda_double

#endif // BACKHAUL_TEST_CUDA_DOUBLE_CALL_H
