//===- Stock.cpp - What only LLVM's own CUDA plugin calls -----------------===//
//
// These functions let LLVM 22's liboffload run on the double too. Running a
// test there shows that it expects nothing of Backhaul that LLVM does not do.
//
//===----------------------------------------------------------------------===//

#include "test/cuda-double/Call.h"

using namespace backhaul;
using namespace backhaul::cuda_double;

CUresult cuDevicePrimaryCtxSetFlags(CUdevice Ordinal, unsigned) {
  return serve(__func__, Ordinal,
               [](CallTy &, CUctx_st &) { return CUDA_SUCCESS; });
}

CUresult cuDeviceCanAccessPeer(int *Result, CUdevice Ordinal, CUdevice Peer) {
  *Result = Ordinal != Peer;
  return CUDA_SUCCESS;
}

CUresult cuMemAllocHost(void **Result, size_t Size) {
  return cuMemHostAlloc(Result, Size, 0);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr To, CUdeviceptr From, size_t Size,
                           CUstream Stream) {
  return cuMemcpyAsync(To, From, Size, Stream);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr To, CUcontext, CUdeviceptr From,
                           CUcontext, size_t Size, CUstream Stream) {
  return cuMemcpyAsync(To, From, Size, Stream);
}

CUresult cuModuleLoadDataEx(CUmodule *Handle, const void *Image, unsigned,
                            CUjit_option *, void **) {
  return cuModuleLoadData(Handle, Image);
}

CUresult cuLaunchKernel(CUfunction Function, unsigned BlocksX, unsigned BlocksY,
                        unsigned BlocksZ, unsigned ThreadsX, unsigned ThreadsY,
                        unsigned ThreadsZ, unsigned SharedMemory,
                        CUstream Stream, void **Parameters, void **Extra) {
  CUlaunchConfig Config = {BlocksX,  BlocksY,      BlocksZ, ThreadsX, ThreadsY,
                           ThreadsZ, SharedMemory, Stream,  nullptr,  0};
  return cuLaunchKernelEx(&Config, Function, Parameters, Extra);
}

// LLVM's plugin looks up these two functions without their version suffix.
#undef cuDeviceGetUuid
extern "C" CUresult cuDeviceGetUuid(CUuuid *Uuid, CUdevice Ordinal) {
  return cuDeviceGetUuid_v2(Uuid, Ordinal);
}

#undef cuEventDestroy
extern "C" CUresult cuEventDestroy(CUevent Handle) {
  return serve(__func__, [&](CallTy &Call) {
    if (!Call.Context->Events.erase(Handle))
      return CUDA_ERROR_INVALID_HANDLE;
    tally("live-events", -1);
    return CUDA_SUCCESS;
  });
}

// LLVM's plugin does not start unless it finds these functions, but no test
// makes it call them.
#define REFUSE(Name)                                                           \
  CUresult refuse_##Name() asm(#Name);                                         \
  CUresult refuse_##Name() { return CUDA_ERROR_NOT_SUPPORTED; }
REFUSE(cuCtxGetDevice)
REFUSE(cuMemAddressFree)
REFUSE(cuMemAddressReserve)
REFUSE(cuMemAllocAsync)
REFUSE(cuMemcpyDtoH_v2)
REFUSE(cuMemcpyHtoD_v2)
REFUSE(cuMemCreate)
REFUSE(cuMemFreeAsync)
REFUSE(cuMemGetAllocationGranularity)
REFUSE(cuMemMap)
REFUSE(cuMemRelease)
REFUSE(cuMemSetAccess)
REFUSE(cuMemUnmap)
REFUSE(cuStreamAddCallback)
