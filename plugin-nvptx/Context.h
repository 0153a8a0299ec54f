//===- Context.h - Driver calls for one device ------------------*- C++ -*-===//

#ifndef BACKHAUL_PLUGIN_NVPTX_CONTEXT_H
#define BACKHAUL_PLUGIN_NVPTX_CONTEXT_H

#include "common/device/GenericDevice.h"
#include "plugin-nvptx/Driver.h"

namespace backhaul::nvptx {

/// A device's primary context, which all CUDA code in the process shares. Its
/// flags are left as they are, and it is never released.
class ContextTy {
public:
  explicit ContextTy(GenericDeviceTy &Device) : Device(Device) {}

  Error retain(CUdevice Ordinal);
  CUcontext getHandle() const { return Handle; }

  /// Fails, and records a device fault, if the context has been reset or
  /// destroyed, which invalidates every handle into it.
  Error checkAlive();

  /// Like the free function check(), but also records a device fault if the
  /// error leaves the context unusable.
  Error check(CUresult Result, const char *Function) {
    return Result == CUDA_SUCCESS ? Error::success() : fail(Result, Function);
  }

  /// Like check(), but returns false for CUDA_ERROR_NOT_READY.
  Expected<bool> checkReady(CUresult Result, const char *Function) {
    if (Result == CUDA_SUCCESS || Result == CUDA_ERROR_NOT_READY)
      return Result == CUDA_SUCCESS;
    return fail(Result, Function);
  }

  /// Runs \p Body with this context current. If another context was current, it
  /// is restored afterwards, since the user's CUDA code may have chosen it.
  template <typename BodyTy> auto enter(BodyTy Body) -> decltype(Body()) {
    CUcontext Previous = nullptr;
    if (Error Err = makeCurrent(Previous))
      return Err;
    // While any thread captures a graph, the default mode makes even a query of
    // an unrelated stream fail and invalidate the capture.
    CUstreamCaptureMode Mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    bool IsRelaxed =
        Driver.cuThreadExchangeStreamCaptureMode(&Mode) == CUDA_SUCCESS;
    auto Result = Body();
    if (IsRelaxed)
      Driver.cuThreadExchangeStreamCaptureMode(&Mode);
    if (Previous)
      Driver.cuCtxSetCurrent(Previous);
    return Result;
  }

  /// The context must be current. The event is not a blocking one, since such
  /// an event, recorded behind a long kernel, holds up other streams.
  Error createEvent(CUevent &Event) {
    return check(CUDA_CALL(cuEventCreate, &Event, CU_EVENT_DISABLE_TIMING));
  }

  /// The context must be current.
  Expected<bool> isReached(CUevent Event) {
    return checkReady(CUDA_CALL(cuEventQuery, Event));
  }

private:
  Error makeCurrent(CUcontext &Previous);
  Error fail(CUresult Result, const char *Function);

  GenericDeviceTy &Device;
  CUcontext Handle = nullptr;
  /// Detects a reset of the context, which keeps the handle but changes the id.
  unsigned long long Id = 0;
};

/// The driver reserves address space for device memory in aligned pages of this
/// size, so no such page holds both host and device memory.
constexpr size_t DevicePageSize = 2 * MiB;

inline CUdeviceptr toDevicePointer(const void *Pointer) {
  return toAddress(Pointer);
}

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_CONTEXT_H
