//===- Errors.cpp - Names and texts of errors -----------------------------===//

#include "llvm/ADT/STLExtras.h"

#include <cuda.h>

namespace {

struct ErrorTy {
  CUresult Code;
  const char *Name;
  const char *Text;
};

#define ERROR(Name, Text) {CUDA_ERROR_##Name, "CUDA_ERROR_" #Name, Text}
constexpr ErrorTy Errors[] = {
    {CUDA_SUCCESS, "CUDA_SUCCESS", "no error"},
    ERROR(INVALID_VALUE, "invalid argument"),
    ERROR(OUT_OF_MEMORY, "out of memory"),
    ERROR(NOT_INITIALIZED, "initialization error"),
    ERROR(DEINITIALIZED, "driver shutting down"),
    ERROR(NO_DEVICE, "no CUDA-capable device is detected"),
    ERROR(INVALID_DEVICE, "invalid device ordinal"),
    ERROR(INVALID_IMAGE, "device kernel image is invalid"),
    ERROR(INVALID_CONTEXT, "invalid device context"),
    ERROR(NO_BINARY_FOR_GPU, "no kernel image is available for the device"),
    ERROR(INVALID_PTX, "a PTX JIT compilation failed"),
    ERROR(OPERATING_SYSTEM, "OS call failed"),
    ERROR(INVALID_HANDLE, "invalid resource handle"),
    ERROR(NOT_FOUND, "named symbol not found"),
    ERROR(NOT_READY, "device not ready"),
    ERROR(ILLEGAL_ADDRESS, "an illegal memory access was encountered"),
    ERROR(LAUNCH_OUT_OF_RESOURCES, "too many resources requested for launch"),
    ERROR(PEER_ACCESS_ALREADY_ENABLED, "peer access is already enabled"),
    ERROR(CONTEXT_IS_DESTROYED, "context is destroyed"),
    ERROR(ASSERT, "device-side assert triggered"),
    ERROR(HOST_MEMORY_ALREADY_REGISTERED, "the memory is already mapped"),
    ERROR(HOST_MEMORY_NOT_REGISTERED, "the memory is not registered"),
    ERROR(ILLEGAL_INSTRUCTION, "an illegal instruction was encountered"),
    ERROR(MISALIGNED_ADDRESS, "misaligned address"),
    ERROR(LAUNCH_FAILED, "unspecified launch failure"),
    ERROR(NOT_SUPPORTED, "operation not supported"),
    ERROR(STREAM_CAPTURE_UNSUPPORTED, "not permitted during a capture"),
    ERROR(STREAM_CAPTURE_INVALIDATED, "the capture has failed"),
    ERROR(UNKNOWN, "unknown error")};

CUresult lookUp(CUresult Code, const char *ErrorTy::*Field,
                const char **Result) {
  const ErrorTy *Found = llvm::find_if(
      Errors, [Code](const ErrorTy &Error) { return Error.Code == Code; });
  *Result = Found == std::end(Errors) ? nullptr : Found->*Field;
  return *Result ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

} // namespace

CUresult cuGetErrorName(CUresult Code, const char **Name) {
  return lookUp(Code, &ErrorTy::Name, Name);
}

CUresult cuGetErrorString(CUresult Code, const char **Text) {
  return lookUp(Code, &ErrorTy::Text, Text);
}
