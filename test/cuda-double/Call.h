//===- Call.h - What every driver call goes through -------------*- C++ -*-===//

#ifndef BACKHAUL_TEST_CUDA_DOUBLE_CALL_H
#define BACKHAUL_TEST_CUDA_DOUBLE_CALL_H

#include "test/cuda-double/Driver.h"
#include "test/cuda-double/Tallies.h"

namespace backhaul::cuda_double {

/// Holds the driver's lock, except while it waits.
class CallTy {
public:
  /// Waits for \p IsDone, or until the context is ruined.
  CUresult await(function_ref<bool()> IsDone);

  /// Waits for all of the context's work, and lets no thread add any meanwhile.
  CUresult drain();

  /// Runs \p Action, which may use the dynamic loader, without the lock.
  void unlocked(function_ref<void()> Action);

  /// The current one, unless the call needs none.
  ContextTy *Context = nullptr;

private:
  std::unique_lock<std::mutex> Guard{driver().Lock};
};

enum class NeedsTy : uint8_t { Nothing, Init, Context };

/// Checks the state that the driver function \p Name needs, and runs \p Body
/// unless this call is chosen to fail. Counts and logs the call.
CUresult serve(StringRef Name, NeedsTy Needs,
               function_ref<CUresult(CallTy &)> Body);

/// The most common form: the call needs a sound current context.
inline CUresult serve(StringRef Name, function_ref<CUresult(CallTy &)> Body) {
  return serve(Name, NeedsTy::Context, Body);
}

/// For a call about the device \p Ordinal.
CUresult serve(StringRef Name, CUdevice Ordinal,
               function_ref<CUresult(CallTy &, CUctx_st &)> Body);

inline CUresult validIf(bool Condition) {
  return Condition ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

} // namespace backhaul::cuda_double

#endif // BACKHAUL_TEST_CUDA_DOUBLE_CALL_H
