//===- Context.cpp - Driver calls for one device --------------------------===//

#include "plugin-nvptx/Context.h"

namespace backhaul::nvptx {

Error ContextTy::retain(CUdevice Ordinal) {
  if (Error Err = check(CUDA_CALL(cuDevicePrimaryCtxRetain, &Handle, Ordinal)))
    return Err;
  return check(CUDA_CALL(cuCtxGetId, Handle, &Id));
}

Error ContextTy::checkAlive() {
  unsigned long long CurrentId = 0;
  CUresult Result = Driver.cuCtxGetId(Handle, &CurrentId);
  if (Result == CUDA_ERROR_INVALID_CONTEXT ||
      (Result == CUDA_SUCCESS && CurrentId != Id))
    Result = CUDA_ERROR_CONTEXT_IS_DESTROYED;
  return check(Result, "cuCtxGetId");
}

Error ContextTy::makeCurrent(CUcontext &Previous) {
  if (Error Err = checkAlive())
    return Err;
  CUcontext Current = nullptr;
  if (Error Err = check(CUDA_CALL(cuCtxGetCurrent, &Current)))
    return Err;
  if (Current == Handle)
    return Error::success();
  Previous = Current;
  return check(CUDA_CALL(cuCtxSetCurrent, Handle));
}

/// Whether \p Result is one of the errors after which, according to cuda.h,
/// only a new process can use the device.
static bool isKernelFault(CUresult Result) {
  // CUDA 12.0's header has no names for these.
  constexpr int Contained = 226;
  constexpr int TensorMemoryLeak = 721;
  return llvm::is_contained<int>({CUDA_ERROR_ILLEGAL_ADDRESS, CUDA_ERROR_ASSERT,
                                  Contained, TensorMemoryLeak},
                                 Result) ||
         (Result >= CUDA_ERROR_HARDWARE_STACK_ERROR &&
          Result <= CUDA_ERROR_LAUNCH_FAILED);
}

/// What the user can do about the kernel fault \p Result.
static StringRef adviseOnFault(CUresult Result) {
  switch (Result) {
  case CUDA_ERROR_ASSERT:
    return "see the assertion's own message";
  // A stack overflow can show as either of these.
  case CUDA_ERROR_ILLEGAL_ADDRESS:
  case CUDA_ERROR_HARDWARE_STACK_ERROR:
    return "run under compute-sanitizer to find the line, or raise "
           "LIBOMPTARGET_STACK_SIZE if the kernel recurses";
  default:
    return "run under compute-sanitizer to find the line";
  }
}

Error ContextTy::fail(CUresult Result, const char *Function) {
  if (Result == CUDA_ERROR_DEINITIALIZED) {
    process::noteDriverShutdown();
    return Device.recordFault(
        "the CUDA driver has shut down (CUDA_ERROR_DEINITIALIZED), because the "
        "program started it before this exit handler's turn; offload before "
        "main returns, or use an OpenMP device before CUDA");
  }
  if (Result == CUDA_ERROR_CONTEXT_IS_DESTROYED)
    return Device.recordFault(
        "the CUDA context was reset, and all data on the device is lost; call "
        "cudaDeviceReset only after the last use of the device");
  if (Result == CUDA_ERROR_MPS_CLIENT_TERMINATED ||
      Result == CUDA_ERROR_EXTERNAL_DEVICE)
    return Device.recordFault("the device is lost: " + describe(Result));
  if (Result == CUDA_ERROR_LAUNCH_TIMEOUT)
    return Device.recordFault(
        "the display's watchdog ended a kernel that ran too long "
        "(CUDA_ERROR_LAUNCH_TIMEOUT), and time in host functions counts; use "
        "shorter kernels, or a GPU that drives no display");
  // The driver prints the text of a failed assertion when the host next waits.
  if (Result == CUDA_ERROR_ASSERT)
    Driver.cuCtxSynchronize();
  if (isKernelFault(Result))
    return Device.recordFault(formatText(
        "a kernel faulted: {0}; {1}", describe(Result), adviseOnFault(Result)));
  return makeDriverError(Result, Function);
}

} // namespace backhaul::nvptx
