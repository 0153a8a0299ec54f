//===- Contexts.cpp - Primary contexts ------------------------------------===//

#include "test/cuda-double/Call.h"
#include "test/cuda-double/Memory.h"

using namespace backhaul;
using namespace backhaul::cuda_double;

static bool isContext(CUcontext Handle) {
  return llvm::is_contained(llvm::make_pointer_range(driver().Devices), Handle);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *Result, CUdevice Ordinal) {
  return serve(__func__, Ordinal, [&](CallTy &, CUctx_st &Device) {
    std::deque<ContextTy> &Contexts = driver().Contexts;
    if (!Device.Context) {
      Device.Context = &Contexts.emplace_back(Ordinal, Contexts.size() + 1);
      tally("live-contexts");
    }
    ++Device.NumRetains;
    *Result = &Device;
    return CUDA_SUCCESS;
  });
}

/// Destroys the device's primary context. Its modules stay mapped, since the
/// threads of a crashed kernel may still be in their code.
static CUresult reset(CallTy &Call, CUctx_st &Device) {
  Call.Context = std::exchange(Device.Context, nullptr);
  if (!Call.Context)
    return CUDA_SUCCESS;
  Call.drain();
  Call.Context->StickyError = CUDA_ERROR_CONTEXT_IS_DESTROYED;
  removeRangesOf(*Call.Context);
  tally("live-contexts", -1);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset(CUdevice Ordinal) {
  return serve(__func__, Ordinal, reset);
}

CUresult cuDevicePrimaryCtxRelease(CUdevice Ordinal) {
  return serve(__func__, Ordinal, [](CallTy &Call, CUctx_st &Device) {
    if (!Device.NumRetains)
      return CUDA_ERROR_INVALID_CONTEXT;
    return --Device.NumRetains ? CUDA_SUCCESS : reset(Call, Device);
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice Ordinal, unsigned *Flags,
                                    int *IsActive) {
  return serve(__func__, Ordinal, [&](CallTy &, CUctx_st &Device) {
    *Flags = 0;
    *IsActive = Device.Context != nullptr;
    return CUDA_SUCCESS;
  });
}

CUresult cuCtxGetCurrent(CUcontext *Result) {
  return serve(__func__, NeedsTy::Init, [&](CallTy &) {
    *Result = CurrentContext;
    return CUDA_SUCCESS;
  });
}

CUresult cuCtxSetCurrent(CUcontext Handle) {
  return serve(__func__, NeedsTy::Init, [&](CallTy &) {
    if (Handle && !isContext(Handle))
      return CUDA_ERROR_INVALID_CONTEXT;
    CurrentContext = Handle;
    return CUDA_SUCCESS;
  });
}

CUresult cuCtxGetId(CUcontext Handle, unsigned long long *Id) {
  return serve(__func__, NeedsTy::Init, [&](CallTy &) {
    CUcontext Device = Handle ? Handle : CurrentContext;
    if (!isContext(Device))
      return CUDA_ERROR_INVALID_CONTEXT;
    if (!Device->Context)
      return CUDA_ERROR_CONTEXT_IS_DESTROYED;
    *Id = Device->Context->Id;
    return CUDA_SUCCESS;
  });
}

CUresult cuCtxSynchronize() {
  return serve(__func__, [](CallTy &Call) {
    return Call.await([&] { return Call.Context->isIdle(); });
  });
}

CUresult cuCtxSetLimit(CUlimit Limit, size_t Value) {
  return serve(__func__, [&](CallTy &Call) {
    constexpr size_t MaxStackSize = 512 * KiB;
    if (Limit == CU_LIMIT_STACK_SIZE && Value > MaxStackSize)
      return CUDA_ERROR_INVALID_VALUE;
    if (Value > options().MemoryMiB * MiB)
      return CUDA_ERROR_OUT_OF_MEMORY;
    if (Limit == CU_LIMIT_STACK_SIZE) {
      Call.Context->StackLimit = Value;
      ContextTy::StackLimitSeen = 0;
    }
    return Call.drain();
  });
}

// Only the stack limit is modelled.
CUresult cuCtxGetLimit(size_t *Value, CUlimit Limit) {
  return serve(__func__, [&](CallTy &Call) {
    *Value = KiB;
    if (Limit == CU_LIMIT_STACK_SIZE)
      *Value = ContextTy::StackLimitSeen = Call.Context->StackLimit;
    return CUDA_SUCCESS;
  });
}

CUresult cuCtxEnablePeerAccess(CUcontext Peer, unsigned Flags) {
  return serve(__func__, [&](CallTy &Call) {
    if (!isContext(Peer) || !Peer->Context)
      return CUDA_ERROR_INVALID_CONTEXT;
    if (Flags || Peer == CurrentContext)
      return CUDA_ERROR_INVALID_VALUE;
    if (llvm::is_contained(Call.Context->Peers, Peer))
      return CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
    Call.Context->Peers.push_back(Peer);
    return CUDA_SUCCESS;
  });
}
