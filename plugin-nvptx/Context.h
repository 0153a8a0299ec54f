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

  /// Fails, and marks the device, if every handle into the context is stale.
  Error checkAlive();

  /// As the free check(), but an error that ruins the context marks the device.
  Error check(CUresult Result, const char *Function) {
    return Result == CUDA_SUCCESS ? Error::success() : fail(Result, Function);
  }

  /// For calls that may answer "not ready".
  Expected<bool> checkReady(CUresult Result, const char *Function) {
    if (Result == CUDA_SUCCESS || Result == CUDA_ERROR_NOT_READY)
      return Result == CUDA_SUCCESS;
    return fail(Result, Function);
  }

  /// Runs \p Body with the context current. Any other that was current is so
  /// again afterwards, since the user's own CUDA code may have chosen it.
  template <typename BodyTy> auto enter(BodyTy Body) -> decltype(Body()) {
    CUcontext Previous = nullptr;
    if (Error Err = makeCurrent(Previous))
      return Err;
    // While any thread captures a graph, the driver by default refuses even to
    // query an unrelated stream, and ruins the capture for good measure.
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

  /// The context has to be current. The event cannot put a thread to sleep: one
  /// that can, recorded behind a long kernel, holds up other streams.
  Error createEvent(CUevent &Event) {
    return check(CUDA_CALL(cuEventCreate, &Event, CU_EVENT_DISABLE_TIMING));
  }

  /// The context has to be current.
  Expected<bool> isReached(CUevent Event) {
    return checkReady(CUDA_CALL(cuEventQuery, Event));
  }

private:
  Error makeCurrent(CUcontext &Previous);
  Error fail(CUresult Result, const char *Function);

  GenericDeviceTy &Device;
  CUcontext Handle = nullptr;
  /// A reset keeps the handle, but not the id.
  unsigned long long Id = 0;
};

/// Device memory takes up address space in aligned pieces of this size, so one
/// piece never holds host memory too.
constexpr size_t DevicePageSize = 2 * MiB;

inline CUdeviceptr toDevicePointer(const void *Pointer) {
  return toAddress(Pointer);
}

} // namespace backhaul::nvptx

#endif // BACKHAUL_PLUGIN_NVPTX_CONTEXT_H
